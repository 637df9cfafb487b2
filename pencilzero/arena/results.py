"""Write a tournament's results beside its log, and print them."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pencilzero.arena.page import report_page
from pencilzero.arena.records import Record
from pencilzero.arena.summary import Summary
from pencilzero.arena.terminal import table_text
from pencilzero.storage import write_atomically

REPORT = "report.html"
_MOST_PAIRINGS_PRINTED = 15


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


def publish(folder: Path, summary: Summary) -> Results:
    results = Results(summary.ratings_json(), summary.as_json(), summary.records, _text(summary))
    write_atomically(folder / "ratings.json", json.dumps(results.ratings, indent=2) + "\n")
    write_atomically(folder / "summary.json", json.dumps(results.summary, indent=2) + "\n")
    write_atomically(folder / "ratings.csv", csv_text(results.ratings))
    write_atomically(folder / REPORT, report_page(summary))
    return results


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
