"""`pencilzero compare`: which of a sweep's settings is strongest, and each one's curve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pencilzero.agents.loading import MOST_SIMULATIONS
from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, csv_with, write_outputs
from pencilzero.base.storage import own_folder
from pencilzero.envs.registry import load_game_file
from pencilzero.reports import charts, page, wording
from pencilzero.reports.page import REPORT
from pencilzero.reports.spreadsheet import csv_text
from pencilzero.reports.terminal import table_text
from pencilzero.settings.game import GAME_FILE_HELP
from pencilzero.settings.schema import setting
from pencilzero.training.bookkeeping import contests, sweeps
from pencilzero.training.bookkeeping.contests import Contest
from pencilzero.training.bookkeeping.sweeps import Curve

CURVES, CURVES_CHART = "curves.csv", "curves.svg"
STANDINGS, STANDINGS_CHART = "standings.csv", "standings.svg"
FORMAT_VERSION = 1
_POINTS_SHOWN = 5
_is_curves = csv_with("setting", "runs", "x", "at", "metric", "mean", "format_version")
_is_standings = csv_with("setting", "runs", "leader", "gap", "low", "high", "format_version")
_METHOD = "Each figure is a mean over runs, with Student's 95% interval where there are several."


@dataclass(kw_only=True)
class Settings:
    runs: list[str] = setting([], "a sweep's folder, or a list of folders and runs")
    games: int = setting(200, "that each run plays against the others; 0 plays none", 0, 10_000)
    simulations: int = setting(32, "for each move of those games", 0, MOST_SIMULATIONS)
    metric: str | None = setting(
        None, "any figure in metrics.jsonl, as in loss.policy: elo, or a puzzle's solve_rate"
    )
    x: str = setting(
        "seconds", "what it is drawn against", choices=("seconds", "games", "steps", "simulations")
    )
    out: str | None = setting(None, f"the folder for {REPORT} and its figures: one in results/")
    game_file: str | None = setting(None, GAME_FILE_HELP)


def run(settings: Settings) -> None:
    if not settings.runs:
        raise UserError("name a sweep's folder, as in runs=runs/sweep; see --help")
    if settings.game_file:
        load_game_file(settings.game_file)
    runs = sweeps.read_runs(settings.runs)
    metric, x = sweeps.choose_metric(runs, settings.metric), settings.x
    name = Path(settings.runs[0]).expanduser().resolve().name
    out = Path(settings.out or f"results/{name}-{metric}").expanduser()
    outputs, groups = _outputs(out), sweeps.by_setting(runs)
    curves, curve_notes = sweeps.curves_of(groups, metric, x)
    with own_folder(out, CURVES, "comparison"):
        played, notes = contests.play_contests(groups, settings.games, settings.simulations)
        notes += curve_notes
        if not (played or curves):
            raise UserError(" ".join(["there is nothing to compare.", *notes[:2]]))
        files = {CURVES: csv_text(_every_point(curves, metric, x)) if curves else ""}
        sections, printed = [], []
        if played:
            bars = {setting: bar for contest in played for setting, bar in contest.bars().items()}
            chart = charts.interval_chart(bars, contests.SCALE)
            files[STANDINGS] = csv_text(_every_standing(played))
            files[STANDINGS_CHART] = charts.chart_file(chart, contests.SCALE)
            parts = [page.note(c.verdict()) + page.table(c.rows()) for c in played]
            about = " ".join([*(c.headline() for c in played), contests.METHOD])
            sections.append(page.section("Games between the runs", about, chart, *parts))
            printed += [
                f"{c.headline()}\n\n{table_text(c.rows())}\n\n{c.verdict()}" for c in played
            ]
        if curves:
            rows, title = _rows(curves, metric, x), f"{metric} by {x}"
            chart = charts.curve_chart({c.setting: c.points for c in curves}, x, title)
            files[CURVES_CHART] = charts.chart_file(chart, title)
            sections.append(page.section(title, _METHOD, chart, page.table(rows)))
            printed.insert(0, f"{table_text(rows)}\n\n{_METHOD}")
        if notes:
            sections.append(page.section("Left out", "", *map(page.note, notes)))
        headline = f"{wording.count(len(groups), 'setting')}; {wording.count(len(runs), 'run')}."
        files[REPORT] = page.whole_page("comparison", name, headline, sections)
        _replace(outputs, files)
    print(*printed, "\n".join([*notes, f"Report: {out / REPORT}"]), sep="\n\n")


def _outputs(out: Path) -> list[Output]:
    return [
        Output(out / CURVES, "the curves of a comparison", _is_curves),
        Output(out / STANDINGS, "the standings of a comparison", _is_standings),
        page.page_output(out / REPORT, "comparison"),
        charts.chart_output(out / CURVES_CHART),
        charts.chart_output(out / STANDINGS_CHART),
    ]


def _replace(outputs: Sequence[Output], files: Mapping[str, str]) -> None:
    """Write the files, and remove any other of an earlier comparison, which would mislead."""
    write_outputs({each: files[each.path.name] for each in outputs if each.path.name in files})
    for stale in (each for each in outputs if each.path.name not in files):
        stale.check()
        stale.path.unlink(missing_ok=True)


def _every_standing(played: Sequence[Contest]) -> list[dict[str, Any]]:
    return [row | {"format_version": FORMAT_VERSION} for each in played for row in each.figures()]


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
