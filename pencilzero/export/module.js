// A game from pencilzero, with an agent that plays it. The .d.ts file beside this one has the types.

const DATA = null;

const LEVELS = {
  beginner: { simulations: 0, randomShare: 0.6 },
  easy: { simulations: 0, randomShare: 0.25 },
  medium: { simulations: 4, randomShare: 0.08 },
  hard: { simulations: 50 },
  strongest: { milliseconds: 1000 },
};
const ROUNDS_AT_ONCE = 8;
const YIELD_MS = 50; // A long search lets the page draw this often.
const LUCK_RANGE = 2 ** 31;

/** The value of `toMove` where dice are next. */
export const CHANCE = -1;
export const game = Object.freeze(DATA.about);
export const levels = Object.freeze(Object.keys(LEVELS));

/** One WebAssembly module. It works on one position at a time, which is copied in and out. */
class Engine {
  static async load({ wasm, stateSize }) {
    const bytes = Uint8Array.from(atob(wasm), (letter) => letter.charCodeAt(0));
    const env = new Proxy({}, { get: (_, name) => cFunction(name) });
    const { instance } = await WebAssembly.instantiate(bytes, { env });
    return Object.assign(new Engine(), { calls: instance.exports, stateSize });
  }

  view(name, Kind, length) {
    return new Kind(this.calls.memory.buffer, this.calls[name].value, length);
  }

  on({ array }) {
    this.view("state", Int16Array, this.stateSize).set(array);
    return this.calls;
  }

  position(legalCount) {
    const array = this.view("state", Int16Array, this.stateSize).slice();
    return {
      array,
      legal: this.view("legal", Int32Array, legalCount).slice(),
      odds: array[0] === CHANCE ? [...this.view("odds", Float64Array, legalCount)] : [],
      returns: legalCount
        ? null
        : Object.freeze([...this.view("returns", Float64Array, game.seats.length)]),
    };
  }

  after(position, choice) {
    return this.position(this.on(position).play(position.legal[choice]));
  }
}

// An agent for any map or start searches a larger form of the game, whose moves keep their order.
let rules, player, loading;
let searches = Promise.resolve();
const actions = new Map(game.moves.map((move, action) => [move.toLowerCase(), action]));

class State {
  #position;
  #forPlayer;

  constructor(position, forPlayer, moves, rolls = []) {
    this.#position = position;
    this.moves = Object.freeze(moves);
    this.rolls = Object.freeze(rolls);
    this.toMove = position.array[0];
    this.isOver = position.returns !== null;
    this.returns = position.returns;
    this.winner = this.isOver ? winnerOf(this.returns) : null;
    this.#forPlayer = forPlayer ?? position;
    Object.freeze(this);
  }

  static playable(state) {
    if (!(state instanceof State))
      throw new TypeError("the state must come from this module's newGame");
    if (state.isOver) throw new Error("the game is over, so there is no move to choose");
    return state.#forPlayer;
  }

