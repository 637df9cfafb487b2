// Play any exported game against its agent. The page knows no rules: it asks the module.

import { chooseMove, game, levels, newGame } from "./game.js";

const CHANCE = -1; // The mover where dice are next. Modules from before dice do not export it.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const byId = (id) => document.getElementById(id);
const mySeat = () => Number(byId("seat").value);
const targets = (selector = "") => [...document.querySelectorAll(`[data-target]${selector}`)];
let history; // Every state of the game so far.
let seenRolls; // They fall the same way again after an undo.
let routes = []; // The targets to click for each move that I can make now.
let chosen = []; // The targets that I have clicked, in a move that takes several.
let lastPlace; // Where on the board I last was, which the keyboard returns to.
let wantsFocus = false;
let hasJustMoved = false;

const isChoice = (state) => state.toMove !== CHANCE;
const parse = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
const shapesOf = (picture) => [...picture.querySelectorAll("g:not(.targets) > *")];
const lookOf = (shape) => shape.parentNode.cloneNode().outerHTML + shape.outerHTML;

/** The picture, with a glow on what the last move drew. */
function pictureOf(svg, earlier) {
  const picture = parse(svg);
  const old = new Set(shapesOf(parse(earlier ?? svg)).map(lookOf));
  for (const shape of shapesOf(picture)) if (!old.has(lookOf(shape))) shape.classList.add("new");
  for (const layer of picture.children) layer.ariaHidden = !layer.matches(".targets");
  const { width, height } = picture.viewBox.baseVal;
  // On a phone, a long strip scrolls sideways, so that its cells stay wide enough for a finger.
  if (width > 4 * height) picture.style.minWidth = `${0.32 * width}px`;
  return picture;
}

function draw(state, isMine) {
  const view = state.view();
  routes = isMine ? view.clicks : [];
  chosen = [];
  const unclickable = (move) => isMine && !routes.some((route) => route.move === move);
  const buttons = state.legalMoves().filter(unclickable).map(buttonFor);
  const prompt = routes.length ? view.prompt : `Choose a move below. ${view.prompt}`;
  const earlier = history.slice(0, -1).findLast(isChoice)?.view().svg;
  const rolled = state.rolls?.length ? `Rolled: ${state.rolls.slice(-1)}. ` : "";
  wantsFocus ||= document.activeElement.closest("#board, #moves") !== null;
  byId("board").replaceChildren(view.svg ? pictureOf(view.svg, earlier) : "");
  byId("board").ariaBusy = !state.isOver && !isMine;
  byId("moves").replaceChildren(...buttons);
  byId("status").textContent = status(state, isMine, view.seats);
  byId("help").textContent = rolled + (isMine ? prompt.replaceAll("`", "") : view.reason);
  byId("caption").textContent = view.caption;
  byId("text").textContent = view.text;
  byId("played").textContent = state.moves.length ? `Moves: ${state.moves.join(" ")}` : "";
  offerTargets();
  if (!isMine) return;
  if (wantsFocus && document.activeElement === document.body)
    (targets("[tabindex='0']")[0] ?? buttons[0]).focus({ preventScroll: true });
  wantsFocus = false;
}

function status(state, isMine, seats) {
  if (!isChoice(state)) return "Rolling…";
  if (!state.isOver) return isMine ? `Your move, as ${seats[mySeat()]}` : "Thinking…";
  if (state.returns[mySeat()] === 1 || state.winner === mySeat()) return "You win!";
  return state.returns.every((value) => value === 0) ? "A draw" : "You lose";
}

function buttonFor(move) {
  const onclick = (event) => isRepeat(event) || playMine(move);
  return Object.assign(document.createElement("button"), { textContent: move, onclick });
}

/** The routes that begin with these clicks. */
const routesFrom = (clicks) =>
  routes.filter((route) => clicks.every((name, place) => route.targets[place] === name));

/** Mark what can be clicked next. The board is one stop for Tab, and the arrows move within it. */
function offerTargets() {
  const open = new Set(routesFrom(chosen).map((route) => route.targets[chosen.length]));
  for (const shape of targets()) {
    shape.classList.toggle("open", open.has(shape.dataset.target));
    shape.classList.toggle("chosen", chosen.includes(shape.dataset.target));
    for (const name of ["role", "aria-label", "tabindex"]) shape.removeAttribute(name);
  }
  // Of several shapes with one name, the keyboard goes to the last, such as a whole column.
  const stops = [...new Map(targets(".open").map((s) => [s.dataset.target, s])).values()];
  for (const shape of stops)
    Object.assign(shape, { role: "button", ariaLabel: shape.dataset.target, tabIndex: -1 });
  if (stops.length) (lastPlace ? nearest(stops, lastPlace) : stops[0]).tabIndex = 0;
}

