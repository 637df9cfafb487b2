// The drawn board. It knows no game: only which targets, clicked in order, make each move.
// A game with no drawing has its text there, and a button for each move.

import { el, fill, percent, same } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LAST_MOVE = "last move";
const MOST_FIGURES = 5;
const MOST_CORNERS = 6; // A region of a map has more, and its middle may lie outside it.

export class Board {
  /** `buttons` holds the moves that have no place on the board. */
  constructor(sheet, buttons, { onMove, onEcho, onMiss }) {
    Object.assign(this, { sheet, buttons, onMove, onEcho, onMiss });
    this.shapes = [];
    sheet.onclick = (event) => this.isEcho(event) || this.pick(event.target.dataset.target);
    sheet.onkeydown = (event) => this.press(event);
    sheet.onpointerover = (event) => this.mark("hovered", [event.target.dataset.target]);
    sheet.onpointerleave = () => this.mark("hovered", []);
  }

  /** Show a view. While the page `isWaiting`, clicks do nothing; with `repeats`, every one counts.
   *
   * `shares` colour moves by their part in a search. `tips` point them out, as in { better: "d4" }.
   */
  show(view, { isPlayable, isWaiting = false, repeats = false, shares = [], tips = {} }) {
    const isNew = view !== this.view || isPlayable !== this.isPlayable;
    const isMarkedAnew = !same([shares, tips], [this.shares, this.tips]);
    Object.assign(this, { view, isPlayable, isWaiting, repeats, shares, tips });
    this.sheet.classList.toggle("waiting", isWaiting);
    if (isNew) this.lay(view);
    else if (isMarkedAnew) this.refresh();
  }

  lay({ svg, text, clicks, more_clicks = [], odds = [] }) {
    const isWithin = (part) => part.contains(document.activeElement);
    const hadFocus = isWithin(this.sheet) || (!svg && isWithin(this.buttons)) || this.wantsFocus;
    this.layer = svg ? this.layPicture(svg) : this.layText(text);
    this.shapes = [...this.layer.children];
    Object.assign(this, { clicks: new Map(clicks), odds: new Map(odds), chosen: [] });
    this.forwards = [...clicks, ...more_clicks];
    this.routes = this.isPlayable ? routesOf(this.forwards) : [];
    this.mark("last", [LAST_MOVE]);
    this.refresh();
    // The keyboard's place is kept through the other seats' turns.
    this.wantsFocus = hadFocus && !this.isPlayable;
    if (!hadFocus || document.activeElement !== document.body) return;
    if (svg) this.focus();
    else this.buttons.firstChild?.focus({ preventScroll: true });
  }

  /** Show a drawing, and return its layer of targets. */
  layPicture(svg) {
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    fill(this.sheet, picture);
    this.sheet.style.setProperty("--units", picture.viewBox.baseVal.width / 100);
    for (const drawn of picture.children) drawn.ariaHidden = !drawn.matches(".targets");
    return picture.querySelector(".targets");
  }

  /** Show a position's text with the buttons under it, and return a layer that has no targets. */
  layText(text) {
    fill(this.sheet, el("pre", {}, text));
    if (this.sheet.nextElementSibling !== this.buttons) this.sheet.after(this.buttons);
    return el("div");
  }

  /** The second half of a double click, or a held key, is no move of its own. */
  isEcho(event) {
    const isEcho = this.hasMoved && !this.repeats && (event.detail > 1 || event.repeat);
    this.hasMoved = isEcho;
    if (isEcho && event.detail === 2) this.onEcho();
    return isEcho;
  }

  move(move) {
    this.hasMoved = true;
    this.onMove(move);
  }

  /** What a route needs clicked next, if the clicks so far are on it. */
  next(route = []) {
    const isOnIt = this.chosen.every((target, place) => route[place] === target);
    return isOnIt ? route[this.chosen.length] : undefined;
  }

  get open() {
    const targets = this.routes.map(([, route]) => this.next(route));
    return new Set(targets.filter((target) => target !== undefined));
  }