  legalMoves() {
    return Array.from(this.#position.legal, (action) => game.moves[action]);
  }

  chances() {
    const { legal, odds } = this.#position;
    return new Map(odds.map((probability, choice) => [game.moves[legal[choice]], probability]));
  }

  roll(random = Math.random) {
    if (this.toMove !== CHANCE) throw new Error("no dice are to be rolled here");
    const uniform = random();
    if (!(uniform >= 0 && uniform < 1))
      throw new RangeError(`random must give a number from 0 to below 1, not ${uniform}`);
    return game.moves[rules.on(this.#position).roll(Math.floor(uniform * LUCK_RANGE))];
  }

  play(move) {
    const action = actions.get(String(move).normalize().trim().toLowerCase());
    const choice = this.#position.legal.indexOf(action);
    if (action === undefined)
      throw new Error(`"${String(move)}" is not a move in ${game.title}. ${game.notation}`.trim());
    if (choice < 0)
      throw new Error(`"${move}" is illegal ${this.isOver ? "once the game is over" : "here"}`);
    const forPlayer = player === rules ? null : player.after(this.#forPlayer, choice);
    const moves = [...this.moves, game.moves[action]];
    const rolls = this.toMove === CHANCE ? [...this.rolls, moves.at(-1)] : [];
    return new State(rules.after(this.#position, choice), forPlayer, moves, rolls);
  }

  board() {
    const { array } = this.#position;
    const entry = ([field, kind], index) => {
      const { name: mark, ink } = DATA.marks[kind][array[field]] ?? { name: array[field] };
      return { ...game.places[index], mark, ink: ink ?? null };
    };
    return DATA.fields.map(entry);
  }

  view() {
    return viewOf(this, this.#position.array);
  }

  observation() {
    return rules.view("planes", Float32Array, rules.on(this.#position).observe()).slice();
  }
}

/** The seat that alone has the best return, or that has solved its puzzle. */
function winnerOf(returns) {
  const best = returns.length > 1 ? Math.max(...returns) : 1;
  return returns.filter((value) => value === best).length === 1 ? returns.indexOf(best) : null;
}

export async function newGame(moves = []) {
  [rules, player = rules] = await (loading ??= Promise.all(DATA.engines.map(Engine.load)));
  const start = (engine) => engine.position(engine.calls.start());
  const first = new State(start(rules), player === rules ? null : start(player), []);
  const listed = typeof moves === "string" ? (moves.match(/[^\s,]+/g) ?? []) : [...moves];
  return listed.reduce((state, move) => state.play(move), first);
}

export function evaluate(state) {
  const position = State.playable(state);
  if (state.toMove === CHANCE) throw new Error("dice are next; evaluate the state after the roll");
  player.on(position).evaluate();
  const all = player.view("logits", Float32Array, position.legal.at(-1) + 1);
  const logits = Array.from(position.legal, (action) => all[action]);
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  const seats = game.seats.length;
  const fromMover = player.view("values", Float32Array, seats);
  return {
    priors: new Map(state.legalMoves().map((move, choice) => [move, weights[choice] / total])),
    values: game.seats.map((_, seat) => fromMover[(seat + seats - state.toMove) % seats]),
  };
}

export async function chooseMove(state, options = {}) {
  const position = State.playable(state);
  const { randomShare = 0, ...limits } = strengthOf(options);
  const { random = Math.random } = options;
  if (state.toMove === CHANCE) return state.roll(random);
  const moves = state.legalMoves();
  if (moves.length === 1) return moves[0];
  if (randomShare && random() < randomShare) return moves[Math.floor(random() * moves.length)];
  // There is one tree, so searches take turns.
  const action = searches.then(() => search(position, limits));
  searches = action.catch(() => {});
  return moves[position.legal.indexOf(await action)];
}

async function search(position, { simulations = game.mostSimulations, milliseconds = Infinity }) {
  const deadline = performance.now() + milliseconds;
  let nextYield = performance.now() + YIELD_MS;
  player.on(position).begin(simulations);
  while (player.calls.think(ROUNDS_AT_ONCE) < 0) {
    const now = performance.now();
    if (now >= deadline) break;
    if (now < nextYield) continue;
    await new Promise((resolve) => setTimeout(resolve));
    nextYield = performance.now() + YIELD_MS;
  }
  return player.calls.choice();
}

function strengthOf(options) {
  if (typeof options !== "object" || options === null)
    throw new TypeError('the options must be an object, such as { level: "easy" }');
  const { level, simulations, milliseconds, random, ...others } = options;
  for (const name in others) throw new TypeError(`unknown option "${name}"`);
  if (simulations === undefined && milliseconds === undefined) {
    if (!levels.includes(level ?? "hard"))
      throw new RangeError(`level must be one of ${levels.join(", ")}, not "${level}"`);
    return LEVELS[level ?? "hard"];
  }
  if (level !== undefined) throw new TypeError("give a level or a limit, not both");
  const most = game.mostSimulations;
  if (
    simulations !== undefined &&
    !(Number.isInteger(simulations) && 0 <= simulations && simulations <= most)
  )
    throw new RangeError(
      `simulations must be a whole number from 0 to ${most}, not ${simulations}`,
    );
  if (milliseconds !== undefined && !(typeof milliseconds === "number" && milliseconds > 0))
    throw new RangeError(`milliseconds must be a number above 0, not ${milliseconds}`);
  return { simulations, milliseconds };
}
