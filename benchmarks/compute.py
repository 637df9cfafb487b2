"""How Connect 4 agents gain from more compute, as a table and as FOLDER/compute.svg.

    python benchmarks/compute.py FOLDER POSITIONS

Each budget gets a default run of its own, on all cores. POSITIONS is as for `strength.py`. Runs and
results are kept in FOLDER, so the same command goes on where it stopped.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from common.reporting import Results, Row, new_parser, print_table
from strength import chooser_at, error_rates, read_labels, trained_run

from pencilzero.base.machine import usable_cores
from pencilzero.base.storage import write_atomically
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.reports.charts import chart_file, curve_chart
from pencilzero.reports.intervals import share
from pencilzero.training.bookkeeping.metrics import read_metrics

SIMULATIONS = 32, 600
Measured = dict[str, Any]


def measure(folder: Path, minutes: float, labels: Sequence[dict[str, str]]) -> Measured:
    run = trained_run(folder, {}, minutes)
    agent = read_checkpoint(run)
    errors = [fmean(error_rates(labels, partial(chooser_at, run, n))) for n in SIMULATIONS]
    megabytes = max(row["rss_mb"] for row in read_metrics(run))
    return {"errors": errors, "games": agent.progress.games, "mb": megabytes} | agent.network.shape


def row_of(minutes: float, found: Measured) -> Row:
    return {
        "Core-minutes": f"{minutes * usable_cores():g}",
        "Blocks": str(found["blocks"]),
        "Width": str(found["width"]),
        "Games": f"{found['games']:,}",
        "Memory": f"{found['mb']:,.0f} MB",
    } | {f"Errors at {n}": f"{rate:.2f}%" for n, rate in zip(SIMULATIONS, found["errors"])}


def chart_of(runs: dict[float, Measured], positions: int) -> str:
    least = min(runs)
    curves = {
        f"{count} simulations": [
            (
                math.log2(minutes / least),
                share(found["errors"][index] / 100 * positions, positions),
            )
            for minutes, found in sorted(runs.items())
        ]
        for index, count in enumerate(SIMULATIONS)
    }
    caption = "Errors in solved positions of Connect 4, with 95% intervals"
    axis = f"doublings of compute, from {least * usable_cores():g} core-minutes"
    highest = max(point.high for curve in curves.values() for _, point in curve)
    return chart_file(curve_chart(curves, axis, caption, (0, highest), "{:.1%}".format), caption)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("positions", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.625, 2.5, 10, 40])
    given = parser.parse_args(arguments)
    results = Results(given.folder / "compute.json", {"positions": str(given.positions.resolve())})
    labels = read_labels(given.positions, given.folder)
    runs = {
        minutes: results.once(f"{minutes:g} minutes", measure, given.folder, minutes, labels)
        for minutes in given.minutes
    }
    write_atomically(given.folder / "compute.svg", chart_of(runs, len(labels)))
    print_table([row_of(minutes, found) for minutes, found in runs.items()])


if __name__ == "__main__":
    main()
