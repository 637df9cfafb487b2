// The forms for who plays, and the text of the rules.

import { aside, el, menu, prose } from "./dom.js";
import { PERSON, writeLink } from "./link.js";

const STRENGTHS = ["beginner", "easy", "fair", "strong", "strongest"];
const TITLES = new Map([
  [PERSON, "a person"],
  ["zoo", "zoo (ready-trained)"],
]);

export const agentTitle = (name) => name.replace(/^\.\//, "");

/** Menus for an agent and its strength. They change `seat`, then call `onchange`. */
export function seatRow(label, seat, agents, onchange) {
  const row = el("div", { className: "seat" });
  const choose = (key, read) => (event) => {
    seat[key] = read(event.target.value);
    if (key === "agent") row.lastChild.replaceWith(strengthMenu());
    onchange();
  };
  function strengthMenu() {
    const { efforts = [] } = agents.find(({ name }) => name === seat.agent);
    const levels = efforts.map((effort, place) => [place + 1, strengthTitle(place, effort)]);
    const select = menu(`${label}: strength`, levels, seat.strength, choose("strength", Number));
    return levels.length ? select : el("span");
  }
  const names = agents.map(({ name }) => [name, TITLES.get(name) ?? agentTitle(name)]);
  row.append(el("span", {}, label), menu(label, names, seat.agent, choose("agent", String)));
  row.append(strengthMenu());
  return row;
}

function strengthTitle(place, effort) {
  const time = effort.endsWith("ms") ? `, ${parseInt(effort) / 1000} s` : "";
  return STRENGTHS[place] + time;
}

/** What the agents at the table are, and links to the boards of those that know another. */
export function aboutAgents(game, seats, { agents, elsewhere }) {
  const seated = agents.filter(({ name }) => seats.some((seat) => seat?.agent === name));
  const link = ({ name, options }) => {
    const players = game.seats.map((_, seat) => ({ agent: seat ? name : PERSON, strength: 3 }));
    const href = writeLink({ game: game.name, options, seats: players });
    return [" ", el("a", { href }, agentTitle(name))];
  };
  return [
    !agents.some(({ trained }) => trained) && aside("No trained agent fits this board."),
    seated.map(({ name, about }) => aside(el("b", {}, agentTitle(name)), ` ${about}`)),
    elsewhere.length > 0 && aside("Trained on other boards:", elsewhere.map(link)),
  ];
}

export function rulesText(game) {
  const note = (heading, text) => text && aside(el("i", {}, `${heading}. `), prose(text));
  return [
    game.rules.map((paragraph) => el("p", {}, prose(paragraph))),
    note("House rules", game.house_rules),
    note("Notation", game.notation),
    note("Origin", game.inventor),
  ];
}
