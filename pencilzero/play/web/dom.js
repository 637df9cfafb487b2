// Build elements. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const isShown = (child) => Boolean(child) || child === 0;

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  return fill(element, ...children);
}

/** Replace an element's children, leaving out those that are false, null or empty. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

const drawnFrom = new WeakMap();

/** Fill an element with `build()` if its `facts` have changed, and then call `after` with it.
 *
 * What has not changed is left alone, so that an open menu or a press on a button survives.
 */
export function redraw(id, facts, build, after) {
  const element = byId(id);
  if (drawnFrom.has(element) && same(drawnFrom.get(element), facts)) return element;
  drawnFrom.set(element, facts);
  const controls = () => [...element.querySelectorAll("button, select")];
  const focused = controls().indexOf(document.activeElement);
  fill(element, build());
  controls()[focused]?.focus({ preventScroll: true });
  after?.(element);
  return element;
}

export function openPage(template, title) {
  document.title = title;
  fill(document.querySelector("main"), byId(template).content.cloneNode(true));
  window.scrollTo(0, 0);
}

/** A docstring's text, with what stands in `backticks` as code. */
export const prose = (text) =>
  text.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));

export const aside = (...children) => el("p", { className: "aside" }, children);

export function menu(label, choices, value, onchange) {
  const options = choices.map(([value, text]) => el("option", { value }, text));
  return Object.assign(el("select", { ariaLabel: label }, options), { value, onchange });
}

export const percent = (share) => `${Math.round(100 * share)}%`;

/** Text in which each seat's name has its own colour. `inks` has those, by name. */
export function inked(text, inks) {
  const ink = (word) => Object.hasOwn(inks, word) && inks[word];
  const words = text.split(/(\p{L}+)/u);
  return words.map((word) =>
    ink(word) ? el("span", { className: `ink ${ink(word)}` }, word) : word,
  );
}
