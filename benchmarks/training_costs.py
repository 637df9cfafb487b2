"""What training costs beside the network: self-play's overhead, the wait to begin, and memory.

python benchmarks/training_costs.py [GAME]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from pencilzero.training.bookkeeping.metrics import read_metrics


def train(game: str, folder: Path, *settings: str) -> float:
    """Run the command as a user would. Returns the seconds until self-play began."""
    command = [
        sys.executable,
        "-u",
        "-m",
        "pencilzero",
        "train",
        f"env={game}",
        f"run_dir={folder}",
    ]
    began = time.monotonic()
    with subprocess.Popen([*command, *settings], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        waits = [time.monotonic() - began for line in process.stdout if "Self-play begins" in line]
    if process.returncode:
        raise SystemExit("training failed")
    return waits[0]


def main(game: str = "connect4") -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        settings = "model.blocks=4", "model.width=32", "search.cache=false"
        train(game, run, *settings, "budget.minutes=0.5")
        rows = [row for row in read_metrics(run) if "network_share" in row]
        share = median(row["network_share"] for row in rows)
        print(f"The network takes {share:.0%} of a worker's time, in {rows[-1]['backend']}.")
        print(f"The process uses up to {max(row['rss_mb'] for row in rows):,.0f} MB.")
        wait = train(game, run, *settings, "budget.minutes=0.55")
        print(f"A second start begins self-play after {wait:.1f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
