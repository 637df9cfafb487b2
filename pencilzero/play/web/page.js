// A game's page: it ties the controls to a table, and draws each state that the table takes.

import { ask } from "./api.js";
import { Board } from "./board.js";
import { hint, review } from "./coach.js";
import { aside, byId, el, fill, openPage, prose } from "./dom.js";
import { draw } from "./draw.js";
import { edit, listenToEditor } from "./editor.js";
import { writeLink } from "./link.js";
import { analyse, halt, toggleSearch } from "./live.js";
import { awaitsAgent, begin, isPlayable, play, playAgain, positionOf } from "./match.js";
import { restart, setOptions, step, togglePause, undo } from "./match.js";
import { Options } from "./options.js";
import { listenToRecords } from "./records.js";
import { Table } from "./table.js";

export function showGame(game, match) {
  openPage("table-page", `${game.title} · pencilzero`);
  const table = new Table(game, (state) => draw(state, { table, board, form }));
  const board = boardFor(table);
  const form = new Options(game, (options) => table.act(setOptions(options)));
  fill(byId("title"), game.title);
  fill(byId("rules"), rulesText(game));
  byId("fresh").hidden = !game.has_difficulty;
  byId("difficulty").value = match.difficulty ?? 50;
  listenToTools(table);
  listenToEditor(table);
  listenToRecords(table);
  table.act(() => ({ ...match, game: game.name }));
  return table;
}

function boardFor(table) {
  const explain = (clicked) => async ({ match }, signal) => {
    const { reason } = await ask("refusal", { ...positionOf(match), clicked }, signal);
    table.set({ notice: { text: reason, isError: true } });
  };
  return new Board(byId("board"), byId("extra-moves"), {
    onMove: (move) => table.act(table.state.sketch ? edit({ click: move }) : play([move])),
    onEcho: () => table.act(playAgain),
    onMiss: (clicked) => table.state.sketch || table.consult(explain(clicked)),
  });
}

function listenToTools(table) {
  const generate = () => {
    const instance = Math.floor(Math.random() * 1e6);
    table.act(begin({ instance, difficulty: byId("difficulty").valueAsNumber }));
  };
  const tools = {
    undo: () => table.act(undo),
    back: () => table.act(step(-1)),
    forward: () => table.act(step(1)),
    pause: () => table.act(togglePause),
    restart: () => table.act(restart),
    generate,
    hint: () => hint(table),
    review() {
      halt(table); // It would take the cores from the review.
      review(table);
    },
    search: () => toggleSearch(table),
    analyse() {
      table.set({ isAnalysing: !table.state.isAnalysing });
      analyse(table);
    },
    share: () => table.consult((state) => share(state, table)),
  };
  for (const [id, onclick] of Object.entries(tools)) byId(id).onclick = onclick;
  byId("notice").onclick = () => getSelection().isCollapsed && table.set({ notice: undefined });
  byId("typing").onsubmit = async (event) => {
    event.preventDefault();
    const field = byId("typed");
    if (!isPlayable(table.state) || table.state.isBusy || !field.value) return;
    table.act(play([], field.value));
    await table.settled;
    if (!table.state.notice) field.value = "";
  };
  document.onkeydown = ({ key, target, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey || target.matches("input, select, textarea")) return;
    const buttons = [...document.querySelectorAll(".table:not(.editing) [aria-keyshortcuts]")];
    buttons.find((it) => it.getAttribute("aria-keyshortcuts") === key.toLowerCase())?.click();
  };
}

async function share(state, table) {
  const link = new URL(writeLink({ ...state.match, isPaused: awaitsAgent(state) }), location).href;
  try {
    await navigator.clipboard.writeText(link);
    table.set({ notice: { text: "Copied. The link restores this position." } });
  } catch {
    // The clipboard is closed to pages that come from another machine without HTTPS.
    table.set({ notice: { text: `\`${link}\`` } });
  }
}

function rulesText(game) {
  const note = (heading, text) => text && aside(el("i", {}, `${heading}. `), prose(text));
  return [
    game.rules.map((paragraph) => el("p", {}, prose(paragraph))),
    note("House rules", game.house_rules),
    note("Notation", game.notation),
    note("Origin", game.inventor),
  ];
}
