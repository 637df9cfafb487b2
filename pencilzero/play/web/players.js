// Who plays and who judges.

import { aside, el, fill, inked, menu, byId, redraw } from "./dom.js";
import { PERSON, writeLink } from "./link.js";
import { BEST, rejudge, reseat } from "./match.js";

const STRENGTHS = ["beginner", "easy", "fair", "strong", "strongest"];
const TITLES = new Map([
  [PERSON, "a person"],
  ["zoo", "zoo (ready-trained)"],
]);

export const agentTitle = (name) => name.replace(/^\.\//, "");
const playersOf = (offer) => [{ name: PERSON }, ...offer.agents];
const judgesOf = (offer) => offer.agents.filter(({ name }) => name !== "random");

/** Keep the agents that are on offer, and name those that `best` must stand in for. */
export function seated(names, { seats, judge }, offer) {
  const isAmong = (agents, seat) => agents.some(({ name }) => name === seat?.agent);
  const gone = [...seats, judge].filter((seat) => seat && !isAmong(playersOf(offer), seat));
  const fitted = (seat = { ...BEST }) =>
    isAmong(playersOf(offer), seat) ? seat : { ...seat, agent: BEST.agent };
  const [first = { ...BEST, agent: PERSON }] = seats;
  return {
    seats: names.map((_, place) => fitted(place ? seats[place] : first)),
    judge: isAmong(judgesOf(offer), judge) ? judge : undefined,
    missing: [...new Set(gone.map(({ agent }) => agentTitle(agent)))].join(" or "),
  };
}

export function drawPlayers({ game, match, view, offer, missing }, table) {
  const { seats, judge = BEST, players } = match;
  const row = (label, seat, agents, actionFor) => {
    const { efforts = [] } = agents.find(({ name }) => name === seat.agent);
    const names = agents.map(({ name }) => [name, TITLES.get(name) ?? agentTitle(name)]);
    const levels = efforts.map((effort, place) => [place + 1, strengthTitle(place, effort)]);
    const setAgent = ({ target }) => table.act(actionFor({ agent: target.value }));
    const setStrength = ({ target }) => table.act(actionFor({ strength: Number(target.value) }));
    return el("div", { className: "seat" }, [
      el("span", {}, inked(label, game.inks)),
      menu(label, names, seat.agent, setAgent),
      levels.length > 0 && menu(`${label}: strength`, levels, seat.strength, setStrength),
    ]);
  };
  const seatRow = (seat, place) =>
    row(view.names[place], seat, playersOf(offer), (change) => reseat(place, change));
  redraw("seats", [view.names, seats, offer], () => seats.map(seatRow));
  redraw("analyst", [judge, offer], () => row("Judge", judge, judgesOf(offer), rejudge));
  redraw("about-agents", [seats, match.judge, offer, players], () => about(game, match, offer));
  const excuse = `There is no agent ${missing} for this board, so best stands in.`;
  fill(byId("missing"), missing && excuse);
}

function strengthTitle(place, effort) {
  const time = effort.endsWith("ms") ? `, ${parseInt(effort) / 1000} s` : "";
  return STRENGTHS[place] + time;
}

/** What the agents at the table are, and links to the boards of those that know another. */
function about(game, { seats, judge, players }, { agents, elsewhere, has_network }) {
  const present = agents.filter(({ name }) => [...seats, judge].some((it) => it?.agent === name));
  const link = ({ name, options }) => {
    const seats = game.seats.map((_, seat) => ({ ...BEST, agent: seat ? name : PERSON }));
    const href = writeLink({ game: game.name, options, seats });
    return [" ", el("a", { href }, agentTitle(name))];
  };
  return [
    players.length > 0 && aside(`From a record of ${players.join(" against ")}.`),
    !has_network && aside("No trained agent fits this board."),
    present.map(({ name, about }) => aside(el("b", {}, agentTitle(name)), ` ${about}`)),
    elsewhere.length > 0 && aside("Trained on other boards:", elsewhere.map(link)),
  ];
}
