"""What a few minutes of training give in four unlike games, beside an untrained network.

    python benchmarks/short_runs.py FOLDER [GAME ...] [--minutes 3]

Runs are kept in FOLDER, so the same command again only measures.
"""

import argparse
import itertools
from functools import reduce
from operator import xor
from pathlib import Path

from playing import train_quietly

import pencilzero as pz
from pencilzero.arena.matches import play_match
from pencilzero.arena.records import points, sets_of
from pencilzero.reports.intervals import share


def against_minimax(network: str, game: pz.Game) -> str:
    agents = {"network": pz.agent(f"{network}@200", game), "other": pz.agent("minimax:2", game)}
    records = play_match(game, agents, openings=100)
    pairs = [sum(points(record, "network") for record in pair) for pair in sets_of(records)]
    won, lost = sum(pair > 1 for pair in pairs), sum(pair < 1 for pair in pairs)
    score = sum(pairs) / len(records)
    return f"scores {score:.1%} against minimax:2 ({len(pairs)} pairs: {won} won, {lost} lost)"


def against_two_random(network: str, game: pz.Game) -> str:
    agents = {"network": pz.agent(f"{network}@200", game), "other": pz.agent("random", game)}
    alone = [r for r in play_match(game, agents, openings=60) if r["seats"].count("network") == 1]
    rate = share(sum(points(record, "network") == 1 for record in alone), len(alone))
    interval = f"{rate.low:.0%} to {rate.high:.0%}"
    return f"wins {rate.value:.1%} ({interval}) of {len(alone)} games against two random seats"


def winning_moves(network: str, game: pz.Game) -> str:
    sizes = game.options["heaps"]
    positions = itertools.product(*(range(size + 1) for size in sizes))
    won = [heaps for heaps in positions if reduce(xor, heaps)]
    takes = (
        [f"{i + 1}:{n - left}" for i, (n, left) in enumerate(zip(sizes, h)) if n > left]
        for h in won
    )
    states = [game.initial().play_all(moves) for moves in takes]
    moves = pz.agent(f"{network}@0", game).choose_many(states)
    right = sum(pz.solve(s.play(move))[s.to_move] == 1 for s, move in zip(states, moves))
    return (
        f"alone, picks a winning move in {right / len(won):.1%} of all {len(won):,} won positions"
    )


TRIALS = {
    "hex": ({"size": 7}, against_minimax),
    "dots_and_boxes": ({"rows": 3, "cols": 3}, against_minimax),
    "triskelion": ({}, against_two_random),
    "nim": ({}, winning_moves),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=list(TRIALS))
    parser.add_argument("--minutes", type=float, default=3)
    arguments = parser.parse_args()
    for name in arguments.games:
        options, measure = TRIALS[name]
        game = pz.make(name, **options)
        run = train_quietly(game, arguments.folder / name, budget={"minutes": arguments.minutes})
        print(f"{game}\n  trained:   {measure(str(run), game)}")
        print(f"  untrained: {measure('untrained', game)}", flush=True)


if __name__ == "__main__":
    main()
