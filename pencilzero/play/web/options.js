// The form for a game's options.

import { byId, el, fill, menu, prose, same } from "./dom.js";

const PASTED = "\n";
const FRESH = "\t";

export class Options {
  /** `onchange` gets all the options. The form keeps those that are refused, to be mended. */
  constructor(game, onchange) {
    Object.assign(this, { game, onchange, drafts: {} });
    byId("setup").hidden = !game.options.length;
    byId("options").onsubmit = (event) => event.preventDefault();
  }

  /** The form is rebuilt only if it disagrees with a new match, so that typing is not cut short. */
  show(match) {
    const isFresh = match.instance !== undefined;
    const agrees = same([match.options, isFresh], [this.options, this.isFresh]);
    if (match !== this.match && !agrees) this.build(match.options, isFresh);
    this.match = match;
  }

  build(options, isFresh) {
    Object.assign(this, { options: { ...options }, isFresh });
    fill(byId("options"), this.game.options.map(this.row, this));
  }

  set(option, text, isKept = () => true) {
    this.options[option.name] = text;
    if (text === option.default || text === "") delete this.options[option.name];
    this.onchange(Object.fromEntries(Object.entries(this.options).filter(([it]) => isKept(it))));
  }

  /** A built-in map or puzzle brings its own size and number, so only the rules are kept. */
  choose(option, text) {
    const isRule = (name) => this.game.options.some((it) => it.name === name && it.is_rule);
    this.set(option, text, (name) => name === option.name || isRule(name));
  }

  row(option) {
    const value = this.options[option.name] ?? option.default;
    const [control, extra] = [this.field(option, value)].flat();
    control.name = option.name;
    const name = el("span", {}, option.name.replaceAll("_", " "));
    const help = el("small", {}, prose(option.help));
    return [el("label", { className: "option" }, name, control, help), extra];
  }

  field(option, value) {
    const onchange = ({ target }) => target.reportValidity() && this.set(option, target.value);
    if (option.kind === "document") return this.documentField(option, value);
    if (option.kind === "switch") {
      const onchange = ({ target }) => this.set(option, String(target.checked));
      return el("input", { type: "checkbox", checked: value === "true", onchange });
    }
    if (option.choices.length)
      return menu(option.name, withDefault(option, option.choices), value, onchange);
    const { low: min, high: max } = option;
    const limits = option.kind === "number" && { type: "number", min, max };
    return el("input", { ...limits, value, onchange, spellcheck: false });
  }

  /** A menu of the built-in maps or puzzles, and a box to paste one's own into. */
  documentField(option, value) {
    const { name, documents } = option;
    const isPasted = value.includes(PASTED);
    const oninput = () => (this.drafts[name] = text.value);
    const ariaLabel = `Your own ${name}`;
    const text = el("textarea", { rows: 8, spellcheck: false, ariaLabel, oninput });
    // A spreadsheet's last cells may be empty, so tabs at the end must stay.
    const onclick = () => this.set(option, `${text.value.replace(/\n+$/, "")}\n`);
    const example = documents[value] ?? Object.values(documents)[0] ?? "";
    text.value = this.drafts[name] ?? (isPasted ? value : example.replace(/^ +/gm, "").trim());
    const hidden = this.isFresh || !(isPasted || name in this.drafts);
    const use = el("button", { type: "button", onclick }, "Use it");
    const box = el("div", { className: "paste", hidden }, text, use);
    const choices = [...withDefault(option, Object.keys(documents)), [PASTED, "your own…"]];
    if (this.isFresh) choices.push([FRESH, "a fresh one"]);
    const onchange = ({ target }) => {
      box.hidden = target.value !== PASTED;
      if (box.hidden && target.value !== FRESH) this.choose(option, target.value);
    };
    return [menu(name, choices, this.isFresh ? FRESH : isPasted ? PASTED : value, onchange), box];
  }
}

function withDefault(option, names) {
  return [...(option.default ? [] : [["", "usual"]]), ...names.map((name) => [name, name])];
}
