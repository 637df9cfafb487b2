"""Whether a long run leaks memory or slows down.

    python benchmarks/soak.py [--minutes 60] [SETTING ...]

The network keeps one shape, and the buffer is small enough to fill early. The time after that is
cut into five stretches. Rates are for each second of the run's own CPU time, so that other
programs disturb them less. It fails if memory grows by 5% from the first stretch to the last, or
if the network's rate falls by more than 5%, which is within the noise of most machines.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from pencilzero.training.bookkeeping.metrics import read_metrics

BUFFER = 100_000
SETTINGS = "env=connect4", "model.blocks=3", "model.width=32", f"learning.buffer={BUFFER}"
COUNTERS = "evaluations", "simulations", "steps"
TOLERANCE = 0.05


def watch(folder: Path, minutes: float, settings: list[str]) -> list[dict[str, Any]]:
    """Train, and note the CPU time as each line of the log appears."""
    command = "-m", "pencilzero", "train", f"run_dir={folder}", f"budget.minutes={minutes}"
    run = psutil.Popen([sys.executable, *command, *SETTINGS, *settings], stdout=subprocess.DEVNULL)
    log, size, rows = folder / "metrics.jsonl", 0, []
    while run.poll() is None:
        if log.exists() and size < (size := log.stat().st_size):
            used = sum(run.cpu_times()[:2])
            rows += [row | {"cpu": used} for row in list(read_metrics(folder))[-1:]]
        time.sleep(0.2)
    if run.returncode:
        raise SystemExit("training failed")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--minutes", type=float, default=60)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = watch(Path(folder), given.minutes, given.settings)
    rows = [row for row in rows if row["positions"] >= BUFFER]
    if len(rows) < 10:
        raise SystemExit("the buffer did not fill; raise --minutes")

    print(f"{'minutes':>14}{'peak MB':>10}", *(f"{name + '/s':>14}" for name in COUNTERS))
    peaks, rates = [], []
    for stretch in np.array_split(np.array(rows), 5):
        first, last = stretch[0], stretch[-1]
        peaks.append(max(row["rss_mb"] for row in stretch))
        rates.append([(last[c] - first[c]) / (last["cpu"] - first["cpu"]) for c in COUNTERS])
        span = f"{first['seconds'] / 60:.0f} to {last['seconds'] / 60:.0f}"
        print(f"{span:>14}{peaks[-1]:10.0f}", *(f"{rate:14,.1f}" for rate in rates[-1]))
    growth, change = peaks[-1] / peaks[0] - 1, rates[-1][0] / rates[0][0] - 1
    print(f"Memory: {growth:+.1%}. Evaluations a second: {change:+.1%}.")
    sys.exit(growth >= TOLERANCE or change < -TOLERANCE)


if __name__ == "__main__":
    main()
