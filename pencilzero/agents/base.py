"""The interface that every agent has, and the analysis that it gives."""

import contextlib
import copy
import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, SupportsIndex

import numpy as np

from pencilzero.agents.thinking import Control, Thinking
from pencilzero.base.errors import UserError, wrong_type
from pencilzero.envs.core.game import Game, State, generator_of
from pencilzero.envs.core.layout import CHANCE

RESIGNATION = "the engine resigned"
"""The message of the one error with which an agent loses a game without having failed."""
_PONDERING = 100
"""Pondering lasts at most this many times a move's time, as the opponent may have walked away."""


class ForfeitError(UserError):
    """An agent has lost its game by resigning, or by breaking a rule of play such as the clock."""


@dataclass(frozen=True)
class Analysis:
    """An agent's opinion of a position, as `Agent.analyze` returns it.

    Each dictionary is keyed by the names of moves, best first. A return lies between -1 and 1.
    """

    priors: dict[str, float]
    """Every legal move's probability before any search."""
    visits: dict[str, int]
    """The simulations spent on every legal move."""
    values: dict[str, float]
    """The mover's expected return, for the moves that were looked at."""
    value: tuple[float, ...]
    """Each seat's expected return."""
    line: list[str]
    """The best move, and the play expected after it."""
    proved: dict[str, float] = field(default_factory=dict)
    """The mover's exact return, for the moves whose result is proved."""
    is_proved: bool = False
    """Whether `value` is exact."""
    source: str = ""
    """The method or network that `best` used. Other agents leave it empty."""
    lines: dict[str, list[str]] = field(default_factory=dict)
    """The play expected from each of the ten best moves of a tree, beginning with that move."""
    simulations: int = 0
    """The simulations of this search. `visits` also counts those of a tree that was kept."""
    seconds: float = field(default=0.0, compare=False)
    """How long those simulations took."""

    @property
    def speed(self) -> float:
        """Simulations a second."""
        return self.simulations / self.seconds if self.seconds else 0.0

    def line_of(self, move: str) -> list[str]:
        """Return a move, and as much of the play after it as is known."""
        return self.line if self.line[:1] == [move] else self.lines.get(move, [move])

    @classmethod
    def without_visits(cls, moves: Collection[str], *fields: Any, **named: Any) -> Self:
        """Make the analysis of an agent that grows no tree. The fields from `values` on follow."""
        return cls(dict.fromkeys(moves, 1 / len(moves)), dict.fromkeys(moves, 0), *fields, **named)


