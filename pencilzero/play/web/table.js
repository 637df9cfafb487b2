// The one state of a game's page, and the only ways in which it changes.
//
// Actions wait in line, and each is applied to the state that the one before it left. A match is
// taken only with the server's view of it, so a refusal or a failure loses nothing. Agents and the
// judge are asked about one moment; the next action ends that moment, and drops their answers.

import { ask } from "./api.js";
import { same } from "./dom.js";
import { readLink, writeLink } from "./link.js";
import { analyse } from "./live.js";
import { CHANCE, hasPerson, isAgentsTurn, isEditing, isPersons, losesWork } from "./match.js";
import { play, positionOf, recordOf, rollsOf } from "./match.js";
import { seated } from "./players.js";

const SHORTEST_TURN_MS = 350; // or an agent's reply would hide the move before it
const ROLL_AFTER_ROLL_MS = 900; // or the first would go unread
const PATIENCE_MS = 400;

export class Table {
  #actions = [];
  #moment = new AbortController();

  /** `draw` is called with every new state. */
  constructor(game, draw) {
    this.draw = draw;
    this.state = { game, match: readLink(game.name), rolls: [] };
  }

  close() {
    this.isClosed = true;
    this.#moment.abort();
  }

  set(changes) {
    this.state = { ...this.state, ...changes };
    if (!this.isClosed) this.draw(this.state);
  }

  /** Show a task's failure. One that was cut short has not failed. */
  async report(task) {
    await task.catch(({ name, message }) => {
      if (name !== "AbortError") this.set({ notice: { text: message, isError: true } });
    });
  }

  /** Do what the user asks, after all that they asked before. See match.js for the actions. */
  act(action) {
    this.#enqueue(action);
    this.set({ notice: undefined });
  }

  /** Run `task(state, signal)` once no action is waiting. The signal ends with that state. */
  async consult(task) {
    await this.settled;
    if (this.state.view) await this.report(task(this.state, this.#moment.signal));
  }

  #enqueue(action) {
    this.#moment.abort();
    if (this.#actions.push(action) === 1) this.settled = this.#settle();
  }

  async #settle() {
    const timer = setTimeout(() => this.set({ isSlow: true }), PATIENCE_MS);
    this.set({ isBusy: true });
    await this.report(this.#applyAll());
    clearTimeout(timer);
    if (this.isClosed) return;
    this.#actions = [];
    this.#moment = new AbortController();
    this.set({ isBusy: false, isSlow: false });
    this.#proceed();
  }

  /** After a failure the rest are dropped, since they counted on its success. */
  async #applyAll() {
    try {
      for (const action of this.#actions) await this.#apply(action(this.state));
    } catch (error) {
      this.#stall();
      throw error;
    }
  }

  async #apply({ once, isNewGame, ...changes }) {
    const old = this.state;
    const wanted = { ...old.match, ...changes };
    const [offer, view, sketch] = await answersFor(wanted, once, old);
    const { seats, judge, missing } = seated(view.names, wanted, offer);
    const hasAgentNext = !view.is_finished && !isPersons({ seats }, view.next_mover);
    const match = {
      ...wanted,
      ...{ seats, judge, moves: view.moves, shown: view.shown },
      ...{ draft: sketch?.draft, draft_to_move: sketch?.to_move },
      isPaused: wanted.isPaused && hasAgentNext,
    };
    const isAlike = (part) => same(part(match), part(old.match));
    const isReviewed = !isNewGame && isAlike((it) => it.judge);
    // Rolls that are taken back are remembered, so that they fall the same way again.
    const rolls = rollsOf(view);
    rolls.push(...(isNewGame ? [] : old.rolls.slice(rolls.length)));
    this.#keep(match, old.view && losesWork(old.match, match));
    this.set({
      ...{ match, offer, view, sketch, rolls },
      ...(isAlike((it) => [positionOf(it), it.judge]) ? {} : { analysis: null, pointed: null }),
      missing: missing || (isAlike((it) => it.seats) && old.missing),
      review: isReviewed ? this.state.review : undefined,
    });
  }

  /** Put a match in the address. As a new entry, it leaves the old one to the Back button. */
  #keep(match, isNewEntry) {
    const link = writeLink(match);
    if (this.isClosed || link === location.hash) return;
    history[isNewEntry ? "pushState" : "replaceState"](null, "", link);
  }

  /** A failure has cut an agent's turn short, so it waits for Resume. */
  #stall() {
    if (!isAgentsTurn(this.state)) return;
    this.set({ match: { ...this.state.match, isPaused: true } });
    this.#keep(this.state.match);
  }

  #proceed() {
    const analysed = analyse(this);
    this.consult(async (state, signal) => {
      if (!isAgentsTurn(state)) return;
      const { match, view } = state;
      const isRollAgain = view.to_move === CHANCE && view.movers.at(-1) === CHANCE;
      const pause = isRollAgain ? ROLL_AFTER_ROLL_MS : SHORTEST_TURN_MS;
      const [moves] = await Promise.all([
        nextMoves(state, signal),
        new Promise((resolve) => setTimeout(resolve, pause)),
        !hasPerson(match) && analysed,
      ]).catch((error) => {
        if (!signal.aborted) this.#stall();
        throw error;
      });
      if (!signal.aborted) this.#enqueue(play(moves));
    });
  }
}

/** The move of the agent whose turn it is, or what the dice give. */
async function nextMoves({ match, view, rolls }, signal) {
  const position = positionOf(match);
  if (view.to_move === CHANCE) return (await ask("roll", { ...position, seen: rolls }, signal)).moves;
  return [(await ask("move", { ...position, ...match.seats[view.to_move] }, signal)).move];
}

/** The agents on offer, the view and the editor's sketch. What the old state knows is not asked. */
function answersFor(match, once, old) {
  const whole = (it) => ({ ...recordOf(it), shown: it.shown });
  const isKnown = (part) => old.view && same(part(match), part(old.match));
  const { game, options, draft, draft_to_move } = match;
  return Promise.all([
    isKnown((it) => it.options) ? old.offer : ask("agents", { game, options }),
    isKnown(whole) && !once?.typed ? old.view : ask("position", { ...whole(match), ...once }),
    isEditing(match)
      ? ask("sketch", { ...positionOf(match), draft, draft_to_move, ...once })
      : undefined,
  ]);
}
