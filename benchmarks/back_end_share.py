"""Self-play's evaluations a second, as a share of what the bare back end does on full batches.

    python benchmarks/back_end_share.py FOLDER

The network has 4 blocks of 32, in int8, and is kept in FOLDER. The cache is off. The two sides
take turns on one core, and the bare one gets its best batch size.
"""

import sys
import time
from pathlib import Path
from statistics import median

from playing import GAMES, Player, Trained

TURNS, SECONDS = 15, 0.3
BATCH_SIZES = 16, 32, 64, 128, 256


def bare_rate(trained: Trained, size: int) -> float:
    began, made = time.perf_counter(), 0
    while (took := time.perf_counter() - began) < SECONDS:
        trained.int8(trained.observations[:size])
        made += size
    return made / took


def compare(trained: Trained) -> None:
    player = Player(trained.game, trained.int8, search={"cache": False})
    player.play(8)  # until its games are at all stages
    size = max(BATCH_SIZES, key=lambda size: median(bare_rate(trained, size) for _ in range(3)))
    bare, shares = [], []
    for _ in range(TURNS):
        batch = player.play(SECONDS)
        bare.append(bare_rate(trained, size))
        shares.append(batch.evaluations / batch.seconds / bare[-1])
    print(
        f"{trained.game}: {median(shares):.0%} of the bare {median(bare):,.0f} a second "
        f"(in batches of {size}; self-play's are of {player.settings.selfplay.games})"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))
    for name in GAMES:
        compare(Trained(folder, name))