class Agent(ABC):
    """A player that chooses moves in one game. `pz.agent` makes one.

    An agent from `pz.agent` may be copied and pickled. It serves one thread at a time, and raises
    ValueError if a second thread asks while it is thinking.
    """

    timed = False
    """Whether it thinks by the clock, and so must play one game at a time on one thread."""
    seconds: float | None = None
    """The time for a move of an agent that searches on the clock. It may be set between moves."""
    gives_moves_only = False
    """Whether it has no analysis to show."""
    used = ""
    """The method or network behind the latest answer of `best`. Other agents leave it empty."""
    _copy_recipe: "Callable[[], Agent] | None" = None
    _thread_guard: "threading.Lock | None" = None
    _background: Thinking | None = None

    def __init__(self, game: Game, seed: int = 0) -> None:
        self.game = game
        self.seed = seed

    def choose(self, state: State) -> str:
        """Return the name of the agent's best move in `state`, with no exploration noise.

        Raises ValueError if the game is over, or if the state belongs to another game.
        """
        return self.choose_many([state])[0]

    def choose_many(self, states: Iterable[State], seeds: Iterable[int] | None = None) -> list[str]:
        """Return a move for each state. A network searches them all as one batch.

        `seeds` has a whole number for each state. With them, an untimed agent's move depends only
        on the state and its seed, and not on earlier calls or on the rest of the batch. Raises
        ValueError as `choose` does.
        """
        if not isinstance(states, Iterable) or isinstance(states, str):
            raise wrong_type("states", "a list of states", states)
        listed = list(states)
        for state in listed:
            self._require_playable(state)
        checked = None if seeds is None else _one_seed_each(seeds, len(listed))
        with self._on_one_thread():
            actions = self._choose(listed, checked) if listed else []
        return [state.name_of(action) for state, action in zip(listed, actions)]

    def analyze(self, state: State) -> Analysis:
        """Search `state`, and return the priors, visits and values of its moves.

        Raises ValueError as `choose` does, and if the agent gives only moves, as `random` does.
        """
        self._require_playable(state)
        with self._on_one_thread():
            return self._analyze(state)

    def think(self, state: State, seconds: float | None = None) -> Thinking:
        """Begin to analyse `state` in the background, and return the `Thinking` at once.

        An agent on the clock searches for `seconds`, which may be `math.inf`, or else for its usual
        time. Any other makes its usual effort. The agent's next task stops this one. Raises
        ValueError as `choose` does.
        """
        self._require_playable(state)
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise wrong_type("seconds", "a time above 0", seconds)
        limit = self.seconds and (seconds or self.seconds)
        with self._on_one_thread():
            self._background = Thinking(functools.partial(self._analyze_until, state), limit, True)
            return self._background

    def ponder(self, state: State) -> None:
        """Think about `state` in the background, until the agent's next task or `rest`.

        What it finds makes its next move stronger. Nothing happens if the game is over, if dice
        are next, or if the agent does not search on the clock.
        """
        while isinstance(state, State) and len(moves := state.legal_moves()) == 1:
            state = state.play(moves[0])  # A tree has no node for a position without a choice.
        if isinstance(state, State) and (state.is_over or state.to_move == CHANCE):
            self.rest()
            return
        self._require_playable(state)
        with self._on_one_thread():
            if self.seconds:
                work = functools.partial(self._ponder, state)
                self._background = Thinking(work, _PONDERING * self.seconds, False)

    def rest(self) -> None:
        """Stop thinking in the background."""
        if background := self._background:
            background.close()
            self._background = None

    def close(self) -> None:
        """Stop thinking, and release what the agent holds, such as an outside engine's process."""
        self.rest()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Copy the agent by making it anew, with its public attributes and its random generator.

        A search's arrays hold views of each other and addresses of code, which no copy would keep.
        """
        if self._copy_recipe is None:
            return super().__reduce_ex__(protocol)
        kept = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if hasattr(self, "_rng"):
            kept["_rng"] = copy.deepcopy(self._rng)
        return from_recipe, (self._copy_recipe,), kept

    @abstractmethod
    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> Sequence[int]: ...

    @abstractmethod
    def _analyze(self, state: State) -> Analysis: ...

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        """Analyse for as long as `control` allows. By default an agent cannot be interrupted."""
        return self._analyze(state)

    def _choose_until(self, state: State, control: Control) -> str:
        moves = state.legal_moves()
        return moves[0] if len(moves) == 1 else self._analyze_until(state, control).line[0]

    def _ponder(self, state: State, control: Control) -> None:
        self._analyze_until(state, control)

    @contextlib.contextmanager
    def _on_one_thread(self) -> Iterator[None]:
        guard = self._thread_guard or threading.Lock()
        if not guard.acquire(blocking=False):
            remedy = "give each thread a copy.copy(agent)"
            raise UserError(f"this agent is thinking on another thread; {remedy}")
        try:
            self.rest()
            yield
        finally:
            guard.release()

    def _require_playable(self, state: State) -> None:
        if not isinstance(state, State):
            raise wrong_type("state", "a State, such as game.initial()", state)
        if state.game is not self.game and state.game != self.game:
            raise UserError(f"this agent was made for {self.game}, not {state.game}")
        if state.is_over:
            raise UserError("the game is over, so there is no move to choose")
        if state.to_move == CHANCE:
            raise UserError("dice are next, so no seat has a choice; play state.roll(rng) first")


class SerialAgent(Agent):
    """An agent that gains nothing from a batch, and so chooses one move after another."""

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self._rng = np.random.default_rng(seed)

    @abstractmethod
    def _move(self, state: State, rng: np.random.Generator) -> str: ...

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        rngs = [self._rng] * len(states) if seeds is None else map(np.random.default_rng, seeds)
        return [state.action_of(self._move(state, rng)) for state, rng in zip(states, rngs)]

    def _analyze(self, state: State) -> Analysis:
        raise UserError("this agent gives moves only, and no opinion; name one that searches")


class ControlledAgent(Agent):
    """An agent that does all its thinking under a `Control`, one position after another."""

    @abstractmethod
    def _analyze_until(self, state: State, control: Control) -> Analysis: ...

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> Sequence[int]:
        return [s.action_of(self._choose_until(s, Control(self.seconds))) for s in states]

    def _analyze(self, state: State) -> Analysis:
        return self._analyze_until(state, Control(self.seconds))


def by_seat(state: State, value: float) -> tuple[float, ...]:
    """Give the mover this expected return, and let the other seats share its opposite."""
    seats = range(state.game.seats)
    return tuple(value if s == state.to_move else 0.0 - value / (len(seats) - 1) for s in seats)


def from_recipe(recipe: Callable[[], Agent]) -> Agent:
    """Make an agent that is guarded against a second thread, and whose copies `recipe` makes."""
    agent = recipe()
    agent._copy_recipe, agent._thread_guard = recipe, threading.Lock()
    return agent


def _one_seed_each(seeds: Iterable[int], count: int) -> list[int]:
    if not isinstance(seeds, Iterable) or len(listed := list(seeds)) != count:
        raise wrong_type("seeds", f"a list of {count}, one for each state", seeds)
    for seed in listed:
        if not (isinstance(seed, int) and seed >= 0):  # Asking NumPy would slow every move.
            generator_of(seed)
    return listed
