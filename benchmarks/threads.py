"""What an agent on the clock gains from more threads, in speed and in strength.

    python benchmarks/threads.py runs/threads
    python benchmarks/threads.py runs/threads --threads 8 --against 2 --pairs 40

The zoo's agent plays itself from balanced openings, each once from either seat. Results are kept
in the folder, so a benchmark that was stopped goes on, and more pairs can be added later. Nothing
else should run on the machine meanwhile. If something does, Linux may leave two threads on one core
for much of a move, however high their priority; `--pin` prevents that.
"""

import math
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from common.reporting import Results, Row, new_parser, print_table

import pencilzero as pz
from pencilzero.arena.balanced import BalancedBook
from pencilzero.arena.openings import Book
from pencilzero.reports.intervals import mean

GAMES = {"hex": {"size": 11}, "gomoku": {"size": 15}}


def openings_of(game: pz.Game, count: int, results: Results) -> list[pz.State]:
    book = BalancedBook(Book(shared=True), game, [], [])
    found = results.once(
        f"{count} openings of {game.name}",
        lambda: [list(book.opening(game, (), number).moves) for number in range(count)],
    )
    return [game.initial().play_all(moves) for moves in found]


def new_agent(game: pz.Game, milliseconds: int, threads: int, cores: Sequence[int]) -> pz.Agent:
    """Make the zoo's agent. Given `cores`, its threads are pinned to them in turn."""
    before = set(threading.enumerate())
    agent = pz.agent(f"zoo@{milliseconds}ms", game, cores=threads)
    helpers = set(threading.enumerate()) - before
    for index, thread in enumerate([threading.current_thread(), *helpers] if cores else []):
        os.sched_setaffinity(thread.native_id, [cores[index % len(cores)]])
    return agent


def speeds(agents: Sequence[pz.Agent], states: Sequence[pz.State], seconds: float) -> list[float]:
    """Return each agent's simulations a second. They take turns, and so meet the same machine."""
    simulations, spent = [0] * len(agents), [0.0] * len(agents)
    for state in states:
        for index, agent in enumerate(agents):
            found = agent.think(state, seconds).result()
            simulations[index] += found.simulations
            spent[index] += found.seconds
    return [count / each for count, each in zip(simulations, spent)]


def play_pair(agents: Sequence[pz.Agent], opening: pz.State) -> dict[str, list[float]]:
    """Return the first agent's score in both games, and each agent's moves and time."""
    scores, moves, seconds = [], [0.0, 0.0], [0.0, 0.0]
    for seat in range(2):
        state = opening
        while not state.is_over:
            index, began = int(state.to_move != seat), time.perf_counter()
            state = state.play(agents[index].choose(state))
            seconds[index] += time.perf_counter() - began
            moves[index] += 1
        scores.append((1 + state.returns[seat]) / 2)
    return {"scores": scores, "moves": moves, "seconds": seconds}


def elo(score: float) -> str:
    if not 0 < score < 1:
        return "+inf" if score >= 1 else "-inf"
    return f"{400 * math.log10(score / (1 - score)):+.0f}"


def strength(pairs: Sequence[dict[str, list[float]]]) -> Row:
    """Sum up pairs of games. The interval treats a pair as one sample."""
    score = mean([sum(pair["scores"]) / 2 for pair in pairs])
    times = (
        sum(pair["seconds"][index] for pair in pairs) / sum(pair["moves"][index] for pair in pairs)
        for index in range(2)
    )
    return {
        "Games": str(2 * len(pairs)),
        "Score": f"{score.value:.1%}",
        "Elo (95%)": f"{elo(score.value)} ({elo(score.low)} to {elo(score.high)})",
        "ms a move": " and ".join(f"{1000 * each:.1f}" for each in times),
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path, help="where the results are kept")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--against", type=int, default=1, help="the opponent's threads")
    parser.add_argument("--pairs", type=int, default=100, help="of games, in each game")
    parser.add_argument("--openings", type=int, default=100, help="taken in turn")
    parser.add_argument("--milliseconds", type=int, default=50, help="for a move")
    parser.add_argument("--pin", action="store_true", help="keep each thread on one core (Linux)")
    given = parser.parse_args(arguments)
    cores = sorted(os.sched_getaffinity(0)) if given.pin else []
    results = Results(given.folder / "threads.json", {"milliseconds": given.milliseconds})
    threads, rows, played = (given.threads, given.against), [], []
    for name in given.games:
        game = pz.make(name, **GAMES[name])
        openings = openings_of(game, given.openings, results)
        agents = [new_agent(game, given.milliseconds, each, cores) for each in threads]
        title, seconds = f"{name}, {threads[0]} against {threads[1]}", given.milliseconds / 1000
        pairs = [
            results.once(f"{title}, pair {n}", play_pair, agents, openings[n % len(openings)])
            for n in range(given.pairs)
        ]
        row = {"Game": name} | strength(pairs)
        for factor, states in (
            (1, openings[:50]),
            (10, openings[-10:]),
        ):
            span = f"{factor * given.milliseconds} ms"
            ours, theirs = results.once(
                f"{title}, {span}", speeds, agents, states, factor * seconds
            )
            row[f"Simulations/s in {span}"] = f"{ours:,.0f} / {theirs:,.0f} = {ours / theirs:.2f}"
        rows.append(row)
        played += pairs
    if cores:
        os.sched_setaffinity(0, cores)
    print(f"{threads[0]} threads against {threads[1]}:\n")
    print_table([*rows, dict.fromkeys(rows[0], "") | {"Game": "all"} | strength(played)])


if __name__ == "__main__":
    main()
