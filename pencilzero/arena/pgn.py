"""A tournament's `games.pgn`, for rating programs such as Ordo and BayesElo.

They read only the names and the result. The moves are not those of chess, so they are a comment.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from pencilzero.arena.records import LoggedGame

PGN = "games.pgn"
FORMAT_VERSION = 1
_LONGEST_TAG = 63
"""BayesElo keeps only so many bytes of a name."""
_HARMLESS = str.maketrans('"\\[]{}', "'/()()")
"""Ordo knows no escapes, and takes `[White "` for a tag wherever it stands in a line."""
_START = re.compile(rb'\[Event ".*"\]\n\[Site "pencilzero"\]\n')


def pgn_text(records: Sequence[LoggedGame], title: str) -> str:
    """Write games of two seats as PGN, with seat 0 as White."""
    names, event = _names(name for r in records for name in r["seats"]), _fitted(title)
    return "".join(_game(record, event, names) for record in records)


def is_our_pgn(file: Path) -> bool:
    with file.open("rb") as stream:
        return _START.match(stream.read(200)) is not None


def _game(record: LoggedGame, event: str, names: dict[str, str]) -> str:
    (white, black), (first, second) = record["seats"], record["returns"]
    result = "1-0" if first > second else "0-1" if first < second else "1/2-1/2"
    tags = {
        "Event": event,
        "Site": "pencilzero",
        "Date": "????.??.??",
        "Round": record["opening"] + 1,
        "White": names[white],
        "Black": names[black],
        "Result": result,
        "FormatVersion": FORMAT_VERSION,
    }
    head = "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items())
    moves = "{" + _plain(" ".join(record["moves"])) + "}"
    return f"{head}\n{textwrap.fill(moves, 79, break_on_hyphens=False)}\n{result}\n\n"


def _names(agents: Iterable[str]) -> dict[str, str]:
    """Give each agent a name that both programs read whole, and that no other agent has."""
    names: dict[str, str] = {}
    for agent in sorted(set(agents), key=lambda agent: (agent != _fitted(agent), agent)):
        name, number = _fitted(agent), 1
        while name in names.values():
            number += 1
            name = _fitted(f"{agent} #{number}")
        names[agent] = name
    return names


def _fitted(text: str) -> str:
    """Make text fit for a tag. Long paths differ at their ends, so the end is what is kept."""
    data = _plain(text).encode()
    if len(data) > _LONGEST_TAG:
        data = b"..." + data[3 - _LONGEST_TAG :]
    return data.decode(errors="ignore")


def _plain(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).translate(_HARMLESS)
