"""The runs of a sweep, pooled over their seeds into one curve for each setting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pencilzero.arena.openings import derive_seed
from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate
from pencilzero.settings.files import stored_settings
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.bookkeeping.metrics import METRICS, flattened, read_metrics

_MOST_POINTS = 50
_SLACK = 1.1
"""Runs with one budget end at nearly the same point, but not at the very same."""
_LONGEST_VALUE = 40


class RunLog(NamedTuple):
    folder: Path
    settings: dict[str, str]
    """The settings by dotted key, without the seed."""
    rows: list[dict[str, float]]


class Curve(NamedTuple):
    setting: str
    runs: int
    points: list[tuple[float, Estimate]]
    """The estimate at each point of the axis. From a single run, its interval means nothing."""


def read_runs(folders: Iterable[str]) -> list[RunLog]:
    """Read every run in these folders, at any depth."""
    found: dict[Path, RunLog] = {}
    for folder in folders:
        logs = sorted(Path(folder).expanduser().rglob(METRICS))
        runs = [log.parent for log in logs if (log.parent / run_folder.CONFIG).is_file()]
        if not runs:
            raise UserError(f"there is no run in {folder}")
        found |= {run.resolve(): _read(run) for run in runs}
    return list(found.values())


def choose_metric(runs: Sequence[RunLog], wanted: str | None) -> str:
    """Return the key of the figure to draw. It may be `elo` even if no run has logged that."""
    logged = {key for run in runs for row in run.rows for key in row}
    if wanted is None:
        return "solve_rate" if "solve_rate" in logged and "elo" not in logged else "elo"
    if (metric := wanted.lower().replace("/", ".")) not in logged | {"elo"}:
        raise unknown("metric", wanted, logged)
    return metric


def by_setting(runs: Sequence[RunLog]) -> dict[str, list[RunLog]]:
    """Group the runs that differ only in their seed, under a name such as `learning.rate=0.1`."""
    keys, groups = _telling_keys(runs), defaultdict(list)
    for run in runs:
        groups[tuple(run.settings.get(key, "null") for key in keys)].append(run)
    named = {}
    for values in sorted(groups, key=lambda values: [*map(_in_order, values)]):
        words = (f"{key}={_shortened(value)}" for key, value in zip(keys, values))
        named[" ".join(words) or "all runs"] = groups[values]
    return named


def curves_of(
    settings: Mapping[str, Sequence[RunLog]], metric: str, x: str
) -> tuple[list[Curve], list[str]]:
    """Pool each setting's runs into a curve. Also returns a note on whatever is left out."""
    curves, notes = [], []
    for setting, runs in settings.items():
        logged = [run for run in runs if any(metric in row for row in run.rows)]
        unlogged = (run.folder for run in runs if run not in logged)
        notes += [f"{run} is left out of the curves: it has no {metric}." for run in unlogged]
        if logged and (points := _pooled(logged, metric, x)):
            curves.append(Curve(setting, len(logged), points))
        elif logged:
            notes.append(
                f"{setting} has no curve: one run's {metric} ends before another's begins."
            )
    if not any(metric in row for runs in settings.values() for run in runs for row in run.rows):
        notes = [f"No run has logged {metric}; to draw curves, name a figure: metric=loss.policy."]
    return curves, notes


def _read(folder: Path) -> RunLog:
    config = dict(flattened(stored_settings(run_folder.read_config(folder) or {}), "."))
    settings = {key: as_typed(value) for key, value in config.items() if key != "seed"}
    rows = [
        {
            k.replace("elo.value", "elo"): v
            for k, v in flattened(row, ".")
            if isinstance(v, int | float)
        }
        for row in read_metrics(folder)
    ]
    return RunLog(folder, settings, rows)


def _telling_keys(runs: Sequence[RunLog]) -> list[str]:
    """Pick enough keys to tell the settings apart, leaving out any that follow from others."""

    def kinds(keys: list[str]) -> int:
        return len({tuple(run.settings.get(key, "null") for key in keys) for run in runs})

    telling: list[str] = []
    for key in dict.fromkeys(key for run in runs for key in run.settings):
        telling += [key] * (kinds([*telling, key]) > kinds(telling))
    return telling


def _pooled(runs: Sequence[RunLog], metric: str, x: str) -> list[tuple[float, Estimate]]:
    """Average the runs at even steps over the range that all cover, interpolating linearly."""
    lines = [np.array([(r[x], r[metric]) for r in run.rows if metric in r]).T for run in runs]
    start, end = max(line[0, 0] for line in lines), min(line[0, -1] for line in lines)
    if start > end * _SLACK:
        return []
    count = min(_MOST_POINTS, *(line.shape[1] for line in lines)) if start < end else 1
    points = []
    for at in np.linspace(end, start, count)[::-1].tolist():
        values = [float(np.interp(at, *line)) for line in lines]
        points.append((at, intervals.mean(values) if values[1:] else Estimate(*values * 3)))
    return points


def _in_order(value: str) -> tuple[float, str]:
    try:
        return float(value), ""
    except ValueError:
        return np.inf, value


def _shortened(value: str) -> str:
    """Shorten a value such as a whole map, with a hash in case two begin alike."""
    line = " ".join(value.split())
    is_short = len(line) <= _LONGEST_VALUE
    return line if is_short else f"{line[: _LONGEST_VALUE // 2]}...{derive_seed(value):08x}"
