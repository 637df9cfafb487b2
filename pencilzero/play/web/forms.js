// The forms for a game's options and for who plays, and the text of its rules.

import { aside, el, menu, prose } from "./dom.js";
import { PERSON, writeLink } from "./link.js";

const STRENGTHS = ["beginner", "easy", "fair", "strong", "strongest"];
const PASTED = "\n";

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
  const names = agents.map(({ name }) => [name, name === PERSON ? "a person" : agentTitle(name)]);
  row.append(el("span", {}, label), menu(label, names, seat.agent, choose("agent", String)));
  row.append(strengthMenu());
  return row;
}

function strengthTitle(place, effort) {
  const time = effort.endsWith("ms") ? `, ${parseInt(effort) / 1000} s` : "";
  return STRENGTHS[place] + time;
}

export function aboutAgents(game, seats, { agents, elsewhere }) {
  const seated = agents.filter(({ name, warning }) => warning && seats.some((s) => s.agent === name));
  const link = ({ name, options }) => {
    const given = Object.entries(options).filter(([, value]) => value !== "");
    const href = writeLink({ game: game.name, options: Object.fromEntries(given) });
    return [" ", el("a", { href }, agentTitle(name))];
  };
  return [
    !agents.some(({ trained }) => trained) && "No trained agent fits this board. ",
    seated.map(({ name, warning }) => `${agentTitle(name)} ${warning}. `),
    elsewhere.length > 0 && ["Trained on other boards:", elsewhere.map(link)],
  ];
}

/** A field for each option. `onchange` gets the option's name and its text. */
export function optionFields(game, options, onchange) {
  return game.options.map((option) => {
    const value = options[option.name] ?? option.default;
    const [control, extra] = [field(option, value, (text) => onchange(option, text))].flat();
    control.name = option.name;
    const name = el("span", {}, option.name.replaceAll("_", " "));
    const help = el("small", {}, prose(option.help));
    return [el("label", { className: "option" }, name, control, help), extra];
  });
}

function field(option, value, set) {
  const onchange = ({ target }) => target.reportValidity() && set(target.value);
  if (option.kind === "document") return documentField(option, value, set);
  if (option.kind === "switch") {
    const onchange = ({ target }) => set(String(target.checked));
    return el("input", { type: "checkbox", checked: value === "true", onchange });
  }
  if (option.choices.length)
    return menu(option.name, withDefault(option, option.choices), value, onchange);
  const limits = option.kind === "number" && { type: "number", min: option.low, max: option.high };
  return el("input", { ...limits, value, onchange, spellcheck: false });
}

function withDefault(option, names) {
  return [...(option.default ? [] : [["", "usual"]]), ...names.map((name) => [name, name])];
}

/** A menu of the built-in maps or puzzles, and a box to paste one's own into. */
function documentField(option, value, set) {
  const isPasted = value.includes(PASTED);
  const text = el("textarea", { rows: 8, spellcheck: false, ariaLabel: `Your own ${option.name}` });
  const use = el(
    "button",
    { type: "button", onclick: () => set(`${text.value.trimEnd()}\n`) },
    "Use it",
  );
  const box = el("div", { className: "paste", hidden: !isPasted }, text, use);
  const example = option.documents[value] ?? Object.values(option.documents)[0] ?? "";
  text.value = isPasted ? value : example.replace(/^ +/gm, "").trim();
  const choices = [...withDefault(option, Object.keys(option.documents)), [PASTED, "your own…"]];
  const onchange = ({ target }) => {
    box.hidden = target.value !== PASTED;
    if (box.hidden) set(target.value);
  };
  return [menu(option.name, choices, isPasted ? PASTED : value, onchange), box];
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
