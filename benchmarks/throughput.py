"""Self-play simulations a second on all cores, beside pgx with mctx and OpenSpiel.

    pip install ".[bench]"
    python benchmarks/throughput.py FOLDER

The games are Connect 4 and Hex 11x11. As shipped, we use a table network; all other sides use
4 residual blocks of 32. The peers search as many simulations a move as we do. Our networks are
kept in FOLDER. The peers get a process for each core, and pgx gets its best batch size.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

SECONDS = 8
BATCH_SIZES = 16, 64, 256
CORES = psutil.Process().cpu_affinity()

Play = Callable[[float], int]


def rate(play: Play, seconds: float) -> float:
    began = time.perf_counter()
    return play(seconds) / (time.perf_counter() - began)


def pgx_player(*arguments: Any) -> tuple[Play, str]:
    from peers.pgx_search import player

    players = {size: player(*arguments, size) for size in BATCH_SIZES}
    for play in players.values():
        play(0)  # compiles
    best = max(players, key=lambda size: rate(players[size], 1.5))
    return players[best], f"{best} games at once"


def open_spiel_player(*arguments: Any) -> tuple[Play, str]:
    from peers.open_spiel_search import player

    return player(*arguments), "1 game at once"


def on_one_core(core: int, start: Any, make: Any, arguments: tuple) -> tuple[float, str]:
    psutil.Process().cpu_affinity([core])  # before JAX counts the cores
    play, note = make(*arguments)
    start.wait()
    return rate(play, SECONDS), note


def peer(make: Any, *arguments: Any) -> tuple[float, str]:
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(len(CORES), spawn) as pool:
        start = manager.Barrier(len(CORES))
        jobs = [pool.submit(on_one_core, core, start, make, arguments) for core in CORES]
        rates, notes = zip(*(job.result() for job in jobs))
    return sum(rates), notes[0]


def ours(players: list[Any]) -> tuple[float, str]:
    def after_warming_up(player: Any) -> float:
        player.play(SECONDS)  # until its games are at all stages
        return rate(lambda seconds: player.play(seconds).simulations, SECONDS)

    with ThreadPoolExecutor(len(players)) as pool:
        total = sum(pool.map(after_warming_up, players))
    return total, f"{players[0].settings.selfplay.games} games at once"


def compare(folder: Path, name: str) -> None:
    from playing import RESIDUAL, Player, Trained  # not in the peers' processes

    trained = Trained(folder, name)
    game = trained.game
    shipped = [Player(game, trained.tables, core) for core in CORES]
    residual = [Player(game, trained.int8, core) for core in CORES]
    simulations = shipped[0].settings.search.simulations
    print(f"{game}, {simulations} simulations, {len(CORES)} core(s)")
    arguments = name, RESIDUAL["blocks"], RESIDUAL["width"], simulations
    rates = {
        "pencilzero, as shipped": ours(shipped),
        "pencilzero, model=residual": ours(residual),
        "pgx with mctx": peer(pgx_player, *arguments),
        "OpenSpiel": peer(open_spiel_player, *arguments),
    }
    for side, (speed, note) in rates.items():
        ratio = speed / rates["pgx with mctx"][0]
        print(f"  {side:<30}{speed:9,.0f} a second {ratio:6.2f} times pgx  ({note})", flush=True)


if __name__ == "__main__":
    given = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
    for game_name in "connect4", "hex":
        compare(given, game_name)