  /** A click off the route starts the move again; one on a chosen target only takes it back. */
  pick(target) {
    if (!this.isPlayable || this.isWaiting || !this.view.svg) return;
    const clicked = target === undefined ? [] : [...this.chosen, target];
    const isIdle = !this.chosen.length;
    const isOnRoute = this.open.has(target);
    const isTakenBack = target === undefined || (!isOnRoute && this.chosen.includes(target));
    if (!isOnRoute) this.chosen = [];
    if (!isTakenBack && this.open.has(target)) this.advance(target);
    else if (!isTakenBack || isIdle) this.onMiss(clicked);
    this.refresh();
  }

  advance(target) {
    const isEnd = (route) => this.next(route) === target && route.length === this.chosen.length + 1;
    const [move] = this.routes.find(([, route]) => isEnd(route)) ?? [];
    this.place = target;
    this.chosen = move === undefined ? [...this.chosen, target] : [];
    if (move !== undefined) this.move(move);
  }

  press(event) {
    const here = event.target;
    if (event.key in ARROWS) this.focus(nearest(here, this.stops(), ARROWS[event.key]));
    else if (event.key === "Enter" || event.key === " ")
      this.isEcho(event) || this.pick(here.dataset.target);
    else if (event.key === "Escape") this.chosen.length && this.pick(undefined);
    else return;
    event.preventDefault();
  }

  openShapes() {
    return this.shapes.filter((shape) => shape.classList.contains("open"));
  }

  /** The keys go to one shape of each target: the last, such as a whole column. */
  stops() {
    return [...new Map(this.openShapes().map((shape) => [shape.dataset.target, shape])).values()];
  }

  /** The board is one stop for the Tab key: the open target nearest to the last one used. */
  tabStop() {
    const open = this.stops();
    const last = this.shapes.findLast((shape) => shape.dataset.target === this.place);
    return open.includes(last) ? last : last ? nearest(last, open) : open[0];
  }

  focus(shape = this.tabStop()) {
    if (!shape) return;
    this.place = shape.dataset.target;
    for (const other of this.openShapes()) other.tabIndex = other === shape ? 0 : -1;
    shape.focus({ preventScroll: true });
  }

  mark(style, targets) {
    const names = new Set(targets);
    for (const shape of this.shapes) shape.classList.toggle(style, names.has(shape.dataset.target));
  }

  refresh() {
    const open = this.open;
    const hadFocus = this.sheet.contains(document.activeElement);
    this.mark("open", open);
    this.mark("chosen", this.chosen);
    this.mark("offered", this.chosen.length ? open : []);
    for (const style of ["better", "worse"]) this.mark(style, this.clicks.get(this.tips[style]));
    for (const shape of this.shapes) {
      const isOpen = open.has(shape.dataset.target);
      if (isOpen)
        Object.assign(shape, { role: "button", ariaLabel: shape.dataset.target, tabIndex: -1 });
      else for (const name of ["role", "aria-label", "tabindex"]) shape.removeAttribute(name);
    }
    // Where shapes overlap, one that can be clicked now goes on top.
    const isShut = (shape) => !open.has(shape.dataset.target);
    this.layer.prepend(...this.shapes.filter(isShut));
    this.layer.append(...this.shapes.filter((shape) => !isShut(shape)), ...this.paintHeat());
    this.paintPips();
    this.tabStop()?.setAttribute("tabindex", 0);
    if (hadFocus) this.focus();
    const placeless = [...this.clicks.keys()].filter((move) => !this.clicks.get(move).length);
    fill(this.buttons, this.isPlayable && placeless.map((move) => this.button(move)));
  }

  button(move) {
    const className = move === this.tips.better ? "inviting" : "";
    const onclick = (event) => this.isEcho(event) || this.isWaiting || this.move(move);
    const odds = this.odds.has(move) && el("small", {}, ` ${percent(this.odds.get(move))}`);
    return el("button", { className, value: move, onclick }, move, odds);
  }

