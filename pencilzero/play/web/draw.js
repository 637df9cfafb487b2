// Draw a game's page from its state. Nothing here changes that state, except through a listener.

import { mistakeAt } from "./coach.js";
import { aside, byId, el, fill, inked, prose, redraw } from "./dom.js";
import { drawEditor } from "./editor.js";
import { PERSON } from "./link.js";
import { awaitsAnalysis } from "./live.js";
import { CHANCE, awaitsAgent, hasPerson, isAgentsTurn, isPlayable } from "./match.js";
import { lastChoice, revisit } from "./match.js";
import { agentTitle, drawPlayers } from "./players.js";
import { findings, mistake, result, reviewSummary } from "./reports.js";

export function draw(state, { table, board, form }) {
  const { match, view, sketch, analysis, isAnalysing, isBusy } = state;
  byId("board").ariaBusy = Boolean(isBusy || isAgentsTurn(state) || awaitsAnalysis(state));
  drawNotice(state);
  drawTools(state);
  if (!isBusy) form.show(match);
  if (!view) return;
  drawWords(state);
  drawPlayers(state, table);
  drawEditor(state, table);
  drawMoves(state, table);
  drawAnalysis(state, table);
  drawReview(state, table);
  if (sketch) return board.show(sketch, { isPlayable: true, repeats: true });
  board.show(view, {
    isPlayable: isPlayable(state),
    isWaiting: isBusy,
    shares: isAnalysing ? analysis?.moves : undefined,
    tips: state.pointed ? { better: state.pointed } : mistakeAt(state, match.shown),
  });
}

function drawNotice({ notice, view, sketch, isSlow }) {
  const excuse = view
    ? "Waiting for the server…"
    : "Getting ready. A game is compiled the first time it is played…";
  const problem = sketch?.problem && { text: sketch.problem, isError: true };
  const { text = "", isError } = (isSlow ? { text: excuse } : notice) || problem || {};
  redraw("notice", text, () => prose(text.trim())).className = isError ? "" : "calm";
}

/** A button that cannot be used is disabled and not hidden, so that the others stay in place. */
function drawTools(state) {
  const { match, view, sketch, isAnalysing, isBusy } = state;
  const usable = {
    undo: lastChoice(state) >= 0,
    back: match.shown > 0 || isBusy,
    forward: match.shown < match.moves.length || isBusy,
    hint: !view?.returns && view?.to_move !== CHANCE && !isAgentsTurn(state),
    review: match.moves.length > 0,
    pause: !view?.is_finished && (match.isPaused || !hasPerson(match)),
    edit: view?.can_be_set_up,
    "use-position": !sketch?.problem || isBusy,
    analyse: true,
    share: true,
  };
  for (const [id, isUsable] of Object.entries(usable)) byId(id).disabled = !(view && isUsable);
  byId("analyse").ariaPressed = Boolean(isAnalysing);
  byId("review").classList.toggle("inviting", Boolean(view?.is_finished));
  byId("pause").classList.toggle("inviting", match.isPaused);
  redraw("pause", match.isPaused, () => (match.isPaused ? "Resume" : "Pause"));
}

function drawWords(state) {
  const { game, view, sketch } = state;
  const words = sketch
    ? ["Setting up", "Each click on a place gives it its next mark.", sketch.result ?? ""]
    : [status(state), prompt(state), view.caption];
  for (const [place, id] of ["status", "prompt", "caption"].entries()) {
    const line = redraw(id, words[place], () => inked(words[place], game.inks));
    line.classList.toggle("over", Boolean(view.returns && !sketch));
  }
  redraw("title", view.title, () => view.title);
  redraw("goal", view.goal, () => prose(view.goal));
}

function status(state) {
  const { match, view } = state;
  if (view.result) return view.result;
  if (view.returns) return result(view.names, view.returns);
  if (view.to_move === CHANCE) return isAgentsTurn(state) ? "Rolling…" : "The dice are next";
  const name = view.names[view.to_move];
  const { agent } = match.seats[view.to_move];
  if (isAgentsTurn(state)) return `${name} (${agentTitle(agent)}) is thinking…`;
  if (awaitsAgent(state)) return `Paused, with ${name} to move`;
  if (view.names.length === 1) return "Your move";
  const isAlone = match.seats.filter((seat) => seat.agent === PERSON).length === 1;
  return isAlone && agent === PERSON ? `Your move, ${name}` : `${name} to move`;
}

function prompt(state) {
  const { view } = state;
  if (view.returns) return `${view.remark} ${view.reason} ${view.score}`.trim();
  if (isAgentsTurn(state)) return view.remark;
  if (view.to_move === CHANCE)
    return awaitsAgent(state) ? "Press Resume to roll." : "Step forward, or choose another outcome.";
  if (awaitsAgent(state)) return "Press Resume for the agent's move, or give its seat to a person.";
  return `${view.remark} ${view.prompt}`.trim();
}

function drawMoves(state, table) {
  const { match, view } = state;
  const mistakes = match.moves.map((move, place) => mistakeAt(state, place)?.worse === move);
  const entry = (move, place) => {
    const button = el("button", {
      className: `plain ${mistakes[place] ? "mistake" : view.movers[place] === CHANCE ? "roll" : ""}`,
      ariaCurrent: place + 1 === match.shown,
      title: view.mover_names[place],
      tabIndex: -1,
      onclick: () => table.act(revisit(match.moves, mistakes[place] ? place : place + 1)),
    });
    return el("li", {}, fill(button, move, mistakes[place] && "?"));
  };
  redraw("moves", [match.moves, match.shown, mistakes], () => match.moves.map(entry), (list) => {
    const current = list.querySelector("[aria-current=true]");
    list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  });
}

function drawAnalysis({ game, view, analysis, isAnalysing, search }, table) {
  byId("analysis").hidden = !isAnalysing;
  redraw("search", !search, () => (search ? "Stop" : "Go on")).disabled = !analysis?.may_go_on;
  // The last findings stay, faintly, until the next come, so that the page holds still.
  const isPending = (byId("findings").ariaBusy = !analysis && !view.returns);
  if (isPending) return;
  redraw("findings", [analysis, view.returns], () => {
    if (view.returns) return aside("The game is over.");
    if (analysis.failure) return aside(`No analysis of this position. ${analysis.failure}`);
    return findings(view, game.inks, analysis, (pointed) => table.set({ pointed }));
  });
}

function drawReview({ game, view, review }, table) {
  const section = Object.assign(byId("verdicts"), { hidden: !review });
  if (!review) return;
  const { moves, verdicts } = review;
  const show = (place) => {
    table.act(revisit(moves, place));
    byId("board").scrollIntoView({ block: "nearest" });
  };
  const entry = (verdict, place) =>
    verdict.is_mistake &&
    mistake(place + 1, game.inks, view.scale, moves[place], verdict, () => show(place));
  const found = verdicts.filter(({ is_mistake }) => is_mistake);
  redraw("mistakes", [moves, found], () => verdicts.map(entry));
  redraw("verdict", review, () => reviewSummary(review), () => {
    if (!verdicts.length) section.scrollIntoView({ block: "center" });
  });
}
