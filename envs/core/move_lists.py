"""Read a line of moves as people, game sites and our own logs write it."""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Collection

from pencilzero.base.errors import UserError
from pencilzero.base.text import split_lines

_WORD = re.compile(r"[^\s,;]+")
_WRAPPING = "\"'\u201c\u201d\u2018\u2019"
_TURN_NUMBER = re.compile(r"(\d{1,4})(?:\.+|\)|\u2026)(?!\d)")
_FAILED_CELL = re.compile(r"^[^#\n]*+(#N/A|#[A-Z/0]+[!?])", re.MULTILINE)
_PLACEMENT = re.compile(r"swap(?:-pieces|-sides)?|[a-z]\d+", re.IGNORECASE)


def split_line(text: str, known: Collection[str]) -> list[str]:
    """The moves in a line, without its brackets, quotes and turn numbers.

    `known` has the game's moves. A word that makes no sense is returned as it is, so that the
    error comes when it is played, with its place in the line.
    """
    words = _WORD.findall(text)
    if all(word.lower() in known for word in words):
        return words
    if listed := re.fullmatch(r"\s*\[([^\[\]]*)\][\s,]*", text):
        words = _WORD.findall(listed[1])
    words = [word if word.lower() in known else word.strip(_WRAPPING) for word in words]
    words = _without_turn_numbers([word for word in words if word], known)
    return [move for word in words for move in _apart(word, known)]


def first_turn_number(text: str) -> int | None:
    """The number with which a numbered line begins."""
    found = _TURN_NUMBER.match(text.lstrip(f"[ {_WRAPPING}"))
    return int(found[1]) if found else None


def move_lines(text: str, split_moves: Callable[[str], list[str]]) -> list[tuple[str, str]]:
    """Return each list of moves in a file, after the words that say where it is.

    That is each line, unless the file is JSON, which may have them all on one, or a move on each.
    """
    data = None
    with contextlib.suppress(ValueError, RecursionError):
        data = json.loads(text)
    if not isinstance(data, list):
        if failed := _FAILED_CELL.search(text):  # It would pass for a comment.
            number = text.count("\n", 0, failed.start()) + 1
            remedy = "correct its cell, or write a space after # for a comment"
            raise UserError(f"line {number}: {failed[1]!r} is a spreadsheet's error; {remedy}")
        lines = split_lines(text, "")
        return [(f"line {line.number}", line.text) for line in lines if _WORD.search(line.text)]
    is_one = all(len(split_moves(json.dumps(item))) == 1 for item in data)
    lists = [data] if is_one and not any(isinstance(item, list) for item in data) else data
    return [
        (f"list {n}", json.dumps(moves, ensure_ascii=False)) for n, moves in enumerate(lists, 1)
    ]


def typed_moves(text: str, split_moves: Callable[[str], list[str]]) -> list[str]:
    """The moves in a line from a file or a command, which may have been copied from a table.

    Where moves are digits run together, a score or a row's number beside them looks like more
    moves. So such digits must be one group, or groups of one length, as in `44 53 6`.
    """
    moves = split_moves(text)
    groups = [word.strip(f"[]{_WRAPPING}") for word in _WORD.findall(text)]
    is_digits = all(re.fullmatch(r"[-+]?\d+(\.\d+)?", group) for group in groups)
    if not is_digits or not 1 < len(groups) < len(moves):
        return moves
    *lengths, last = map(len, groups)
    is_even = len(set(lengths)) == 1 and (last == lengths[0] or (last < lengths[0] and lengths[1:]))
    if is_even and "".join(groups).isdecimal():
        return moves
    longest = max(groups, key=len)
    raise UserError(
        f"{groups[-1 if groups[0] == longest else 0]!r} beside {longest!r} could be moves, or a "
        "column such as a score; remove it, or run all the moves together"
    )


def _without_turn_numbers(words: list[str], known: Collection[str]) -> list[str]:
    """Numbers count as such only if they begin the line, rise, and each has a move after it."""
    marks = [None if word.lower() in known else _TURN_NUMBER.match(word) for word in words]
    numbers = [int(mark[1]) for mark in marks if mark]
    rests = [word[mark.end() :] if mark else word for word, mark in zip(words, marks)]
    is_rising = all(a < b for a, b in itertools.pairwise(numbers))
    has_moves = all(rest or after for rest, after in zip(rests, [*rests[1:], ""]))
    if numbers and marks[0] and is_rising and has_moves:
        return [rest for rest in rests if rest]
    return words


def _apart(word: str, known: Collection[str]) -> list[str]:
    """Cells that are run together, unless two cells could also be one move, such as a jump."""
    parts = _PLACEMENT.findall(word)
    if word.lower() in known or "".join(parts) != word:
        return [word]
    return parts if all(map(_PLACEMENT.fullmatch, known)) else [word]
