// A game from pencilzero, with an agent that plays it: the types of the module beside this one.

/** A cell, a line, a region or a heap. One unit is about one cell, and y runs downwards. */
export interface Place {
  readonly name: string;
  /** Its middle, or null for what is not on the board. */
  readonly x: number | null;
  readonly y: number | null;
  readonly shape: "disc" | "patch" | "stroke" | null;
  /** The corners of a patch, or the course of a stroke. */
  readonly points: readonly (readonly [number, number])[];
}

export interface MarkedPlace extends Place {
  /** Such as "empty" or "black"; or a number, such as a heap's size. */
  readonly mark: string | number;
  /** The mark's colour, if it has one. */
  readonly ink: string | null;
}

/** All that a page needs to show a position. */
export interface View {
  /** The picture, or null if there is only `text`. What can be clicked has a `data-target`. */
  readonly svg: string | null;
  /** The position in a few lines, such as "black: c3 d4". */
  readonly text: string;
  /** What the picture does not show. It may be empty. */
  readonly caption: string;
  /** The name of each seat now, which a swap may change. */
  readonly seats: readonly string[];
  /** What to click, or how moves are written. It is empty at a roll, and once the game is over. */
  readonly prompt: string;
  /** Why the game is over. It is empty until then. */
  readonly reason: string;
  /** The targets to click, in order, to make a legal move. A move with none needs a button. */
  readonly clicks: readonly { readonly move: string; readonly targets: readonly string[] }[];
}

/** A position. It never changes. */
export interface State {
  /** A seat, from 0, or `CHANCE` where dice are next. */
  readonly toMove: number;
  readonly isOver: boolean;
  /** By seat: 1 is a win, 0 a draw, and a graded result between. It is null until the end. */
  readonly returns: readonly number[] | null;
  /** The seat that has won, or null. */
  readonly winner: number | null;
  /** Those played so far, rolls included. `newGame(moves)` makes this state again, as in a worker. */
  readonly moves: readonly string[];
  /** The outcomes of the dice since a seat last moved. */
  readonly rolls: readonly string[];
  /** A seat's moves or, where dice are next, their outcomes. */
  legalMoves(): string[];
  /** The probability of each outcome where dice are next. Elsewhere it is empty. */
  chances(): Map<string, number>;
  /** An outcome of the dice, drawn by its odds, for `play`. It throws unless dice are next. */
  roll(random?: () => number): string;
  /** The state after a move. An illegal one throws. */
  play(move: string): State;
  board(): MarkedPlace[];
  view(): View;
  /** The game's planes, flat, as the seat to move sees them. */
  observation(): Float32Array;
}

export type Level = "beginner" | "easy" | "medium" | "hard" | "strongest";

/** A level, or else one or both limits. The default is the level "hard". */
export interface Strength {
  level?: Level;
  simulations?: number;
  milliseconds?: number;
  /** In place of Math.random, for the dice and the random moves of the lower levels. */
  random?: () => number;
}

/** The value of `toMove` where dice are next. */
export const CHANCE: -1;

export const game: {
  readonly name: string;
  readonly title: string;
  readonly goal: string;
  readonly notation: string;
  readonly options: Readonly<Record<string, unknown>>;
  /** The name of each seat. */
  readonly seats: readonly string[];
  /** Every move that there is. */
  readonly moves: readonly string[];
  /** Those of the moves that the dice make. */
  readonly outcomes: readonly string[];
  readonly planes: readonly string[];
  readonly places: readonly Place[];
  /**
   * The board without marks, as SVG whose coordinates are 100 times those of the places. A game
   * whose board cannot be set up gives its start instead; `view()` is true for every game.
   */
  readonly emptyBoard: string;
  readonly mostSimulations: number;
  readonly formatVersion: number;
};

/** From the weakest to the strongest. */
export const levels: readonly Level[];

/** The start, or the state after some moves. */
export function newGame(moves?: string | Iterable<string>): Promise<State>;

/** The agent's move. Where dice are next, it is a fair roll. */
export function chooseMove(state: State, strength?: Strength): Promise<string>;

/** The network alone: each legal move's probability, and each seat's expected return. */
export function evaluate(state: State): { priors: Map<string, number>; values: number[] };
