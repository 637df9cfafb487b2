// Results, analyses and reviews, in words and bars.

import { aside, el, inked, percent } from "./dom.js";
import { agentTitle } from "./players.js";

const MOST_ROWS = 5;

export function result(seatNames, returns) {
  if (returns.length === 1) return returns[0] === 1 ? "Solved!" : "Not solved";
  return returns.includes(1) ? `${seatNames[returns.indexOf(1)]} wins` : "A draw";
}

export function findings(seatNames, inks, analysis, onPoint) {
  const { chances, proved, moves, line, simulations, source } = analysis;
  const isPuzzle = seatNames.length === 1;
  const proof = (value) => {
    if (isPuzzle) return value === 1 ? "solves it" : "fails";
    return value > 0 ? "wins" : value < 0 ? "loses" : "draws";
  };
  const row = ({ move, share, chance, proved }) =>
    el(
      "tr",
      { onpointerenter: () => onPoint(move), onpointerleave: () => onPoint(undefined) },
      el("th", { scope: "row" }, move),
      el("td", {}, percent(share)),
      el(
        "td",
        {},
        proved !== null ? el("b", {}, proof(proved)) : chance !== null && percent(chance),
      ),
    );
  const certainty = isPuzzle
    ? `it ${proved?.[0] === 1 ? "can" : "cannot"} be solved from here`
    : proved && `${result(seatNames, proved).replace("A draw", "a draw")} with best play`;
  const columns = ["move", "preference", isPuzzle ? "prospect" : "chance"];
  const headings = columns.map((text) => el("th", {}, text));
  return [
    chances.map((chance, seat) => bar(inked(seatNames[seat], inks), chance)),
    proved && el("p", { className: "proved" }, `Proved: ${certainty}.`),
    el("table", {}, el("tr", {}, headings), moves.slice(0, MOST_ROWS).map(row)),
    aside(
      "Best line: ",
      line.map((move) => [el("span", { className: "line" }, move), " "]),
      simulations > 0 && el("small", {}, `(${simulations.toLocaleString("en")} simulations)`),
    ),
    aside(`By ${agentTitle(source)}.`),
  ];
}

function bar(name, chance) {
  const track = el("span", { className: "track" });
  track.style.setProperty("--share", percent(chance));
  const parts = [el("span", {}, name), track, el("span", {}, percent(chance))];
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

export function mistake(number, inks, move, verdict, onclick) {
  const [before, after] = [verdict.chance_before, verdict.chance_after].map(percent);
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
