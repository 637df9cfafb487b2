"""Run a module in wasmtime, to compare it with the Python game and agent before it is written."""

from typing import Any

import numpy as np
import wasmtime

from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.export.c_math import implementation
from pencilzero.export.entries import LUCK_RANGE, UNFINISHED
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference.runtime import FLOAT32_TOLERANCE

_POSITIONS, _SEARCHES, _SIMULATIONS = 256, 8, 32
_PLANE_TOLERANCE = 1e-5


class Instance:
    """A module that is loaded in wasmtime."""

    def __init__(self, wasm: bytes) -> None:
        self._store = wasmtime.Store()
        module = wasmtime.Module(self._store.engine, wasm)
        wanted: Any = module.imports
        imports = [wasmtime.Func(self._store, it.type, implementation(it.name)) for it in wanted]
        self._exports: Any = wasmtime.Instance(self._store, module, imports).exports(self._store)

    def call(self, name: str, *arguments: int) -> int:
        try:
            return self._exports[name](self._store, *arguments)
        except wasmtime.Trap:
            raise _mismatch(f"its `{name}` fails") from None

    def read(self, name: str, dtype: type, count: int) -> np.ndarray:
        first = self._exports[name].value(self._store)
        stop = first + count * np.dtype(dtype).itemsize
        return np.frombuffer(self._exports["memory"].read(self._store, first, stop), dtype)

    def set_up(self, state: State) -> None:
        first = self._exports["state"].value(self._store)
        self._exports["memory"].write(self._store, state.array.tobytes(), first)


def check(wasm: bytes, start: State, evaluate: NetworkEvaluator | None = None) -> str:
    """Return a sentence on what was compared, or raise UserError if the module differs."""
    game, instance = start.game, Instance(wasm)
    states = _compare_rules(instance, start)
    report = f"Checked against pencilzero on {len(states)} positions: the same moves and planes"
    states = [state for state in states if state.to_move != CHANCE]  # No network is asked there.
    if evaluate is None or not states:
        return f"{report}."
    expected = np.hstack(evaluate(np.stack([state.observation() for state in states])))
    gap = np.abs([_outputs(instance, state) for state in states] - expected).max()
    if not gap <= FLOAT32_TOLERANCE:
        raise _mismatch(f"the network's outputs differ by {gap:.1g}")
    open_ones = [state for state in states if len(state.legal_actions) > 1]
    searched = open_ones[:: max(len(open_ones) // _SEARCHES, 1)][:_SEARCHES]
    chosen = NetworkAgent(game, evaluate, _SIMULATIONS).choose_many(searched)
    same = sum(_choice(instance, state) == move for state, move in zip(searched, chosen))
    if same < len(searched) / 2:  # Rounding may part two moves that are equally good.
        raise _mismatch(f"only {same} of {len(searched)} searches choose the same move")
    return f"{report}, outputs within {gap:.1g}, and the same choice in {same} of {len(searched)}."


def random_game(
    start: State, rng: np.random.Generator, counts: np.ndarray | None = None
) -> tuple[list[State], list[int]]:
    """Play random moves to the end. Return every position from `start` on, and the actions.

    Given how often each action has been played before, it favours the rare ones, such as a swap.
    It takes no heed of the odds of dice, so that it meets rare outcomes too.
    """
    states, actions = [start], []
    while not (state := states[-1]).is_over:
        legal = state.legal_actions
        scores = rng.exponential(1.0 if counts is None else counts[legal] ** 4, len(legal))
        actions.append(int(legal[scores.argmin()]))
        states.append(State(state.game, state.array, actions[-1]))
    return states, actions


def _compare_rules(instance: Instance, start: State) -> list[State]:
    """Play random games in the module too, and return the unfinished positions that were met."""
    rng, compared = np.random.default_rng(0), list[State]()
    while len(compared) < _POSITIONS and not start.is_over:
        (*states, last), actions = random_game(start, rng)
        count = instance.call("start")
        for state, action in zip(states, actions):
            planes = instance.read("planes", np.float32, instance.call("observe"))
            if not np.allclose(planes, state.observation().ravel(), atol=_PLANE_TOLERANCE):
                raise _mismatch("its planes differ")
            if not np.array_equal(instance.read("legal", np.int32, count), state.legal_actions):
                raise _mismatch("its legal moves differ")
            if state.to_move == CHANCE:
                _compare_dice(instance, state, int(rng.integers(LUCK_RANGE)))
            count = instance.call("play", action)
        returns = instance.read("returns", float, start.game.seats)
        if count or not np.allclose(returns, last.returns):
            raise _mismatch("a game ends differently")
        compared += states
    return compared


def _compare_dice(instance: Instance, state: State, luck: int) -> None:
    odds = list(state.chances().values())
    if not np.allclose(instance.read("odds", float, len(odds)), odds):
        raise _mismatch("the odds of its dice differ")
    if instance.call("roll", luck) != state.action_of(state.roll(luck / LUCK_RANGE)):
        raise _mismatch("its dice fall differently")


def _outputs(instance: Instance, state: State) -> np.ndarray:
    instance.set_up(state)
    instance.call("evaluate")
    sizes = {"logits": len(state.game.actions), "values": state.game.seats}
    return np.hstack([instance.read(name, np.float32, size) for name, size in sizes.items()])


def _choice(instance: Instance, state: State) -> str:
    instance.set_up(state)
    instance.call("begin", _SIMULATIONS)
    while instance.call("think", _SIMULATIONS) == UNFINISHED:
        pass
    return state.game.actions[instance.call("choice")]


def _mismatch(how: str) -> UserError:
    return UserError(f"the export does not match pencilzero ({how}), so it was not written")
