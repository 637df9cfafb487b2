"""The one type, `Engine`, and the four functions through which kernels play any game."""

import functools
import hashlib
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types

from pencilzero.base.compiler import cached, lean
from pencilzero.envs.core import entries
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.entries import NO_ACTION, NO_COUNTER
from pencilzero.envs.core.layout import Ints, Mask, Planes, Table
from pencilzero.envs.core.linking import address_of, caller, flatten, unflattener
from pencilzero.envs.core.rules import Hooks, Rules

_STATE, _WORDS = types.int16[::1], types.int64[::1]
_STEP = types.int64(_STATE, _WORDS, types.int64, types.int64, types.int32[::1])
_OBSERVE = types.none(_STATE, _WORDS, types.float32[:, ::1])
_ESTIMATE = types.float64(_STATE, _WORDS, types.int64)
_call_step, _call_observe, _call_estimate = caller(_STEP), caller(_OBSERVE), caller(_ESTIMATE)


class Engine(NamedTuple):
    """A game's compiled rules, as a kernel takes them. It is valid only in this process."""

    seats: int
    action_count: int
    longest: int
    stuck: int
    step_address: int
    observe_address: int
    estimate_address: int
    words: Table


class EntryPoints(NamedTuple):
    """The functions whose addresses an `Engine` holds, for calls from Python."""

    step: Any
    observe: Any
    estimate: Any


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
def observe(engine: Engine, state: Ints, planes: Planes) -> None:
    """Write a state's observation into `planes`, whose shape is [planes, places]."""
    _call_observe(engine.observe_address, (state, engine.words, planes))


@lean
def estimate(engine: Engine, state: Ints, seat: int) -> float:
    """Return the game's heuristic for `seat`, or zero if it has none."""
    return _call_estimate(engine.estimate_address, (state, engine.words, seat))


class _Words(np.ndarray):
    """Owns the arrays that its words point into, so an engine can outlive its game."""

    arrays: list[np.ndarray]


def words_of(rules: Rules, place: Callable[[np.ndarray], int]) -> tuple[Any, list[int]]:
    """Return the Numba type of a game's tables, and the words that its entry points take."""
    kind, numbers = flatten(rules.tables(), place)
    return kind, [*numbers, rules.seats, int(rules.longest())]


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
    engine = Engine(*facts, *addresses, np.frombuffer(memoryview(words), np.int64))  # type: ignore[arg-type]
    return Link(engine, points)


@functools.cache
def _compile(hooks: Hooks, kind: Any, counter: int) -> tuple[EntryPoints, tuple[int, int, int]]:
    bound: dict[str, Any] = hooks._asdict() | {"heuristic": hooks.heuristic or entries.no_heuristic}
    namespace = vars(entries) | bound | {"unflatten": unflattener(kind), "TIE_COUNTER": counter}
    modules = {__name__, kind.instance_class.__module__, *(h.__module__ for h in bound.values())}
    names = [(hook.__module__, hook.__qualname__) for hook in bound.values()]
    identity = repr([kind, counter, names])
    suffix = hashlib.sha256(identity.encode()).hexdigest()[:12]

    def specialise(template: Any) -> Any:
        function = FunctionType(template.__code__, namespace)
        function.__qualname__ = f"{template.__name__}_{suffix}"
        return cached(function, modules)

    points = EntryPoints(*map(specialise, (entries.step, entries.observe, entries.estimate)))
    return points, (
        address_of(points.step, _STEP),
        address_of(points.observe, _OBSERVE),
        address_of(points.estimate, _ESTIMATE),
    )
