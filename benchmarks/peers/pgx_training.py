"""A Gumbel AlphaZero loop for Connect 4 on pgx and mctx, set up for a CPU.

It has what costs little and helps: a replay buffer, mirroring, random openings, TD(lambda) value
targets, Muon, and a learning rate that falls with the budget. One thread plays and one learns.
"""

import sys
import threading
import time
import timeit
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pgx
from peers.pgx_search import Weights, new_weights, openings, play_move, predict, search, where

ENV = pgx.make("connect_four")
GAMES, SIMULATIONS, OPENING_MOVES = 128, 32, 8
BATCH, REPLAYS, RATE, LOOKAHEAD = 256, 4, 0.01, 0.9
LEAST_WINDOW, RECENT_SHARE = 10_000, 0.4
GRADED_AT_ONCE, TIMED_SIMULATIONS = 32, 64
FIELDS = "observations", "legal", "policies", "values"


def _muon_axes(weights: Weights) -> Any:
    """Muon takes the blocks' kernels, and Adam all else."""
    axes = optax.contrib.MuonDimensionNumbers(reduction_axis=(0, 1, 2), output_axis=3)
    blocks = jax.tree.map(lambda w: axes if w.ndim == 4 else None, weights["blocks"])
    return jax.tree.map(lambda _: None, weights) | {"blocks": blocks}


OPTIMISER = optax.contrib.muon(
    1.0, beta=0.9, adam_learning_rate=0.3, muon_weight_dimension_numbers=_muon_axes
)


@jax.jit
def learn(weights: Weights, memory: Any, batch: dict[str, jax.Array], rate: float) -> Any:
    def loss(weights: Weights) -> jax.Array:
        logits, values = predict(weights, batch["observations"])
        policy = optax.softmax_cross_entropy(
            jnp.where(batch["legal"], logits, -1e9), batch["policies"]
        )
        return jnp.mean(policy + (values - batch["values"]) ** 2)

    updates, memory = OPTIMISER.update(jax.grad(loss)(weights), memory, weights)
    return jax.tree.map(lambda weight, step: weight + rate * step, weights, updates), memory


class Buffer:
    def __init__(self) -> None:
        self.positions: list[dict[str, Any]] = []
        self._unfinished: list[list[dict[str, Any]]] = [[] for _ in range(GAMES)]

    def add(self, record: dict[str, np.ndarray]) -> None:
        for game, moves in enumerate(self._unfinished):
            moves.append({field: record[field][game] for field in FIELDS})
            if record["is_last"][game]:
                target = record["rewards"][game]
                for move in reversed(moves):
                    move["values"] = LOOKAHEAD * target + (1 - LOOKAHEAD) * move["values"]
                    target = -move["values"]
                self.positions += moves
                moves.clear()

    def sample(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        total = len(self.positions)
        oldest = max(0, total - max(LEAST_WINDOW, int(RECENT_SHARE * total)))
        rows = [self.positions[row] for row in rng.integers(oldest, total, BATCH)]
        batch = {field: np.array([row[field] for row in rows]) for field in FIELDS}
        for field, axis in ("observations", 2), ("legal", 1), ("policies", 1):
            batch[field][::2] = np.flip(batch[field][::2], axis)
        return batch


def train(minutes: float, blocks: int, width: int, seed: int) -> tuple[Weights, dict[str, int]]:
    """The weights, and how much was played and learned. Compiling is off the clock."""
    key, rng, buffer = jax.random.key(seed), np.random.default_rng(seed), Buffer()
    weights, states = new_weights(ENV, blocks, width, key), openings(ENV, GAMES, OPENING_MOVES, key)
    memory, moves, steps = OPTIMISER.init(weights), 0, 0

    def play() -> None:
        nonlocal states, moves
        moves += 1
        move_key = jax.random.fold_in(key, moves)
        states, record = play_move(ENV, weights, states, move_key, SIMULATIONS, OPENING_MOVES)
        buffer.add(jax.device_get(record))

    def play_on() -> None:
        while time.perf_counter() < deadline:
            play()

    while not buffer.positions:
        play()
    jax.block_until_ready(learn(weights, memory, buffer.sample(rng), 0.0))
    deadline = time.perf_counter() + 60 * minutes
    (player := threading.Thread(target=play_on)).start()
    while (left := deadline - time.perf_counter()) > 0:
        if steps * BATCH > REPLAYS * len(buffer.positions):
            time.sleep(0.01)  # XLA gives the idle core to self-play
            continue
        steps += 1
        rate = RATE * min(steps / 30, 1) * max(left / (60 * minutes), 0.03)
        weights, memory = jax.block_until_ready(learn(weights, memory, buffer.sample(rng), rate))
    player.join()
    return weights, {"simulations": moves * GAMES * SIMULATIONS, "steps": steps}


def kept_weights(file: Path, minutes: float, blocks: int, width: int) -> Weights:
    """Train, unless the file holds the weights already."""
    if not file.exists():
        weights, work = train(minutes, blocks, width, seed=0)
        print(f"The pgx loop has trained: {work}", file=sys.stderr)
        np.savez(file, *jax.tree.leaves(weights))
    structure = jax.tree.structure(new_weights(ENV, blocks, width, jax.random.key(0)))
    with np.load(file) as arrays:
        return jax.tree.unflatten(structure, map(jnp.asarray, arrays.values()))


def evaluate(weights: Weights, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network as pencilzero's search sees one. Few batch sizes mean little compiling."""
    count = len(observations)
    boards = observations[:, :2, ::-1].transpose(0, 2, 3, 1)  # pgx counts rows from the top
    padded = np.pad(boards, [(0, -count % 16), (0, 0), (0, 0), (0, 0)])
    logits, values = (np.array(part)[:count] for part in _predict(weights, padded))
    return logits, np.stack([values, -values], axis=1)


def choose(weights: Weights, games: Sequence[str], simulations: int) -> list[str]:
    """The move of mctx's own search, without noise, after each list of moves."""
    columns = np.array([[int(move) - 1 for move in moves.ljust(42, "0")] for moves in games])
    parts = np.resize(columns, (-(-len(games) // GRADED_AT_ONCE), GRADED_AT_ONCE, 42))
    moves = np.concatenate([_choose(weights, part, simulations) for part in parts])
    return [str(move + 1) for move in moves[: len(games)]]


def simulations_within(weights: Weights, seconds: float) -> int:
    """How many simulations mctx makes in so long for one position. It has no clock of its own."""
    key = jax.random.key(0)
    states = openings(ENV, 1, OPENING_MOVES, key)
    think = jax.jit(lambda w, s: search(ENV, w, s, key, TIMED_SIMULATIONS, noise=0).action)
    times = timeit.repeat(lambda: think(weights, states).block_until_ready(), number=1, repeat=20)
    return max(round(TIMED_SIMULATIONS * seconds / min(times)), 1)


def _search_after(weights: Weights, columns: jax.Array, simulations: int) -> jax.Array:
    def play(states: Any, actions: jax.Array) -> tuple[Any, None]:
        return where(actions >= 0, jax.vmap(ENV.step)(states, actions), states), None

    key = jax.random.key(0)
    states, _ = jax.lax.scan(play, openings(ENV, len(columns), 0, key), columns.T)
    return search(ENV, weights, states, key, simulations, noise=0).action


_predict = jax.jit(predict)
_choose = jax.jit(_search_after, static_argnames="simulations")
