"""Read the main line of an SGF record of a game of stones, in the words of a GTP dialect."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sgfmill import sgf_grammar

from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.textfiles import read_text
from pencilzero.envs.dialects import BLACK, SWAP_WORDS, WHITE, Dialect

PASS, RESIGN = "pass", "resign"
_GO, _GOMOKU, _HEX = "1", "4", "11"  # HexGui stores Y as Hex, and GoGui any game as Go.
_COLOURS = {"B": BLACK, "W": WHITE}
_LARGEST_WITH_TT_AS_PASS = 19

Node = dict[str, list[str]]


class Step(NamedTuple):
    colour: int
    vertex: str
    """A point, a word for the swap, PASS or RESIGN."""
    is_move: bool
    """If not, the stone was set up."""


class SgfGame(NamedTuple):
    size: int
    steps: list[Step]
    to_move: int | None
    """Who is to move after the last step, where the record says so."""


def read_sgf(path: str | Path, dialect: Dialect) -> SgfGame:
    """The rules are not consulted: whoever plays the steps finds out whether they are legal."""
    text = read_text(path)
    try:
        return _game_of(_main_line(text), dialect)
    except ValueError as error:  # The parser's own errors are plain ValueErrors.
        raise UserError(f"{path}: {error}") from None


def _main_line(text: str) -> list[Node]:
    tree, *others = sgf_grammar.parse_sgf_collection(text.encode())
    if others:
        raise UserError(f"it holds {len(others) + 1} games; save the one to load by itself")
    return [
        {key: [value.decode().strip().lower() for value in node[key]] for key in node}
        for node in sgf_grammar.main_sequence_iter(tree)
    ]


def _game_of(nodes: list[Node], dialect: Dialect) -> SgfGame:
    root, kinds = nodes[0], [_HEX] if dialect.slant else [_GO, _GOMOKU]
    if (kind := root.get("GM", kinds)[0]) not in kinds:
        raise UserError(f"it records another game: GM[{kind}], not GM[{'] or GM['.join(kinds)}]")
    written = root.get("SZ", ["11" if dialect.slant else "19"])[0]
    if not (square := re.fullmatch(r"([0-9]{1,2})(:\1)?", written)):
        raise UserError(f"SZ[{written}] is not the size of a square board")
    size, steps, to_move = int(square[1]), list[Step](), None
    for node in nodes:
        emptied = {_vertex(point, size, dialect) for point in _points(node.get("AE", []))}
        if removed := emptied & {step.vertex for step in steps}:
            raise UserError(f"it takes the stone at {min(removed)} off the board")
        if new := list(_steps_in(node, size, dialect)):
            steps, to_move = steps + new, None
        if "PL" in node:
            to_move = _COLOURS.get(node["PL"][0].upper())
    # In Hex, Little Golem writes W for whoever moves first and joins the rows, which is Black.
    if dialect.slant and "littlegolem" in root.get("SO", [""])[0] and steps and steps[0].colour:
        steps = [step._replace(colour=1 - step.colour) for step in steps]
    return SgfGame(size, steps, to_move)


def _steps_in(node: Node, size: int, dialect: Dialect) -> Iterator[Step]:
    for key, colour in _COLOURS.items():
        for point in _points(node.get(f"A{key}", [])):
            yield Step(colour, _vertex(point, size, dialect), is_move=False)
    for key, colour in _COLOURS.items():
        for move in node.get(key, []):
            if move in ("", PASS) or (move == "tt" and size <= _LARGEST_WITH_TT_AS_PASS):
                yield Step(colour, PASS, is_move=True)
            elif move in (RESIGN, "forfeit"):
                yield Step(colour, RESIGN, is_move=True)
            else:
                vertex = move if move in SWAP_WORDS else _vertex(move, size, dialect)
                yield Step(colour, vertex, is_move=True)


def _points(values: list[str]) -> Iterator[str]:
    """A list of points, in which `aa:bc` stands for a rectangle."""
    for value in values:
        if re.fullmatch("[a-z]{2}:[a-z]{2}", value):
            left, top, _, right, bottom = map(ord, value)
            for col in range(min(left, right), max(left, right) + 1):
                for row in range(min(top, bottom), max(top, bottom) + 1):
                    yield chr(col) + chr(row)
        elif value:
            yield value


def _vertex(point: str, size: int, dialect: Dialect) -> str:
    """Hex writes points as GTP does. Two letters are the column, and the row from the top."""
    if dialect.slant and re.fullmatch("[a-z][0-9]+", point):
        return point
    if re.fullmatch("[a-z]{2}", point):
        col, row = (ord(letter) - ord("a") for letter in point)
        if col < min(size, len(dialect.letters)) and row < size:
            return f"{dialect.letters[col]}{row + 1 if dialect.slant else size - row}"
    raise UserError(f"{point!r} is not a point of a board of size {size}")
