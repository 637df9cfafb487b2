"""Positions as text: rows of symbols, or places listed by their marks."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.core.board_plan import BoardPlan, Mark, Place
from pencilzero.envs.core.layout import MOVER, Ints
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation.diagram_rows import rows_in

_TURN = re.compile(r"(\w+)(?: is)? to (?:move|play)\b|to[ _](?:move|play) ?[:=] ?(\w+)", re.I)
_ENTRY = re.compile(r"\s*([^\W\d][\w ]*?)\s*:(.*)")
_WORD = re.compile(r"[^\W\d_]{3,}")


class Sketch(NamedTuple):
    """What a diagram shows, before the rules have seen it."""

    state: Ints
    to_move: str | None


def plan_of(rules: Rules) -> BoardPlan:
    plan = rules.board_plan()
    if plan is None or plan.instead:
        advice = plan.instead if plan else "give the moves that lead to it"
        raise UserError(f"a position of {rules.name} cannot be set up as a diagram; {advice}")
    for place in plan.places:
        if not place.marks:
            raise UserError(f"board_plan gives {place.name} no marks, which a diagram needs")
    return plan


def empty_board(rules: Rules, plan: BoardPlan) -> Ints:
    state = np.array(rules.setup(), np.int16)
    for place in plan.places:
        if place.marks:
            state[place.field] = place.marks[0].value
    return state


def write_diagram(rules: Rules, state: Ints) -> str:
    plan, start = plan_of(rules), rules.setup()
    marks = {place.name: place.mark_in(state) for place in plan.places}
    lines = ["".join(marks[n].symbol if n in marks else n for n in row) for row in plan.rows]
    for kind in [] if plan.rows else _kinds(place.marks[1:] for place in plan.places):
        lines.append(" ".join([f"{kind}:", *(n for n, mark in marks.items() if mark.name == kind)]))
    notes = [note for note in plan.notes if state[note.field] != start[note.field]]
    return "\n".join([*lines, *(f"{note.name}: {note.mark_in(state).name}" for note in notes)])


def read_diagram(rules: Rules, text: str) -> Sketch:
    plan = plan_of(rules)
    state, drawn, to_move = empty_board(rules, plan), [], None
    listed: dict[str, str] = {}
    symbols = {symbol for place in plan.places for symbol in _by_symbol(place)}
    has_entries = False
    for line in _lines(text):
        if turn := _TURN.search(line):
            to_move = turn[1] or turn[2]
        elif (entry := _ENTRY.fullmatch(line)) and not _is_caption(line, entry[1], plan):
            _enter(plan, state, _folded(entry[1]), entry[2], listed)
            has_entries = True
        elif not _is_prose(line, symbols):
            drawn.append(line)
    if any(map(str.strip, drawn)) or not has_entries:
        _draw(rules, plan, state, drawn, symbols, listed)
    return Sketch(state, to_move)


def settled(rules: Rules, sketch: Sketch, to_move: int | str | None = None) -> Ints:
    """The sketch with its mover, and all that follows from its marks."""
    state, plan = sketch.state.copy(), plan_of(rules)
    named = sketch.to_move if to_move is None else to_move
    usual = plan.mover(state) if plan.mover else 0
    state[MOVER] = usual if named is None else seat_called(rules, state, named)
    try:
        rules.settle_position(state)
    except UserError as error:
        raise UserError(f"this position is impossible: {error}") from None
    return state


def seat_called(rules: Rules, state: Ints, name: int | str) -> int:
    seats = {str(seat): seat for seat in range(rules.seats)}
    seats |= {rules.name_of_seat(state, seat).lower(): seat for seat in range(rules.seats)}
    if (word := str(name).strip().lower()) not in seats:
        raise UserError(f"to_move must be one of {', '.join(seats)}, not {name!r}")
    return seats[word]


def _lines(text: str) -> Iterator[str]:
    text = text.replace("\ufeff", "")
    if not re.search("[\n:]", text.strip()):
        text = text.strip().strip("/").replace("/", "\n")
    for line in re.split(r"\r\n|[\r\n]|\\n", text):
        if not line.lstrip().startswith(("```", "sep=")):
            line = re.sub(r"(^|\s)#\s*[^\W\d]{2,}\b(?<![XO]).*", "", line)
            yield from line.split(";") if ":" in line else [line]


def _is_caption(line: str, key: str, plan: BoardPlan) -> bool:
    """Such as `Directions: Black 1, White 0.`, which looks like a list of places."""
    keys = *_kinds(place.marks for place in plan.places), *(note.name for note in plan.notes)
    return line.rstrip().endswith(".") and _folded(key) not in keys


def _is_prose(line: str, symbols: set[str]) -> bool:
    """Such as the key that we print under a board."""
    words = _WORD.findall(line)
    return " " in line.strip() and any(not set(word.upper()) <= symbols for word in words)


def _enter(plan: BoardPlan, state: Ints, key: str, value: str, listed: dict[str, str]) -> None:
    """A line such as `red: a1 b2`, or a note."""
    notes = {_folded(note.name): note for note in plan.notes}
    if key in notes:
        marks = {mark.name: mark for mark in notes[key].marks}
        if _folded(value) not in marks:
            raise UserError(f"{key} cannot be {value.strip()!r}")
        state[notes[key].field] = marks[_folded(value)].value
        return
    if key not in (kinds := _kinds(place.marks for place in plan.places)):
        raise unknown("mark", key, [*kinds, *notes])
    places = {_folded(place.name): place for place in plan.places}
    for part in map(_folded, value.split(",")):
        for name in [part] if part in places else _names_in(part, places):
            mark = next((mark for mark in places[name].marks if mark.name == key), None)
            if mark is None:
                raise UserError(f"{name} cannot be {key}")
            if listed.setdefault(places[name].name, key) != key:
                raise UserError(f"{name} is listed as both {listed[places[name].name]} and {key}")
            state[places[name].field] = mark.value


def _names_in(part: str, places: dict[str, Place]) -> Iterator[str]:
    """A line may be named from either end, and a region with a space for its hyphen."""
    if (whole := part.replace(" ", "-")) in places:
        yield whole
        return
    for word in part.split():
        turned = "-".join(reversed(word.split("-")))
        if word not in places and turned not in places:
            raise UserError(f"{word!r} is not a place on this board")
        yield word if word in places else turned


def _draw(
    rules: Rules,
    plan: BoardPlan,
    state: Ints,
    lines: list[str],
    symbols: set[str],
    listed: dict[str, str],
) -> None:
    if not plan.rows:
        kind, first = _kinds(place.marks[1:] for place in plan.places)[0], plan.places[0].name
        raise UserError(f"a position of {rules.name} lists its places, as in '{kind}: {first}'")
    places = {place.name: place for place in plan.places}
    wanted = [[places[name] for name in row if name in places] for row in plan.rows]
    rows = plan.tidy(lines) if plan.tidy else rows_in(lines, symbols, list(map(len, wanted)))
    if len(rows) != len(wanted):
        raise UserError(
            f"the diagram has {len(rows)} rows, and this board of {rules.name} has {len(wanted)}"
        )
    for number, (row, own) in enumerate(zip(rows, wanted), 1):
        where = f"line {number} of the diagram"
        if strange := [symbol for symbol in row if symbol not in symbols]:
            known = ", ".join(f"{mark.symbol} ({mark.name})" for mark in own[0].marks)
            raise UserError(f"{where} has {strange[0]!r}, which is not one of {known}")
        if len(row) != len(own):
            raise UserError(f"{where} has {len(row)} places, and that row of the board {len(own)}")
        for symbol, place in zip(row, own):
            if symbol not in _by_symbol(place):
                raise UserError(f"{where} has {symbol!r} for {place.name}, which cannot hold that")
            if place.name not in listed:
                state[place.field] = _by_symbol(place)[symbol].value


def _by_symbol(place: Place) -> dict[str, Mark]:
    """A colour's initial does as well as its symbol, and a dash for an empty place."""
    initials = {mark.name[0].upper(): mark for mark in place.marks if mark.name == mark.ink}
    return {"-": place.marks[0]} | initials | {mark.symbol.upper(): mark for mark in place.marks}


def _kinds(marks: Iterable[Iterable[Mark]]) -> list[str]:
    return list(dict.fromkeys(mark.name for own in marks for mark in own))


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(name.split()).strip("\"'").casefold())
    return re.sub("[\u0300-\u036f]", "", letters)
