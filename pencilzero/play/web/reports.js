// Results, analyses and reviews, in words and bars.

import { aside, el, inked, percent } from "./dom.js";
import { agentTitle } from "./forms.js";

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
  const headings = ["move", "preference", isPuzzle ? "prospect" : "chance"];
  return [
    chances.map((chance, seat) => bar(inked(seatNames[seat], inks), chance)),
    proved && el("p", { className: "proved" }, `Proved: ${certainty}.`),
    el(
      "table",
      {},
      el(
        "tr",
        {},
        headings.map((text) => el("th", {}, text)),
      ),
      moves.slice(0, MOST_ROWS).map(row),
    ),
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
  return el(
    "div",
    { className: "chance" },
    el("span", {}, name),
    track,
    el("span", {}, percent(chance)),
  );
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
