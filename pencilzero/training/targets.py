"""What a network learns from: its targets, as self-play records them and as a learner gets them.

A target is a column of `Positions`, which `record` writes and the buffer keeps, and one of
`Examples`, which `_encode` fills under a symmetry.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, list_legal, observe
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import MOVER, Ints, copy_state
from pencilzero.envs.core.symmetry import SymmetryTables, transform
from pencilzero.mcts.results import SearchResults

POLICY_UNIT = 65_535
"""Policies are kept as 16-bit fractions of this."""


class Positions(NamedTuple):
    """Positions with their targets. They hold states, which are far smaller than observations."""

    states: Ints  # [rows, state size]
    policies: NDArray[np.uint16]  # [rows, actions]
    values: NDArray[np.float32]  # [rows, seats], by seat
    finals: Ints  # [rows, state size]: each game's end; or [rows, 0], where nothing needs it

    @staticmethod
    def blank(game: Game, rows: int, with_final: bool = False) -> "Positions":
        return Positions(
            np.zeros((rows, game.state_size), np.int16),
            np.zeros((rows, len(game.actions)), np.uint16),
            np.zeros((rows, game.seats), np.float32),
            np.zeros((rows, game.state_size if with_final else 0), np.int16),
        )

    @staticmethod
    def stored(arrays: Mapping[str, Any]) -> "Positions":
        """Read a saved buffer. One of format version 1 has no `finals`."""
        return Positions(**{"finals": arrays["states"][:, :0], **arrays})

    @staticmethod
    def joined(parts: Iterable["Positions"]) -> "Positions":
        return Positions._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: NDArray[np.int64]) -> "Positions":
        """Copy these rows."""
        return Positions._make(column.take(rows, axis=0) for column in self)

    def put(self, rows: Any, new: "Positions") -> None:
        for name, part in zip(self._fields, new, strict=True):
            getattr(self, name)[rows] = part


class Examples(NamedTuple):
    """Positions as a network learns them."""

    observations: NDArray[np.float32]  # [rows, *observation shape]
    legal: NDArray[np.bool_]  # [rows, actions]
    policies: NDArray[np.float32]  # [rows, actions]
    values: NDArray[np.float32]  # [rows, seats], counted from the mover
    to_move: Ints  # [rows]
    final_states: Ints  # as `Positions.finals`


def bytes_per_position(game: Game, with_final: bool = False) -> int:
    return sum(column.nbytes for column in Positions.blank(game, 1, with_final=with_final))


def examples_of(game: Game, positions: Positions, symmetries: NDArray[np.int64]) -> Examples:
    """Encode each position under one of the game's symmetries, of which 0 is the identity."""
    rows, encoding = len(symmetries), game.encoding
    examples = Examples(
        np.empty((rows, len(encoding.planes), encoding.place_count), np.float32),
        np.zeros((rows, len(game.actions)), np.bool_),
        np.zeros((rows, len(game.actions)), np.float32),
        np.empty((rows, game.seats), np.float32),
        positions.states[:, MOVER].copy(),
        np.empty_like(positions.finals),
    )
    _encode(game.engine, game.symmetries, positions, symmetries, examples)
    return examples._replace(observations=examples.observations.reshape(rows, *encoding.shape))


def random_examples(game: Game, count: int, rng: np.random.Generator) -> Examples:
    """Draw positions from random games, without targets, to try a new network on."""
    states: list[State] = []
    finals: list[Ints] = []
    while len(states) < 4 * count:
        state = game.generate(rng, rng.random()).after_chance(rng)
        while not state.is_over:
            states.append(state)
            state = State(game, state.array, rng.choice(state.legal_actions)).after_chance(rng)
        finals += [state.array] * (len(states) - len(finals))
    positions = Positions.blank(game, count, with_final=True)
    positions.states[:] = [state.array for state in states[: 4 * count : 4]]
    positions.finals[:] = finals[: 4 * count : 4]
    return examples_of(game, positions, np.zeros(count, np.int64))


@lean
def record(results: SearchResults, row: int, positions: Positions, at: int) -> None:
    """Write one search's results as a position's targets."""
    copy_state(results.states[row], positions.states[at])
    for action, share in enumerate(results.policies[row]):
        positions.policies[at, action] = share * POLICY_UNIT + 0.5
    for seat, value in enumerate(results.values[row]):
        positions.values[at, seat] = value


@kernel
def to_td_targets(
    values: NDArray[np.float32],
    is_proved: NDArray[np.bool_],
    luck: NDArray[np.float32],
    returns: NDArray[np.float64],
    td_lambda: float,
) -> None:
    """Turn a game's [moves, seats] search values into TD(lambda) targets, from its end back.

    A target is `td_lambda` of the next one, and the rest is the search's value. A proved value is
    taken as it is, so that a later blunder does not spoil it. The `luck` of each move and the
    rolls after it is taken off what follows them, which removes much of the dice's noise.
    """
    moves, seats = values.shape
    for seat in range(seats):
        target = returns[seat]
        for move in range(moves - 1, -1, -1):
            trust = 0.0 if is_proved[move] else td_lambda
            target = trust * (target - luck[move, seat]) + (1 - trust) * values[move, seat]
            values[move, seat] = min(max(target, -1.0), 1.0)


@kernel
def _encode(
    engine: Engine,
    tables: SymmetryTables,
    positions: Positions,
    symmetries: NDArray[np.int64],
    examples: Examples,
) -> None:
    state = np.empty(positions.states.shape[1], np.int16)
    legal = np.empty(engine.action_count, np.int32)
    for row, symmetry in enumerate(symmetries):
        transform(tables, symmetry, positions.states[row], state)
        if positions.finals.shape[1]:
            transform(tables, symmetry, positions.finals[row], examples.final_states[row])
        observe(engine, state, examples.observations[row])
        for offset in range(list_legal(engine, state, legal)):
            examples.legal[row, legal[offset]] = True
        for action, image in enumerate(tables.actions[symmetry]):
            examples.policies[row, image] = positions.policies[row, action] / POLICY_UNIT
        for turn in range(engine.seats):
            examples.values[row, turn] = positions.values[row, (state[MOVER] + turn) % engine.seats]
