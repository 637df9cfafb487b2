"""Write a tournament's results beside its log, and print them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pencilzero.arena.page import CURVE_CHART, RATINGS_CHART, chart_files, report_page
from pencilzero.arena.pgn import PGN, is_our_pgn, pgn_text
from pencilzero.arena.records import LoggedGame
from pencilzero.arena.summary import Summary
from pencilzero.base.outputs import Output, csv_with, json_with, write_outputs
from pencilzero.reports.charts import chart_output
from pencilzero.reports.page import REPORT, page_output
from pencilzero.reports.spreadsheet import csv_text
from pencilzero.reports.terminal import table_text

_MOST_PAIRINGS_PRINTED = 15
_RATING_KEYS = "agent", "elo", "low", "high", "games", "score", "bound", "above_next"
_is_summary = json_with("format_version", "game", "anchor", "first_seat_elo", "pairings")


@dataclass(frozen=True)
class Results:
    """The ratings, the summary and the games of a tournament. Print it to see the tables."""

    ratings: list[dict[str, Any]]
    """Each agent's `agent`, `elo`, `low`, `high`, `score` and more, best first: `ratings.json`."""
    summary: dict[str, Any] = field(repr=False)
    """The figures of the whole tournament, such as `wins_by_seat`: `summary.json`."""
    games: list[LoggedGame] = field(repr=False)
    """Each game's `seats`, `moves`, `returns` and more, by pairing and opening: `games.jsonl`."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


class ResultFiles:
    """The files of a tournament's results. Raises UserError if a foreign file has one's name."""

    def __init__(self, folder: Path) -> None:
        kind = "a tournament's results"
        outputs = (
            Output(folder / "ratings.json", kind, _is_ratings),
            Output(folder / "summary.json", kind, _is_summary),
            Output(folder / "ratings.csv", kind, csv_with(*_RATING_KEYS)),
            Output(folder / PGN, "a tournament's games", is_our_pgn),
            page_output(folder / REPORT, "tournament"),
            chart_output(folder / RATINGS_CHART),
            chart_output(folder / CURVE_CHART),
        )
        self._outputs = {output.path.name: output for output in outputs}

    def publish(self, summary: Summary) -> Results:
        ratings, figures = summary.ratings_json(), summary.as_json()
        texts = {
            "ratings.json": json.dumps(ratings, indent=2) + "\n",
            "summary.json": json.dumps(figures, indent=2) + "\n",
            "ratings.csv": csv_text(ratings),
            REPORT: report_page(summary),
            **chart_files(summary),
        }
        if summary.seats == 2:  # PGN has only White and Black.
            texts[PGN] = pgn_text(summary.records, summary.title)
        write_outputs({self._outputs[name]: text for name, text in texts.items()})
        return Results(ratings, figures, summary.records, _text(summary))


def _is_ratings(file: Path) -> bool:
    return json.loads(file.read_bytes())[0].keys() >= set(_RATING_KEYS)


def _text(summary: Summary) -> str:
    parts = [f"{summary.title}: {summary.headline()}"]
    if len(summary.pairings) > _MOST_PAIRINGS_PRINTED:
        parts.append(f"The {len(summary.pairings)} pairings are in {REPORT}.")
    elif summary.pairings:
        parts.append(table_text(summary.pairing_rows(), summary.name_columns))
    parts += [table_text(summary.seat_rows()), summary.seat_line()]
    parts += [table_text(summary.ranking_rows()), "\n".join(summary.notes)]
    return "\n\n".join(filter(None, parts))