/** A click that leads nowhere, or Escape, starts the move again. */
function pick(name) {
  const hadFocus = byId("board").contains(document.activeElement);
  const tries = chosen.includes(name) ? [[...chosen, name]] : [[...chosen, name], [name]];
  chosen = tries.find((clicks) => name !== undefined && routesFrom(clicks).length) ?? [];
  const made = routesFrom(chosen).find((route) => route.targets.length === chosen.length);
  if (made) return playMine(made.move);
  offerTargets();
  if (hadFocus) targets("[tabindex='0']")[0]?.focus({ preventScroll: true });
}

function centreOf(shape) {
  const { x, y, width, height } = shape.getBBox();
  return [x + width / 2, y + height / 2];
}

/** The shape that is nearest to a point, or the nearest in a direction if there is any. */
function nearest(shapes, [x, y], [dx, dy] = [0, 0]) {
  const cost = (shape) => {
    const [across, down] = centreOf(shape).map((value, axis) => value - [x, y][axis]);
    if ((dx || dy) && across * dx + down * dy < 1) return Infinity;
    return Math.hypot(across, down) + 2 * Math.abs(across * dy - down * dx);
  };
  const costs = shapes.map(cost);
  const least = Math.min(...costs);
  return least < Infinity ? shapes[costs.indexOf(least)] : undefined;
}

/** The second half of a double click, or a held key, must not make the next move too. */
function isRepeat(event) {
  return (hasJustMoved &&= event.detail > 1 || event.repeat === true);
}

function activate(event) {
  const name = event.target.dataset.target;
  if (name !== undefined) lastPlace = centreOf(event.target);
  if (!isRepeat(event)) pick(name);
}

function press(event) {
  if (event.key in ARROWS) {
    const next = nearest(targets("[tabindex]"), centreOf(event.target), ARROWS[event.key]);
    if (next) [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next?.focus();
  } else if (event.key === "Enter" || event.key === " ") activate(event);
  else if (event.key === "Escape") pick(undefined);
  else return;
  event.preventDefault();
}

async function show() {
  const state = history.at(-1);
  const isMine = !state.isOver && state.toMove === mySeat();
  draw(state, isMine);
  if (state.isOver || isMine) return;
  if (!history.some(isChoice)) return play(roll(state)); // Dice that set the game up need no pause.
  // A roll that follows a roll waits longer, so that the first can be read.
  const delay = !isChoice(state) && state.rolls.length ? 900 : 300;
  const pause = new Promise((resolve) => setTimeout(resolve, delay));
  const next = isChoice(state) ? chooseMove(state, { level: byId("level").value }) : roll(state);
  const [move] = await Promise.all([next, pause]);
  if (state === history.at(-1)) play(move); // The game may have been restarted meanwhile.
}

function roll(state) {
  const number = history.filter((it) => !isChoice(it)).length - 1;
  if (!state.chances().has(seenRolls[number])) seenRolls[number] = state.roll();
  return seenRolls[number];
}

function play(move) {
  history.push(history.at(-1).play(move));
  show();
}

function playMine(move) {
  hasJustMoved = true;
  play(move);
}

function undo() {
  const count = history.slice(0, -1).findLastIndex((state) => state.toMove === mySeat());
  if (count < 0) return;
  history.length = count + 1;
  show();
}

async function restart() {
  history = [await newGame()];
  seenRolls = [];
  if (history[0].view) show();
  else byId("status").textContent = "This page needs a newer game.js: export it again.";
}

document.title = byId("title").textContent = game.title;
byId("goal").textContent = game.goal;
byId("level").append(...levels.map((level) => new Option(level, level, false, level === "easy")));
byId("seat").append(...game.seats.map((name, seat) => new Option(name, seat)));
byId("restart").onclick = byId("seat").onchange = restart;
byId("undo").onclick = undo;
byId("board").onclick = activate;
byId("board").onkeydown = press;
restart();
