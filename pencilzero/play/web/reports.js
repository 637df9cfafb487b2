// Results, analyses and reviews, in words and bars.

import { aside, el, inked, percent } from "./dom.js";
import { CHANCE } from "./match.js";
import { agentTitle } from "./players.js";
import { onScale } from "./scales.js";

const MOST_ROWS = 5;
const MOST_OUTCOMES = 21; // as many as two dice have

const grouped = (number) => number.toLocaleString("en");

export function result(seatNames, returns) {
  if (returns.length === 1) return returns[0] === 1 ? "Solved!" : "Not solved";
  return returns.includes(1) ? `${seatNames[returns.indexOf(1)]} wins` : "A draw";
}

/** The analysis of a position: of its moves or, where dice are next, of their outcomes. */
export function findings(view, inks, analysis, onPoint) {
  const { names: seatNames, scale, is_won_or_lost } = view;
  const isRoll = view.to_move === CHANCE;
  const { chances, proved, moves, line, simulations, speed, source } = analysis;
  const isPuzzle = seatNames.length === 1;
  const hasVisits = simulations > 0;
  const effort = `${grouped(simulations)} simulations${speed ? `, ${grouped(speed)} a second` : ""}`;
  const proof = (value, chance) => {
    if (!is_won_or_lost) return onScale(scale, chance);
    if (isPuzzle) return value === 1 ? "solves it" : "fails";
    return value > 0 ? "wins" : value < 0 ? "loses" : "draws";
  };
  const row = ({ move, share, visits, then = [], chance, proved }) =>
    el(
      "tr",
      { onpointerenter: () => onPoint(move), onpointerleave: () => onPoint(undefined) },
      el(
        "th",
        { scope: "row", title: [move, ...then].join(" ") },
        `${move} `,
        el("span", { className: "then" }, then.join(" ")),
      ),
      hasVisits && el("td", {}, grouped(visits)),
      el("td", {}, percent(share)),
      el(
        "td",
        {},
        proved !== null
          ? el("b", {}, proof(proved, chance))
          : chance !== null && onScale(scale, chance),
      ),
    );
  const verdict = isPuzzle
    ? `it ${proved?.[0] === 1 ? "can" : "cannot"} be solved from here`
    : proved && `${result(seatNames, proved).replace("A draw", "a draw")} with best play`;
  const certainty = is_won_or_lost ? verdict : "these figures are exact with best play";
  const worth = isPuzzle && is_won_or_lost ? "prospect" : scale.name;
  const columns = isRoll
    ? ["roll", "odds", `${seatNames[0]}'s ${worth}`]
    : ["move", hasVisits && "visits", "preference", worth].filter(Boolean);
  const shown = moves.slice(0, isRoll ? MOST_OUTCOMES : MOST_ROWS);
  const headings = columns.map((text) => el("th", {}, text));
  return [
    chances.map((chance, seat) => bar(inked(seatNames[seat], inks), scale, chance)),
    proved && el("p", { className: "proved" }, `Proved: ${certainty}.`),
    el("table", {}, el("tr", {}, headings), shown.map(row)),
    !isRoll &&
      aside(
        "Best line: ",
        line.map((move) => [el("span", { className: "line" }, move), " "]),
      ),
    aside(`By ${agentTitle(source)}. `, hasVisits && el("small", {}, effort)),
  ];
}

function bar(name, scale, chance) {
  const track = el("span", { className: "track" });
  track.style.setProperty("--share", percent(chance));
  const parts = [el("span", {}, name), track, el("span", {}, onScale(scale, chance))];
  return el("div", { className: "chance" }, parts);
}

export function reviewSummary({ moves, verdicts, sentences, failure }) {
  const progress = `move ${Math.min(verdicts.length + 1, moves.length)} of ${moves.length}`;
  if (failure) return `The review stopped at ${progress}. ${failure}`;
  if (!sentences) return `Looking at ${progress}…`;
  const count = verdicts.filter(({ is_mistake }) => is_mistake).length;
  const found = `${count} mistake${count > 1 ? "s" : ""} found. Choose one to see it on the board.`;
  const judges = [...new Set(verdicts.map(({ judged_by }) => agentTitle(judged_by)))].join(" and ");
  return [count ? found : "No mistakes found.", `Judged by ${judges}.`, ...sentences].join(" ");
}

export function mistake(number, inks, scale, move, verdict, onclick) {
  const chances = [verdict.chance_before, verdict.chance_after];
  const [before, after] = chances.map((chance) => onScale(scale, chance));
  const notes = [
    verdict.loses_at_once ? "loses at once" : before === after && "loses",
    before !== after && `${before} → ${after}`,
    verdict.is_proved && "proved",
  ];
  return el(
    "li",
    {},
    el(
      "button",
      { className: "plain", onclick },
      inked(`${number}. ${verdict.seat_name} played `, inks),
      el("s", {}, move),
      "; better was ",
      el("b", {}, verdict.better),
      el("small", {}, ` ${notes.filter(Boolean).join(", ")}`),
    ),
  );
}
