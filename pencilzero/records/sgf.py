"""SGF records of games of stones. Only the main line is read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sgfmill import sgf_grammar

from pencilzero import __version__
from pencilzero.base.errors import UserError
from pencilzero.base.text import read_text
from pencilzero.envs import registry
from pencilzero.envs.notation.dialects import (
    BLACK,
    COLOURS,
    SWAP,
    SWAP_WORDS,
    WHITE,
    Dialect,
    Translator,
)
from pencilzero.records.record import Context, Record
from pencilzero.records.stones import PASS, RESIGN, Step, StoneGame, record_of

SIGN = re.compile(r"\(\s*;\s*[A-Za-z]+\s*\[")
_GO, _GOMOKU, _HEX = "1", "4", "11"  # HexGui stores Y as Hex, and GoGui any game as Go.
_COLOURS = {"B": BLACK, "W": WHITE}
_LARGEST_WITH_TT_AS_PASS = 19
_NAMES = "PB", "PW"
_WRITTEN = {"FF", "GM", "CA", "SZ", "AP", "RU", "SW", "RE", "AB", "AW", "PL", *_NAMES, *_COLOURS}

Node = dict[str, list[str]]


def read_sgf(path: str | Path, name: str) -> StoneGame:
    """The rules are not consulted: whoever plays the steps finds out whether they are legal."""
    text = read_text(path)
    try:
        nodes, *others = split(text)
        if others:
            raise UserError(f"it holds {len(others) + 1} games; save the one to load by itself")
        return stones_of(nodes, name)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def split(text: str, _: Context | None = None) -> list[list[Node]]:
    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode(errors="replace"))
    except ValueError as error:
        raise UserError(str(error)) from None
    return [
        [{key: [_text(key, value) for value in node[key]] for key in node} for node in main_line]
        for main_line in map(sgf_grammar.main_sequence_iter, trees)
    ]


def read(nodes: list[Node], context: Context) -> Record:
    name = name_of(nodes, context.game)
    return record_of(name, stones_of(nodes, name), context)


def name_of(nodes: list[Node], likely: str | None) -> str:
    """Our own files name their rules. Little Golem's name only their event."""
    root, dialects = nodes[0], _dialects()
    named = [root.get("RU", [""])[0], root.get("EV", [""])[0].partition(".")[0]]
    if said := next((name for name in named if name in dialects), None):
        return said
    kind = root.get("GM", [None])[0]
    if likely in dialects and kind in (None, *_kinds(dialects[likely])):
        return str(likely)
    if fitting := [name for name, dialect in dialects.items() if kind == dialect.sgf]:
        return fitting[0]
    if kind is None:
        raise UserError("it does not say what game it is; name that, as in env=hex")
    raise UserError(f"it records a game that we do not have: GM[{kind}]")


def stones_of(nodes: list[Node], name: str) -> StoneGame:
    root, dialect = nodes[0], _dialects()[name]
    kinds = _kinds(dialect)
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
    is_golem = bool(dialect.slant) and "littlegolem" in root.get("SO", [""])[0]
    if is_golem and steps and steps[0].colour:
        steps = [step._replace(colour=1 - step.colour) for step in steps]
    elif won := re.fullmatch(r"([bw])\+r(esign)?", root.get("RE", [""])[0]):
        steps.append(Step(1 - _COLOURS[won[1].upper()], RESIGN))
    players = tuple(root[key][0] for key in _NAMES) if root.keys() >= set(_NAMES) else ()
    return StoneGame(size, steps, to_move, players, is_golem or root.get("SW") == ["yes"])


def write(record: Record) -> str:
    """Hex and Y as HexGui writes them. `RU` and `SW` keep the game's name and its swap rule."""
    game, start = record.game, record.states[0]
    if game.name not in _dialects():
        raise UserError(f"SGF has no form for {game.name}; save it as .json")
    words = Translator(game)
    root = {"FF": ["4"], "GM": [words.dialect.sgf], "CA": ["UTF-8"], "SZ": [str(words.size)]}
    root |= {"AP": [f"pencilzero:{__version__}"], "RU": [game.name]}
    root |= {"SW": ["yes"]} if game.options.get(SWAP) else {}
    root |= {key: [name] for key, name in zip(_NAMES, record.players)}
    if record.state.is_over:
        returns = record.state.returns
        root["RE"] = [f"{record.seat_name(returns.index(1))[0]}+" if 1 in returns else "0"]
    elif record.resigned is not None:
        root["RE"] = [f"{record.seat_name(1 - record.resigned)[0]}+R"]
    if record.is_set_up:
        for move, colour in words.stones(start).items():
            root.setdefault(f"A{COLOURS[colour][0].upper()}", []).append(_point(words, move))
        root["PL"] = [game.rules.name_of_seat(start.array, start.to_move)[0]]
    moves = [
        {game.rules.name_of_seat(state.array, state.to_move)[0]: [_point(words, move)]}
        for state, move in zip(record.states, record.moves)
    ]
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {key: [sgf_grammar.escape_text(value.encode()) for value in node[key]] for key in node}
        for node in (root, *moves)
    ]
    return sgf_grammar.serialise_game_tree(tree).decode()


def is_saved_game(file: Path) -> bool:
    """Tell whether `write` wrote a file, and nobody has added comments or variations since."""
    tree, *others = sgf_grammar.parse_sgf_collection(file.read_bytes())
    is_plain = not (others or tree.children) and all(n.keys() <= _WRITTEN for n in tree.sequence)
    return is_plain and tree.sequence[0]["AP"][0].startswith(b"pencilzero:")


def _dialects() -> dict[str, Dialect]:
    rules: list[Any] = list(map(registry.rules_of, registry.games()))
    return {game.name: game.gtp for game in rules if hasattr(game, "gtp")}


def _kinds(dialect: Dialect) -> list[str]:
    return [_HEX] if dialect.slant else [_GO, _GOMOKU]


def _text(key: str, value: bytes) -> str:
    text = sgf_grammar.simpletext_value(value).decode(errors="replace").strip()
    return text if key in _NAMES else text.lower()


def _point(words: Translator, move: str) -> str:
    if move in SWAP_WORDS:
        return "swap-sides" if move == SWAP else move
    vertex = words.vertices[move]
    col, row = words.dialect.letters.index(vertex[0]), words.size - int(vertex[1:])
    return vertex if words.dialect.slant else chr(ord("a") + col) + chr(ord("a") + row)


def _steps_in(node: Node, size: int, dialect: Dialect) -> Iterator[Step]:
    for key, colour in _COLOURS.items():
        for point in _points(node.get(f"A{key}", [])):
            yield Step(colour, _vertex(point, size, dialect), is_move=False)
    for key, colour in _COLOURS.items():
        for move in node.get(key, []):
            if move in ("", PASS) or (move == "tt" and size <= _LARGEST_WITH_TT_AS_PASS):
                yield Step(colour, PASS)
            elif move in (RESIGN, "forfeit"):
                yield Step(colour, RESIGN)
            else:
                vertex = move if move in SWAP_WORDS else _vertex(move, size, dialect)
                yield Step(colour, vertex)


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
