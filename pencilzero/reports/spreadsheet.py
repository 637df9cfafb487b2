"""Rows of figures as a CSV file that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Write rows as CSV, with a column for every key that any of them has."""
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
