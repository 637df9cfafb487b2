"""The one type, `Engine`, and the functions through which kernels play any game."""

import functools
import hashlib
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from pencilzero.base.compiler import cached, lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core import entries
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.entries import NARROW, NO_ACTION, NO_COUNTER
from pencilzero.envs.core.layout import CHANCE, MOVER, Ints, Mask, Odds, Planes, Table, pick
from pencilzero.envs.core.linking import address_of, caller, flatten, unflattener
from pencilzero.envs.core.rules import Hooks, Rules

OVERLONG = "a game went on for longer than its longest() says; run `pencilzero check`"

_STATE, _WORDS = types.int16[::1], types.int64[::1]
_STEP = types.int64(_STATE, _WORDS, types.int64, types.int64, types.int32[::1])
_OBSERVE = types.none(_STATE, _WORDS, types.float32[:, ::1])
_ESTIMATE = types.float64(_STATE, _WORDS, types.int64)
_CHANCES = types.none(_STATE, _WORDS, types.int32[::1], types.float64[::1])
_RETURNS = types.none(_STATE, _WORDS, types.float64[::1])
_call_step, _call_observe, _call_estimate = caller(_STEP), caller(_OBSERVE), caller(_ESTIMATE)
_call_chances, _call_returns = caller(_CHANCES), caller(_RETURNS)


class Engine(NamedTuple):
    """A game's compiled rules, as a kernel takes them. It is valid only in this process."""

    seats: int
    action_count: int
    longest: int
    stuck: int
    step_address: int
    observe_address: int
    estimate_address: int
    chances_address: int
    returns_address: int
    words: Table


class EntryPoints(NamedTuple):
    """The functions whose addresses an `Engine` holds, for calls from Python."""

    step: Any
    observe: Any
    estimate: Any
    chances: Any
    returns: Any


SIGNATURES = EntryPoints(_STEP, _OBSERVE, _ESTIMATE, _CHANCES, _RETURNS)
_TEMPLATES = entries.step, entries.observe, entries.estimate, entries.chances, entries.results
_DEFAULTS = {
    "heuristic": entries.no_heuristic,
    "narrow": entries.keep_all,
    "odds": entries.even_odds,
    "returns": entries.no_heuristic,  # never called, but it must compile
}


class Link(NamedTuple):
    """A game's compiled rules, in one form for kernels and one for calls from Python."""

    engine: Engine
    points: EntryPoints

    def play(self, state: Ints, action: int) -> Mask:
        """Play a legal action, or NO_ACTION, in place, and return the legal actions that follow."""
        engine, legal = self.engine, np.empty(self.engine.action_count, np.int32)
        return legal[: self.points.step(state, engine.words, int(action), engine.stuck, legal)]

    def observation(self, state: Ints, encoding: Encoding) -> Planes:
        """Return the planes of a writable state, in the shape that the encoding declares."""
        planes = np.empty((len(encoding.planes), encoding.place_count), np.float32)
        self.points.observe(state, self.engine.words, planes)
        return planes.reshape(encoding.shape)

    def chances(self, state: Ints, outcomes: Mask) -> Odds:
        """Return the probability of each legal outcome, in a writable state with dice next."""
        odds = np.empty(len(outcomes))
        self.points.chances(state, self.engine.words, np.array(outcomes, np.int32), odds)
        return odds

    def returns(self, state: Ints) -> NDArray[np.float64]:
        """Return each seat's result, in a writable state of a game that is over."""
        values = np.empty(self.engine.seats)
        self.points.returns(state, self.engine.words, values)
        return values


@lean
def step(engine: Engine, state: Ints, action: int, actions: Mask) -> int:
    """Play a legal action in place, and list the legal actions that follow, in order.

    `actions` has room for exactly `engine.action_count`. Returns how many there are, which is
    zero if and only if the game is over.
    """
    return _call_step(engine.step_address, (state, engine.words, action, engine.stuck, actions))


@lean
def list_legal(engine: Engine, state: Ints, actions: Mask) -> int:
    """List the legal actions as `step` does, without playing a move."""
    return step(engine, state, NO_ACTION, actions)


@lean
def list_narrowed(engine: Engine, state: Ints, actions: Mask) -> int:
    """List the legal actions that are worth a search, in a game that is not over."""
    return step(engine, state, NARROW, actions)