  /** A ring on each patch that may be clicked, unless letters are there. CSS marks the rest. */
  paintPips() {
    for (const old of this.layer.querySelectorAll(".pip")) old.remove();
    const firsts = new Map(
      this.openShapes()
        .reverse()
        .map((shape) => [shape.dataset.target, shape]),
    );
    const labels = this.labels();
    // The second of two clicks may come first, but the prompt does not ask for that.
    const asked = new Set(this.forwards.map(([, route]) => this.next(route)));
    for (const name of firsts.keys())
      if (!asked.has(name) && !this.chosen.length) firsts.delete(name);
    const patches = this.repeats
      ? []
      : [...firsts.values()].filter((shape) => shape.matches("polygon"));
    for (const [shape, [cx, cy]] of patches.map((shape) => [shape, middle(shape)])) {
      const isClear = !isNear(labels, cx, cy, 32) && shape.points.length <= MOST_CORNERS;
      shape.classList.toggle("tinted", !isClear);
      if (!isClear || shape.matches(".hot")) continue;
      const pip = document.createElementNS(this.layer.namespaceURI, "circle");
      for (const entry of Object.entries({ cx, cy, r: 7, class: "pip" }))
        pip.setAttribute(...entry);
      this.layer.append(pip);
    }
  }

  labels() {
    return [...this.sheet.querySelectorAll("g:not(.targets) > text")].map(middle);
  }

  /** Shade the targets, and return figures for the hottest. */
  paintHeat() {
    const heat = new Map();
    for (const { move, share } of this.shares) {
      const target = this.next(this.clicks.get(move));
      if (target !== undefined && share > 0) heat.set(target, (heat.get(target) ?? 0) + share);
    }
    const hottest = [...heat].sort(([, one], [, other]) => other - one);
    this.mark("hot", heat.keys());
    for (const shape of this.shapes) {
      const share = heat.get(shape.dataset.target);
      if (share) shape.style.setProperty("--heat", (share / hottest[0][1]) ** 0.8);
    }
    for (const old of this.layer.querySelectorAll("text")) old.remove();
    const notable = hottest.slice(0, MOST_FIGURES).filter(([, share]) => share >= 0.02);
    return notable.map(([target, share]) => this.figure(target, share));
  }

  figure(target, share) {
    const [x, y] = middle(this.shapes.find((shape) => shape.dataset.target === target));
    const text = document.createElementNS(this.layer.namespaceURI, "text");
    text.setAttribute("x", x);
    text.setAttribute("y", isNear(this.labels(), x, y, 25) ? y - 34 : y);
    return fill(text, percent(share));
  }
}

/** Each move with its clicks. Two clicks may come in either order, where that is no other move. */
function routesOf(clicks) {
  const key = (route) => JSON.stringify(route.slice(0, 2));
  const taken = new Set(clicks.map(([, route]) => key(route)));
  const reversed = clicks
    .filter(([, route]) => route.length === 2)
    .map(([move, [first, second]]) => [move, [second, first]])
    .filter(([, route]) => !taken.has(key(route)) && !taken.has(key([route[0]])));
  return [...clicks, ...reversed];
}

const isNear = (points, x, y, reach) => points.some(([a, b]) => Math.hypot(a - x, b - y) < reach);

function middle(shape) {
  if (shape.matches("polyline")) {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() / 2);
    return [x, y];
  }
  const { x, y, width, height } = shape.getBBox();
  return [x + width / 2, y + height / 2];
}

/** The nearest shape, or the nearest in a direction. With none that way, the next in order. */
function nearest(from, shapes, [dx, dy] = [0, 0]) {
  const [x, y] = middle(from);
  const cost = (shape) => {
    const [across, down] = middle(shape).map((value, axis) => value - [x, y][axis]);
    const isBehind = (dx || dy) && across * dx + down * dy < 1;
    return isBehind ? Infinity : Math.hypot(across, down) + 2 * Math.abs(across * dy - down * dx);
  };
  const costs = shapes.map(cost);
  const least = Math.min(...costs);
  const following = (shapes.indexOf(from) + dx + dy) % shapes.length;
  return shapes.at(least < Infinity ? costs.indexOf(least) : following);
}
