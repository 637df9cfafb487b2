"""Positions as text: rows of symbols, or places listed by their marks."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pencilzero.base.errors import UserError, errors_in
from pencilzero.envs.core.board_plan import BoardPlan, Mark, Place
from pencilzero.envs.core.layout import MOVER, Ints
from pencilzero.envs.core.picture import Label, Patch
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation.diagram_rows import Numbered, Row, at_line, rows_in

_TITLE = re.compile(r"(?:problem|puzzle|diagram|figure|position|exercise|study) \d+[ :.,-]*", re.I)
_TURN = re.compile(
    r"\(?(?:(?:seat )?(\w+)(?:(?: is)? to (?:move|play)(?: and \w+)?|['\u2019]s (?:turn|move))"
    r"|(?:(?:side )?to[ _](?:move|play)|turn|next) ?[:=] ?(\w+))[.!]?\)?",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"([^\W\d][\w ]*+):(.*)")
_WORD = re.compile(r"[^\W\d_]{3,}")
_COMMENT = re.compile(r"(^|\s)#\s*+[^\W\d]{2,}+(?<![XO]).*")
"""Where # may be a symbol, a comment begins with a word."""
_ASIDE = re.compile(
    r"^(?:```.*|sep=.|\s*+(?=\w*\d)(?=\w*[a-f])[\da-f]{16}\s*$)|^array\(|(?<=\])(?:, dtype=\w+)?\)"
    r"|\b(?i:black|white)(?: \([XO]\))? has (?:captured|taken) 0(?: stones)?\s*$"
)
"""What is no part of a board: Markdown's fence, Excel's hint, Benzene's hash of the position,
NumPy's wrapping, and GNU Go's count of captures."""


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


def read_diagram(rules: Rules, text: str) -> tuple[Ints, str | None]:
    """Return the marks that a diagram shows, and whose turn it says it is. Refuse all else."""
    plan = plan_of(rules)
    state, drawn, captions = empty_board(rules, plan), list[Numbered](), list[Numbered]()
    symbols = {symbol for place in plan.places for symbol in _by_symbol(place)}
    keys = *_kinds(place.marks for place in plan.places), *(_folded(n.name) for n in plan.notes)
    colours = {mark.symbol.lower(): mark.name for mark in plan.places[0].marks}
    listed, to_move, has_entries = dict[str, str](), None, False
    for number, line in _lines(text, symbols):
        words = " ".join(line.split()).strip(',;"')
        if title := _TITLE.match(words):
            line = words = words[title.end() :]
        with errors_in(f"line {number} of the diagram"):
            if turn := _TURN.fullmatch(words):
                named = colours.get(name := (turn[1] or turn[2]).lower(), name)
                seat_called(rules, state, named)
                if to_move not in (None, named):
                    raise UserError(f"{to_move} was to move, and now {named} is; remove one")
                to_move = named
            elif (entry := _ENTRY.fullmatch(words)) and _folded(entry[1]) in keys:
                _enter(plan, state, _folded(entry[1]), entry[2], listed)
                has_entries = True
            else:
                is_prose = any(not set(word.upper()) <= symbols for word in _WORD.findall(line))
                is_caption = entry or (is_prose and (" " in words or not plan.rows))
                (captions if is_caption else drawn).append((number, line))
    _require_own_captions(rules, state, captions, keys)
    if any(line.strip() for _, line in drawn) or not has_entries:
        for place, mark in _drawn(rules, plan, drawn, symbols):
            if place.name not in listed:
                state[place.field] = mark.value
    return state, to_move


def settled(rules: Rules, marks: Ints, to_move: int | str | None) -> Ints:
    """Return a diagram's state with its mover, and with all that follows from its marks."""
    state, plan = marks.copy(), plan_of(rules)
    usual = plan.mover(state) if plan.mover else 0
    state[MOVER] = usual if to_move is None else seat_called(rules, state, to_move)
    with errors_in("this position is impossible"):
        rules.settle_position(state)
    return state


def seat_called(rules: Rules, state: Ints, name: int | str) -> int:
    seats = {str(seat): seat for seat in range(rules.seats)}
    seats |= {rules.name_of_seat(state, seat).lower(): seat for seat in range(rules.seats)}
    if (word := str(name).strip().lower()) not in seats:
        raise UserError(f"to_move must be one of {', '.join(seats)}, not {name!r}")
    return seats[word]


def _lines(text: str, symbols: set[str]) -> Iterator[Numbered]:
    """Yield the lines without their comments. On one line, slashes part the rows."""
    text = text.replace("\ufeff", "")
    if not re.search("[\n:]", text.strip()) and "/" in text:
        text = "\n".join(row.strip(" ") for row in text.strip().strip("/").split("/"))
    for number, line in enumerate(re.split(r"\r\n|[\r\n]|\\n", text), 1):
        line = _COMMENT.sub("", line) if "#" in symbols else re.sub(r"(^|\s)#.*", "", line)
        line = _ASIDE.sub("", line)
        yield from ((number, part) for part in (line.split(";") if ":" in line else [line]))


