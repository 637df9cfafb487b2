"""Write a tournament's results beside its log, and print them."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pencilzero.arena.records import Record
from pencilzero.arena.summary import Summary
from pencilzero.base.outputs import Output, csv_with, json_with, write_outputs
from pencilzero.reports.page import page_output, report_page
from pencilzero.reports.terminal import table_text

REPORT = "report.html"
_MOST_PAIRINGS_PRINTED = 15
_RATING_KEYS = "agent", "elo", "low", "high", "games", "score", "bound", "above_next"
_is_summary = json_with("format_version", "game", "anchor", "first_seat_elo", "pairings")


@dataclass(frozen=True)
class Results:
    """What a tournament's files hold. Print it to see the tables."""

    ratings: list[dict[str, Any]]
    """As in `ratings.json`, best first."""
    summary: dict[str, Any] = field(repr=False)
    """As in `summary.json`."""
    games: list[Record] = field(repr=False)
    """The lines of `games.jsonl`, by pairing and opening."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class ResultFiles:
    """The files of a tournament's results. Making this raises if a foreign one is there."""

    def __init__(self, folder: Path) -> None:
        kind = "a tournament's results"
        self._ratings = Output(folder / "ratings.json", kind, _is_ratings)
        self._summary = Output(folder / "summary.json", kind, _is_summary)
        self._table = Output(folder / "ratings.csv", kind, csv_with(*_RATING_KEYS))
        self._page = page_output(folder / REPORT, "tournament")

    def publish(self, summary: Summary) -> Results:
        results = Results(
            summary.ratings_json(), summary.as_json(), summary.records, _text(summary)
        )
        write_outputs(
            {
                self._ratings: json.dumps(results.ratings, indent=2) + "\n",
                self._summary: json.dumps(results.summary, indent=2) + "\n",
                self._table: csv_text(results.ratings),
                self._page: report_page(summary),
            }
        )
        return results


def _is_ratings(file: Path) -> bool:
    return json.loads(file.read_bytes())[0].keys() >= set(_RATING_KEYS)


def _text(summary: Summary) -> str:
    parts = [f"{summary.title}: {summary.headline()}"]
    if len(summary.pairings) > _MOST_PAIRINGS_PRINTED:
        parts.append(f"The {len(summary.pairings)} pairings are in {REPORT}.")
    elif summary.pairings:
        parts.append(table_text(summary.pairing_rows(), names=2 if summary.seats == 2 else 1))
    parts += [table_text(summary.seat_rows()), summary.seat_line() or ""]
    parts += [table_text(summary.ranking_rows()), "\n".join(summary.notes)]
    return "\n\n".join(filter(None, parts))


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    file = io.StringIO()
    writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    text = file.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # or Excel would garble the accents


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe goes first."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return round(value, 4) if isinstance(value, float) else value
