// A match is all that a link holds: a game's start, its moves, who plays, and the editor's draft.
// Nothing here has an effect. An action takes the page's state and returns changes to its match.

import { same } from "./dom.js";
import { PERSON } from "./link.js";

export const BEST = { agent: "best", strength: 3 };
/** The mover where dice are next. The page waits for a roll as it does for an agent's move. */
export const CHANCE = -1;

function startOf({ game, options, instance, difficulty, position, to_move }) {
  return { game, options, instance, difficulty, position, to_move };
}

/** What the server needs to know the position after some of the moves. */
export function positionOf(match, moveCount = match.shown) {
  return { ...startOf(match), moves: match.moves.slice(0, moveCount) };
}

/** The whole game, with the players and the result of the record that it came from. */
export function recordOf({ moves, players, resigned, cause, ...match }) {
  return { ...startOf(match), moves, players, resigned, cause };
}

export const beginsWith = (moves, first) => same(moves.slice(0, first.length), first);
export const isEditing = (match) => match.draft !== undefined;
export const hasPerson = ({ seats }) => seats.some(({ agent }) => agent === PERSON);

export const isPersons = ({ seats }, mover) => seats[mover]?.agent === PERSON;
export const rollsOf = ({ moves, movers }) => moves.filter((_, place) => movers[place] === CHANCE);

/** Whether an agent or the dice move next. In an earlier position, a person may try any move. */
export function awaitsAgent({ match, view }) {
  const isLive = view && !view.is_finished && match.shown === match.moves.length;
  return Boolean(isLive) && !isEditing(match) && !isPersons(match, view.to_move);
}

export const isAgentsTurn = (state) => awaitsAgent(state) && !state.match.isPaused;
export const isPlayable = (state) => state.view?.returns === null && !awaitsAgent(state);

/** Whether going from one match to the next drops moves, or a start that was made or set up. */
export function losesWork(match, next) {
  const hasWork = match.moves.length || match.position || match.instance >= 0 || match.draft;
  if (!same(startOf(match), startOf(next))) return Boolean(hasWork);
  return !beginsWith(next.moves, match.moves) || (isEditing(match) && !isEditing(next));
}

// Actions. What they put in `once` goes to the server with this change alone.

const withMoves = (moves) => ({ moves, shown: undefined, resigned: undefined, cause: undefined });
export const stopEditing = () => ({ draft: undefined, draft_to_move: undefined });

export function restart() {
  return { ...withMoves([]), ...stopEditing(), players: [], isPaused: false, isNewGame: true };
}

/** Begin a game from the usual start, unless `start` gives another. */
export function begin({ instance, difficulty, position, to_move }) {
  return () => ({ ...restart(), instance, difficulty, position, to_move });
}

/** Begin a game with other options. The editor takes its draft along to the new board. */
export function setOptions(options) {
  return ({ match: { draft, draft_to_move, options: draft_options } }) => {
    return { ...begin({})(), options, draft, draft_to_move, once: draft && { draft_options } };
  };
}

/** Play on from the position that is shown. `typed` is a line of moves for the server to read. */
export function play(moves, typed) {
  return ({ match }) => {
    const isPaused = match.isPaused && !hasPerson(match);
    const changes = withMoves([...positionOf(match).moves, ...moves]);
    return { ...changes, isPaused, once: typed && { typed } };
  };
}

/** The second half of a double click counts only where the same move may be made twice over. */
export function playAgain(state) {
  return state.view.may_repeat ? play(positionOf(state.match).moves.slice(-1))(state) : {};
}

/** The place of the last move before the one shown that a seat chose, or else -1. */
export function lastChoice({ match, view }, isWanted = (mover) => mover !== CHANCE) {
  return view?.movers.slice(0, match.shown).findLastIndex(isWanted) ?? -1;
}

/** Take back moves up to and including a person's last, or else any seat's. Its roll stays. */
export function undo(state) {
  const own = lastChoice(state, (mover) => isPersons(state.match, mover));
  const place = own < 0 ? lastChoice(state) : own;
  if (place < 0) return {};
  return { ...withMoves(positionOf(state.match, place).moves), isPaused: own < 0 };
}

export function step(by) {
  return ({ match }) => ({ shown: Math.max(0, Math.min(match.shown + by, match.moves.length)) });
}

/** Show a position of a line of moves, which comes back if the game has since left it. */
export function revisit(moves, shown) {
  return ({ match }) =>
    beginsWith(match.moves, moves) ? { shown } : { ...withMoves(moves), shown, isPaused: true };
}

export function togglePause({ match }) {
  return match.isPaused ? { isPaused: false, shown: undefined } : { isPaused: true };
}

/** Someone who changes seats has none for a moment, and the agents must not play on. */
export function reseat(place, change) {
  return ({ match }) => {
    const seats = match.seats.with(place, { ...match.seats[place], ...change });
    return { seats, isPaused: !hasPerson({ seats }) && (match.isPaused || hasPerson(match)) };
  };
}

export function rejudge(change) {
  return ({ match }) => ({ judge: { ...BEST, ...match.judge, ...change } });
}
