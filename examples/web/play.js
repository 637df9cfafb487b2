// Play any exported game against its agent. The page knows no rules: it asks the module.

import { chooseMove, game, levels, newGame } from "./game.js";

const SCALE = 100; // The empty board's units in one of a place's.
const byId = (id) => document.getElementById(id);
const mySeat = () => Number(byId("seat").value);
let history;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const entry of Object.entries(attributes)) element.setAttribute(...entry);
  element.append(...children);
  return element;
}

const pointsOf = (place) => place.points.map(([x, y]) => `${SCALE * x},${SCALE * y}`).join(" ");
const discAt = ({ x, y }, style) =>
  shape("circle", { cx: SCALE * x, cy: SCALE * y, r: 38, class: style });

function drawMark(place, isNew) {
  const style = `mark ${place.ink} ${isNew ? "new" : ""}`;
  return place.shape === "stroke"
    ? shape("polyline", { points: pointsOf(place), class: style })
    : discAt(place, style);
}

function drawTarget(place, move) {
  const tag = place.shape === "stroke" ? "polyline" : "polygon";
  const target =
    place.shape === "disc" ? discAt(place, "") : shape(tag, { points: pointsOf(place) });
  target.classList.add("target");
  target.append(shape("title", {}, move));
  target.onclick = (event) => event.detail > 1 || play(move);
  return target;
}

/** The places that differ between two boards. */
const changes = (before, after) =>
  after.filter((place, n) => place.shape && place.mark !== before[n].mark);

function draw(state, isMine) {
  const board = state.board();
  const changed = changes((history.at(-2) ?? state).board(), board);
  const marks = board.filter((place) => place.ink && place.shape);
  const targets = new Map();
  const buttons = [];
  // A click on a place makes the move that changes it. A move with no place of its own gets a button.
  for (const move of isMine ? state.legalMoves() : []) {
    const places = changes(board, state.play(move).board());
    const place = places.find(({ name }) => name === move) ?? places[0];
    if (place && !targets.has(place.name)) targets.set(place.name, drawTarget(place, move));
    else
      buttons.push(
        Object.assign(document.createElement("button"), {
          textContent: move,
          onclick: () => play(move),
        }),
      );
  }
  const sheet = new DOMParser().parseFromString(game.emptyBoard, "image/svg+xml").documentElement;
  sheet.append(
    ...marks.map((place) => drawMark(place, changed.includes(place))),
    ...targets.values(),
  );
  byId("board").replaceChildren(sheet);
  byId("moves").replaceChildren(...buttons);
}

function status(state, isMine) {
  if (!state.isOver) return isMine ? "Your move" : "Thinking…";
  if (state.returns[mySeat()] === 1) return "You win!";
  return state.returns.every((value) => value === 0) ? "A draw" : "You lose";
}

async function show() {
  const state = history.at(-1);
  const isMine = !state.isOver && state.toMove === mySeat();
  draw(state, isMine);
  byId("status").textContent = status(state, isMine);
  byId("board").ariaBusy = !state.isOver && !isMine;
  if (state.isOver || isMine) return;
  const pause = new Promise((resolve) => setTimeout(resolve, 300));
  const [move] = await Promise.all([chooseMove(state, { level: byId("level").value }), pause]);
  if (state === history.at(-1)) play(move); // The game may have been restarted meanwhile.
}

function play(move) {
  history.push(history.at(-1).play(move));
  show();
}

function undo() {
  const count = history.slice(0, -1).findLastIndex((state) => state.toMove === mySeat());
  if (count < 0) return;
  history.length = count + 1;
  show();
}

async function restart() {
  history = [await newGame()];
  show();
}

document.title = byId("title").textContent = game.title;
byId("goal").textContent = game.goal;
byId("level").append(...levels.map((level) => new Option(level, level, false, level === "easy")));
byId("seat").append(...game.seats.map((name, seat) => new Option(name, seat)));
byId("restart").onclick = byId("seat").onchange = restart;
byId("undo").onclick = undo;
restart();
