"""`pencilzero compare`: one curve for each setting of a sweep, pooled over its seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, csv_with, write_outputs
from pencilzero.base.storage import own_folder
from pencilzero.reports import charts, page, wording
from pencilzero.reports.page import REPORT
from pencilzero.reports.spreadsheet import csv_text
from pencilzero.reports.terminal import table_text
from pencilzero.settings.schema import setting
from pencilzero.training.bookkeeping import sweeps
from pencilzero.training.bookkeeping.sweeps import Curve

CURVES = "curves.csv"
FORMAT_VERSION = 1
_POINTS_SHOWN = 5
_is_curves = csv_with("setting", "runs", "x", "at", "metric", "mean", "format_version")
_METHOD = "Each figure is a mean over runs, with Student's 95% interval where there are several."


@dataclass(kw_only=True)
class Settings:
    runs: list[str] = setting([], "a sweep's folder, or a list of folders and runs")
    metric: str | None = setting(
        None, "any figure in metrics.jsonl, as in loss.policy: elo, or a puzzle's solve_rate"
    )
    x: str = setting(
        "seconds", "what it is drawn against", choices=("seconds", "games", "steps", "simulations")
    )
    out: str | None = setting(None, f"the folder for {CURVES} and {REPORT}: one in results/")


def run(settings: Settings) -> None:
    if not settings.runs:
        raise UserError("name a sweep's folder, as in runs=runs/sweep; see --help")
    runs = sweeps.read_runs(settings.runs)
    metric, x = sweeps.choose_metric(runs, settings.metric), settings.x
    logged = [run for run in runs if any(metric in row for row in run.rows)]
    notes = [f"{run.folder} is left out: it has no {metric}." for run in runs if run not in logged]
    name = Path(settings.runs[0]).expanduser().resolve().name
    out = Path(settings.out or f"results/{name}-{metric}").expanduser()
    points_file = Output(out / CURVES, "the curves of a comparison", _is_curves)
    page_file = page.page_output(out / REPORT, "comparison")
    curves = sweeps.curves_of(logged, metric, x)
    rows = _rows(curves, metric, x)
    chart = charts.curve_chart({c.setting: c.points for c in curves}, x, f"{metric} by {x}")
    body = page.section(f"{metric} by {x}", " ".join([_METHOD, *notes]), chart, page.table(rows))
    headline = f"{wording.count(len(curves), 'setting')}; {wording.count(len(logged), 'run')}."
    report = page.whole_page("comparison", name, headline, [body])
    with own_folder(out, CURVES, "comparison"):
        write_outputs({points_file: csv_text(_every_point(curves, metric, x)), page_file: report})
    print(table_text(rows), "", _METHOD, *notes, f"Report: {out / REPORT}", sep="\n")


def _rows(curves: Sequence[Curve], metric: str, x: str) -> wording.Rows:
    rows = [["Setting", "Runs", x, metric, "95% interval"]]
    for curve in curves:
        heading, count = [curve.setting, str(curve.runs)], len(curve.points)
        for index in np.linspace(0, count - 1, min(count, _POINTS_SHOWN), dtype=int):
            at, found = curve.points[index]
            value, low, high = map(wording.figure, found)
            interval = f"{low} to {high}" if curve.runs > 1 else "-"
            rows.append([*heading, wording.figure(at), value, interval])
            heading = ["", ""]
    return rows


def _every_point(curves: Sequence[Curve], metric: str, x: str) -> list[dict[str, Any]]:
    return [
        {"setting": curve.setting, "runs": curve.runs, "x": x, "at": at, "metric": metric}
        | {"mean": found.value}
        | {end: getattr(found, end) if curve.runs > 1 else None for end in ("low", "high")}
        | {"format_version": FORMAT_VERSION}
        for curve in curves
        for at, found in curve.points
    ]
