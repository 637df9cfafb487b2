"""Self-play's simulations a second on all cores, beside pgx with mctx and OpenSpiel.

    python benchmarks/throughput.py FOLDER

All sides search as many simulations a move as our default run does. The peers get a process for
each core, and pgx gets the best of several batch sizes. Results are kept in FOLDER, so the same
command goes on where it stopped. It needs Linux, to tie each process to a core.
"""

import functools
import multiprocessing
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common.reporting import Results, is_wanted, new_parser, print_table
from common.self_play import RESIDUAL, Player, evaluator_of, residual_learner, zoo_learner

import pencilzero as pz
from pencilzero.base.machine import usable_cores

TITLES = {"connect4": "Connect 4", "hex": "Hex 11x11"}
PGX = "pgx with mctx"
SIMULATIONS = 16
BATCH_SIZES = 16, 64, 256

Play = Callable[[float], int]
"""Plays on for some seconds, and returns how many simulations it made."""


def rate(play: Play, seconds: float) -> float:
    began = time.perf_counter()
    return play(seconds) / (time.perf_counter() - began)


def our_rate(make_learner: Callable[[pz.Game], Any], name: str, seconds: float) -> float:
    plan, learner = make_learner(pz.make(name))
    if plan.selfplay.simulations != SIMULATIONS:
        raise SystemExit(f"The default is now {plan.selfplay.simulations}: set SIMULATIONS to it.")
    evaluator = evaluator_of(plan, learner)

    def after_warming_up(player: Player) -> float:
        player.play(seconds)  # After this, its games are at all stages.
        return rate(lambda seconds: player.play(seconds).simulations, seconds)

    players = [Player(plan, evaluator, seed) for seed in range(usable_cores())]
    with ThreadPoolExecutor(len(players)) as pool:
        return sum(pool.map(after_warming_up, players))


def pgx_player(name: str, seconds: float) -> Play:
    from peers.pgx_search import player

    shape = RESIDUAL["blocks"], RESIDUAL["width"]
    players = [player(name, *shape, SIMULATIONS, games) for games in BATCH_SIZES]
    for play in players:
        play(0)  # Compiling is off the clock.
    return max(players, key=lambda play: rate(play, seconds / 4))


def open_spiel_player(name: str, seconds: float) -> Play:
    from peers.open_spiel_search import player

    play = player(name, RESIDUAL["blocks"], RESIDUAL["width"], SIMULATIONS)
    play(seconds / 4)
    return play


def peer_rate(make_player: Callable[[str, float], Play], name: str, seconds: float) -> float:
    cores = sorted(os.sched_getaffinity(0))[: usable_cores()]
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(len(cores), spawn) as pool:
        start = manager.Barrier(len(cores))
        measure = functools.partial(_on_one_core, start, make_player, name, seconds)
        return sum(pool.map(measure, cores))


def _on_one_core(start: Any, make_player: Any, name: str, seconds: float, core: int) -> float:
    os.sched_setaffinity(0, [core])  # JAX counts the cores when it is imported, after this.
    try:
        play = make_player(name, seconds)
    finally:
        start.wait()  # The others must not wait for ever if this one fails.
    return rate(play, seconds)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__, optional=["pgx", "openspiel"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--games", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--seconds", type=float, default=6, help="of each measurement")
    given = parser.parse_args(arguments)

    residual = functools.partial(residual_learner, search={"simulations": SIMULATIONS})
    sides = {
        "pencilzero": (our_rate, zoo_learner),
        "pencilzero, `model=residual`": (our_rate, residual),
    }
    if is_wanted("pgx", given.without):
        sides[PGX] = peer_rate, pgx_player
    if is_wanted("openspiel", given.without):
        sides["OpenSpiel"] = peer_rate, open_spiel_player

    results = Results(given.folder / "throughput.json", {"seconds": given.seconds})
    rows = {side: {"Self-play": side} for side in sides}
    for name in given.games:
        rates = {
            side: results.once(f"{name}, {side}", measure, make, name, given.seconds)
            for side, (measure, make) in sides.items()
        }
        for side, speed in rates.items():
            ratio = f" ({speed / rates[PGX]:.1f} times pgx)" if PGX in rates and side != PGX else ""
            rows[side][TITLES[name]] = f"{round(speed, -1):,.0f}{ratio}"
    print_table(list(rows.values()))


if __name__ == "__main__":
    main()