@lean
def observe(engine: Engine, state: Ints, planes: Planes) -> None:
    """Write a state's observation into `planes`, whose shape is [planes, places]."""
    _call_observe(engine.observe_address, (state, engine.words, planes))


@lean
def estimate(engine: Engine, state: Ints, seat: int) -> float:
    """Return the game's heuristic for `seat`, or zero if it has none."""
    return _call_estimate(engine.estimate_address, (state, engine.words, seat))


@lean
def weigh(engine: Engine, state: Ints, outcomes: Mask, count: int, odds: Odds) -> None:
    """Write the probabilities of the `count` legal outcomes of a state where dice are next."""
    _call_chances(engine.chances_address, (state, engine.words, outcomes[:count], odds))


@lean
def final_returns(engine: Engine, state: Ints, values: NDArray[np.float64]) -> None:
    """Write each seat's result, from -1 to 1, in a game that is over."""
    _call_returns(engine.returns_address, (state, engine.words, values))


@lean
def random_action(
    engine: Engine, state: Ints, legal: Mask, count: int, odds: Odds, uniform: float
) -> int:
    """Return the legal action that a number from 0 to 1 picks: by the odds, or else evenly.

    `odds` is scratch, with room for every action.
    """
    if state[MOVER] != CHANCE:
        return legal[int(uniform * count)]
    weigh(engine, state, legal, count, odds)
    return legal[pick(odds, count, uniform)]


@lean
def roll_dice(engine: Engine, state: Ints, legal: Mask, count: int, odds: Odds) -> int:
    """Roll in place until a seat is to move, or the game is over. Returns the new `count`."""
    for _ in range(engine.longest + 1):
        if state[MOVER] != CHANCE:
            return count
        outcome = random_action(engine, state, legal, count, odds, np.random.random())
        count = step(engine, state, outcome, legal)
    raise UserError(OVERLONG)


class _Words(np.ndarray):
    """Owns the arrays that its words point into, so an engine can outlive its game."""

    arrays: list[np.ndarray]


def words_of(rules: Rules, place: Callable[[np.ndarray], int]) -> tuple[Any, list[int]]:
    """Return the Numba type of a game's tables, and the words that its entry points take."""
    kind, numbers = flatten(rules.tables(), place)
    return kind, [*numbers, int(rules.full_margin()), rules.seats, int(rules.longest())]


def link(rules: Rules) -> Link:
    """Compile a game's hooks, or load them from the cache."""
    arrays: list[np.ndarray] = []

    def keep(array: np.ndarray) -> int:
        arrays.append(array)
        return array.ctypes.data

    kind, numbers = words_of(rules, keep)
    words = _Words(len(numbers), np.int64)
    words[:], words.arrays = numbers, arrays
    counter = NO_COUNTER if rules.tie_counter is None else int(rules.tie_counter)
    points, addresses = _compile(type(rules).hooks, kind, counter)
    facts = rules.seats, len(rules.actions()), int(rules.longest()), int(rules.when_stuck())
    engine = Engine(*facts, *addresses, np.frombuffer(memoryview(words), np.int64))  # type: ignore[arg-type, call-arg]
    return Link(engine, points)


@functools.cache
def _compile(hooks: Hooks, kind: Any, counter: int) -> tuple[EntryPoints, tuple[int, ...]]:
    bound: dict[str, Any] = {
        role: hook or _DEFAULTS[role] for role, hook in hooks._asdict().items()
    }
    constants = {"TIE_COUNTER": counter, "HAS_RETURNS": hooks.returns is not None}
    namespace = vars(entries) | bound | constants | {"unflatten": unflattener(kind)}
    modules = {__name__, kind.instance_class.__module__, *(h.__module__ for h in bound.values())}
    names = [(hook.__module__, hook.__qualname__) for hook in bound.values()]
    identity = repr([kind, counter, names])
    suffix = hashlib.sha256(identity.encode()).hexdigest()[:12]

    def specialise(template: Any) -> Any:
        function = FunctionType(template.__code__, namespace)
        function.__qualname__ = f"{template.__name__}_{suffix}"
        return cached(function, modules)

    points = EntryPoints(*map(specialise, _TEMPLATES))
    return points, tuple(map(address_of, points, SIGNATURES))
