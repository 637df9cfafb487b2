"""The public parts on one core: `pz.vector_env` beside pgx, and `pz.search` beside self-play.

    pip install ".[bench]"
    python benchmarks/own_loop.py FOLDER

A step picks random legal moves, plays them, restarts finished games, and makes observations and
masks. Each side gets its best number of games. The two searches use the same network, number of
games and simulations; both begin each game at the start, and renew their weights as often.
Networks are kept in FOLDER.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil
from playing import GAMES, VERSION_SECONDS, Player, Trained

import pencilzero as pz

GAMES_AT_ONCE = 256, 1024, 4096
TURNS = 5

Work = Callable[[], int]


def rates(works: list[Work], seconds: float) -> list[float]:
    """They take turns, so that a busy moment does not fall on one alone."""

    def rate(work: Work) -> float:
        began, done = time.perf_counter(), 0
        while (spent := time.perf_counter() - began) < seconds:
            done += work()
        return done / spent

    turns = [[rate(work) for work in works] for _ in range(1 + TURNS)]
    return [median(own) for own in zip(*turns[1:])]


def our_steps(game: pz.Game, games: int) -> Work:
    envs, rng = pz.vector_env(game, games), np.random.default_rng(0)

    def step() -> int:
        legal = envs.observe().legal
        envs.step((legal + rng.random(legal.shape, np.float32)).argmax(axis=1))
        return games

    return step


def pgx_steps(name: str, games: int) -> Work:
    import jax
    import pgx
    from peers.pgx_search import NAMES, where

    env, key = pgx.make(NAMES[name]), jax.random.key(0)
    states = starts = jax.vmap(env.init)(jax.random.split(key, games))

    @jax.jit
    def advance(states: Any, key: Any) -> tuple[Any, Any]:
        key, own = jax.random.split(key)
        legal = states.legal_action_mask
        actions = (legal + jax.random.uniform(own, legal.shape)).argmax(axis=1)
        after = jax.vmap(env.step)(states, actions)
        return where(after.terminated, starts, after), key

    def step() -> int:
        nonlocal states, key
        states, key = jax.block_until_ready(advance(states, key))
        return games

    return step


def searches(game: pz.Game, built_in: Player, network: Any) -> Work:
    from pencilzero.agents.batched import _kept  # It counts the simulations that proofs left.

    settings = built_in.settings
    envs = pz.vector_env(game, settings.selfplay.games)
    seconds = 0.0

    def move() -> int:
        nonlocal seconds
        began, version = time.perf_counter(), seconds // VERSION_SECONDS[settings.model.family]
        found = pz.search(envs, network, settings.search.simulations, weights_version=version)
        envs.observe()
        envs.step(found.actions)
        search = _kept[envs].search
        done, search.simulations = search.simulations, 0
        seconds += time.perf_counter() - began
        return done

    return move


def compare(trained: Trained) -> None:
    game = trained.game
    works = [our_steps(game, games) for games in GAMES_AT_ONCE]
    found = rates(works + [pgx_steps(game.name, games) for games in GAMES_AT_ONCE], 0.3)
    ours, theirs = max(found[: len(works)]), max(found[len(works) :])
    print(f"{game}: {ours:,.0f} steps a second, {ours / theirs:.2f} times pgx's {theirs:,.0f}")
    envs = pz.vector_env(game, GAMES_AT_ONCE[0])
    for _ in range(game.longest // 3):
        envs.step(pz.search(envs, trained.tables, 1).actions)
    [observing] = rates([lambda: len(envs.observe().legal)], 0.3)
    print(f"  observations alone: {observing:,.0f} a second, of {len(game.encoding.planes)} planes")
    for family, network, given in (
        ("tables", trained.tables, pz.load_module(trained.run({"family": "tables"}))),
        ("residual", trained.int8, trained.int8),
    ):
        built_in = Player(game, network, **{"selfplay.opening_moves": 0, "selfplay.restarts": 0})
        works = [searches(game, built_in, given), lambda own=built_in: own.play(0.1).simulations]
        ours, theirs = rates(works, 1.5)
        print(f"  {family}: {ours:,.0f} simulations a second, {ours / theirs:.0%} of self-play's")


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
    process = psutil.Process()
    process.cpu_affinity(process.cpu_affinity()[:1])
    for name in GAMES:
        compare(Trained(folder, name))