def _require_own_captions(
    rules: Rules, state: Ints, captions: list[Numbered], keys: Sequence[str]
) -> None:
    """Refuse a line of words, unless our terminal prints it with this board, as it does the key."""
    if not captions:
        return

    def gist(line: str) -> str:
        """Leave out what changes as the game goes on: the scores, and the order of play."""
        head, _, tail = line.partition(":")
        return re.sub(r"[\d\s,.]", "", head + re.sub("|".join(map(re.escape, seats)), "", tail))

    seats = [rules.name_of_seat(state, seat) for seat in range(rules.seats)]
    picture = rules.draw(state.copy())
    words = sorted((s.centre, s.text) for s in picture.shapes if isinstance(s, Label))
    labels = " ".join(text for _, text in words if _WORD.search(text))
    printed = [*(rules.text(state.copy()) or "").split("\n"), picture.caption, labels]
    printed += ["X is black, and O is white.", rules.click_help(state.copy())]
    gists = [gist(line) for line in printed]
    for number, line in captions:
        if not any(own.startswith(gist(line)) for own in gists):
            remedy = f"remove it, begin it with #, or say it with {': or '.join(keys[1:])}:"
            raise at_line(number, f"has {line.strip()[:60]!r}, which is not understood; {remedy}")


def _enter(plan: BoardPlan, state: Ints, key: str, value: str, listed: dict[str, str]) -> None:
    """Put on the board what a line such as `red: a1 b2` or `ball: e7` says."""
    if note := next((note for note in plan.notes if _folded(note.name) == key), None):
        state[note.field] = _mark(note, _folded(value)).value
        return
    for place in _places_in(value, {_folded(place.name): place for place in plan.places}):
        state[place.field] = _mark(place, key).value
        if listed.setdefault(place.name, key) != key:
            raise UserError(f"{place.name} is listed as both {listed[place.name]} and {key}")


def _mark(place: Place, name: str) -> Mark:
    for mark in place.marks:
        if mark.name == name:
            return mark
    raise UserError(f"{place.name} cannot be {name!r}")


def _places_in(value: str, places: dict[str, Place]) -> Iterator[Place]:
    """A line may be named from either end, and a region with a space for its hyphen."""
    for part in map(_folded, value.split(",")):
        whole = part if part in places else part.replace(" ", "-")
        for word in [whole] if whole in places else part.split():
            if not (place := places.get(word) or places.get("-".join(word.split("-")[::-1]))):
                raise UserError(f"{word!r} is not a place on this board")
            yield place


def _drawn(
    rules: Rules, plan: BoardPlan, lines: list[Numbered], symbols: set[str]
) -> Iterator[tuple[Place, Mark]]:
    """Yield each place with the mark that the rows of a diagram give it."""
    if not plan.rows:
        kind, first = _kinds(place.marks[1:] for place in plan.places)[0], plan.places[0].name
        number = next((number for number, line in lines if line.strip()), 1)
        example = f"a position of {rules.name} lists its places, as in '{kind}: {first}'"
        raise at_line(number, f"is no list; {example}")
    places = {place.name: place for place in plan.places}
    wanted = [[places[name] for name in row if name in places] for row in plan.rows]
    if plan.tidy:
        rows = [Row(number, row) for number, row in plan.tidy(lines)]
    else:
        rows = rows_in(lines, symbols, list(map(len, wanted)), is_rhombus=_is_rhombus(wanted))
    for row in rows:
        if strange := [symbol for symbol in row.symbols if symbol not in symbols]:
            known = ", ".join(f"{mark.symbol} ({mark.name})" for mark in wanted[0][0].marks)
            raise at_line(row.line, f"has {strange[0]!r}, which is not one of {known}")
    if len(rows) != len(wanted):
        raise UserError(
            f"the diagram has {len(rows)} rows, and this board of {rules.name} has {len(wanted)}"
        )
    spelled: dict[Mark, str] = {}
    for row, own in zip(rows, wanted):
        if (count := len(row.symbols)) != len(own):
            raise at_line(row.line, f"has {count} places, and that row of the board {len(own)}")
        for symbol, place in zip(row.symbols, own):
            if (mark := _by_symbol(place).get(symbol)) is None:
                raise at_line(row.line, f"has {symbol!r} for {place.name}, which cannot hold that")
            if symbol.isalpha() and spelled.setdefault(mark, symbol) != symbol:
                both = f"has {symbol!r}, and {spelled[mark]!r} is {mark.name} too"
                raise at_line(row.line, f"{both}; keep to one, and write . for an empty place")
            yield place, mark


def _is_rhombus(rows: list[list[Place]]) -> bool:
    """Tell whether the top row is drawn further right than the bottom one, as in Hex."""
    shapes = [row[0].shape for row in (rows[0], rows[-1]) if row]
    lefts = [min(shape.points)[0] for shape in shapes if isinstance(shape, Patch)]
    return len(set(map(len, rows))) == 1 and len(lefts) == 2 and lefts[0] > lefts[1] + 0.25


def _by_symbol(place: Place) -> dict[str, Mark]:
    """A colour's initial does as well as its symbol, and a dash for an empty place."""
    initials = {mark.name[0].upper(): mark for mark in place.marks if mark.name == mark.ink}
    return {"-": place.marks[0]} | initials | {mark.symbol.upper(): mark for mark in place.marks}


def _kinds(marks: Iterable[Iterable[Mark]]) -> list[str]:
    return list(dict.fromkeys(mark.name for own in marks for mark in own))


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(name.split()).strip("\"'").casefold())
    return re.sub("[\u0300-\u036f]", "", letters)
