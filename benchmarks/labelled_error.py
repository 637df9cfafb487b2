"""How often an agent's move is not among the good ones of positions that a solver has labelled.

    python benchmarks/labelled_error.py FILE AGENT [AGENT ...]

Each line of FILE is JSON: the `moves` so far, and the `good` moves. An agent is a run or a
checkpoint, such as `runs/hex7@30ms`, and names its own game.
"""

import json
import sys
from pathlib import Path

import pencilzero as pz
from pencilzero.reports.intervals import share


def main(file: str, *agents: str) -> None:
    labels = [json.loads(line) for line in Path(file).read_text().splitlines()]
    for description in agents:
        agent = pz.agent(description)
        moves = agent.choose_many([agent.game.initial().play_all(each["moves"]) for each in labels])
        errors = sum(move not in each["good"] for move, each in zip(moves, labels, strict=True))
        rate = share(errors, len(labels))
        print(f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})  {description}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:] if sys.argv[2:] else sys.exit(__doc__))
