"""SGF records of games of stones. Only the main line is read."""

import codecs
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from sgfmill import sgf_grammar

from pencilzero import __version__
from pencilzero.base.errors import UserError, errors_in
from pencilzero.base.text import decode, read_bytes
from pencilzero.envs import registry
from pencilzero.envs.notation.dialects import BLACK, SWAP, SWAP_WORDS, WHITE, Dialect, Translator
from pencilzero.records.record import Context, Record, read_result
from pencilzero.records.stones import PASS, RESIGN, Step, StoneGame, gomoku_rule, record_of

SIGN = re.compile(r"\(\s*;\s*[A-Za-z]+\s*\[")
_GO, _GOMOKU, _HEX = "1", "4", "11"  # HexGui stores Y as Hex, and GoGui any game as Go.
_COLOURS = {"B": BLACK, "W": WHITE}
_PLAYERS = {"b": BLACK, "black": BLACK, "1": BLACK, "w": WHITE, "white": WHITE, "2": WHITE}
_GOLEM_EVENT = re.compile(r"hex\.\w+\.")
_FREE = "free_start"
_LARGEST_WITH_TT_AS_PASS = 19
_NAMES = "PB", "PW"
_CHARSET = re.compile(rb"[;\]]\s*+CA\s*\[\s*(?!(?i:utf|us-ascii|ascii))([\w.-]+)\s*\]")
# Programs name these encodings, and write the larger ones that Windows has under those names.
_SUPERSETS = {"shift_jis": "cp932", "sjis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
_BETWEEN_GAMES = re.compile(rb"(?:\s|#.*)*+")
_WELL_FORMED = re.compile(rb"(?:[\s;()]|[A-Za-z]++(?:\s*+\[(?:[^\\\]]|\\.)*+\])++)*+", re.DOTALL)
_WRITTEN = {"FF", "GM", "CA", "SZ", "AP", "RU", "SW", "RE", "AB", "AW", "PL", *_NAMES, *_COLOURS}

Node = dict[str, list[str]]


def read_sgf(path: str | Path, name: str) -> StoneGame:
    """Read a file's stones. Whoever plays the steps finds out whether they are legal."""
    text = text_of(read_bytes(path), path)
    with errors_in(path):
        nodes, *others = _games(text)
        if others:
            raise UserError(f"it holds {len(others) + 1} games; save the one to load by itself")
        return _stones_of(nodes, name)


def text_of(data: bytes, path: str | Path) -> str:
    """Decode a record as its CA says, since a byte of a name may look like a bracket."""
    declared = _CHARSET.search(data) if not data.startswith(codecs.BOM_UTF8) else None
    name = declared[1].decode() if declared else ""
    return decode(data, path, _SUPERSETS.get(name.lower().replace("-", "_"), name))


def _games(text: str) -> list[list[Node]]:
    """Return the main line of each game. sgfmill would skip what stands between the games."""
    data, games, end = text.encode(errors="replace"), list[list[Node]](), 0
    while (start := _end_of(_BETWEEN_GAMES, data, end)) < len(data) or not games:
        end = sgf_grammar.tokenise(data, start)[1]
        if not re.match(rb"\(\s*;", data[start:end]):
            raise _misplaced(data, start, "is no SGF data; remove it")
        try:
            nodes = sgf_grammar.main_sequence_iter(sgf_grammar.parse_sgf_game(data[start:end]))
        except ValueError as error:
            fault = _end_of(_WELL_FORMED, data, start)  # sgfmill does not say where.
            if fault == len(data) or fault > _end_of(_BETWEEN_GAMES, data, end):
                raise _misplaced(data, start, f"begins a damaged game: {error}") from None
            remedy = "is no SGF; remove it, or write a ] that is part of a text as \\]"
            raise _misplaced(data, fault, remedy) from None
        games.append([{key: [_text(key, v) for v in node[key]] for key in node} for node in nodes])
    return games


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    return found.end() if (found := pattern.match(data, start)) else start


def _misplaced(data: bytes, at: int, problem: str) -> UserError:
    line, text = data.count(b"\n", 0, at) + 1, data[at : at + 20].partition(b"\n")[0]
    return UserError(f"line {line}: {text.decode(errors='ignore')!r} {problem}")


def read(text: str, context: Context) -> Record:
    nodes = context.pick(_games(text))
    name = _name_of(nodes[0], context.game)
    return record_of(name, _stones_of(nodes, name), context)


def _name_of(root: Node, likely: str | None) -> str:
    """Return the game's name. Our own files have it in RU, and Little Golem's in their event."""
    dialects, kind = _dialects(), root.get("GM", [None])[0]
    names = [root.get("RU", [""])[0].partition(" ")[0], root.get("EV", [""])[0].partition(".")[0]]
    if likely in dialects and kind in (None, *_kinds(dialects[likely])):
        names.append(likely)
    names += [name for name, dialect in dialects.items() if kind == dialect.sgf]
    if known := [name for name in names if name in dialects]:
        return known[0]
    if kind is None:
        raise UserError("it does not say what game it is; name that, as in env=hex")
    raise UserError(f"it records a game that we do not have: GM[{kind}]")


def _stones_of(nodes: list[Node], name: str) -> StoneGame:
    root, dialect = nodes[0], _dialects()[name]
    kinds = _kinds(dialect)
    if (kind := root.get("GM", kinds)[0]) not in kinds:
        raise UserError(f"it records another game: GM[{kind}], not GM[{'] or GM['.join(kinds)}]")
    written = root.get("SZ", ["11" if dialect.slant else "19"])[0]
    if not (square := re.fullmatch(r"([0-9]{1,2})(:\1)?", written)):
        raise UserError(f"SZ[{written}] is not the size of a square board")
    size, steps, placed, to_move = int(square[1]), list[Step](), set[str](), None
    for node in nodes:
        if removed := placed.intersection(_vertices(node.get("AE", []), size, dialect)):
            raise UserError(f"it takes the stone at {min(removed)} off the board")
        for step in _steps_in(node, size, dialect):
            steps.append(step)
            placed.add(step.vertex)
            to_move = None
        for player in node.get("PL", []):
            if (to_move := _PLAYERS.get(player)) is None:
                raise UserError(f"PL[{player}] names no colour; write PL[B] or PL[W]")
    rules, event, source = (root.get(key, [""])[0] for key in ("RU", "EV", "SO"))
    options: dict[str, Any] = gomoku_rule(rules) if name == "gomoku" else {}
    result = read_result(next((node["RE"][0] for node in nodes if "RE" in node), ""))
    if rules.startswith("gomoku"):
        # Our own files name only what is not the default. Other programs mean either rule by this
        # word, so a game that was won on the board is left to show which.
        is_ours = root.get("AP", [""])[0].startswith("pencilzero:")
        if is_ours or not result or result.cause or result.loser is None:
            options.setdefault("rule", "standard")
        options |= {_FREE: True} if _FREE in rules else {}
    # In Hex, Little Golem writes the moves of Black, who begins and joins the rows, as W.
    is_golem = dialect.slant and ("littlegolem" in source or _GOLEM_EVENT.match(event))
    if is_golem and steps and steps[0].colour:
        steps = [step._replace(colour=1 - step.colour) for step in steps]
    if dialect.swap and (is_golem or root.get("SW") == ["yes"]):
        options[SWAP] = True
    players = tuple(root.get(key, ["?"])[0] for key in _NAMES) if root.keys() & _NAMES else ()
    return StoneGame(size, steps, to_move, players, result, options)


def write(record: Record) -> str:
    """Write a game as HexGui or GoGui does. `RU` keeps its name and rules, and `SW` its swap."""
    game, start = record.game, record.states[0]
    if game.name not in _dialects():
        raise UserError(f"SGF has no form for {game.name}; save it as .json")
    words = Translator(game)
    kind = _kinds(words.dialect)[0]  # GoGui refuses any game but Go, also Gomoku's GM[4].
    root = {"FF": ["4"], "GM": [kind], "CA": ["UTF-8"], "SZ": [str(words.size)]}
    root |= {"AP": [f"pencilzero:{__version__}"], "RU": [game.name]}
    root["RU"][0] += " freestyle" * (game.options.get("rule") == "freestyle")
    root["RU"][0] += f" {_FREE}" * game.options.get(_FREE, False)
    root |= {"SW": ["yes"]} if game.options.get(SWAP) else {}
    for seat, player in enumerate(record.players):
        root[f"P{game.rules.name_of_seat(start.array, seat)[0]}"] = [player]
    if record.state.is_over:
        returns = record.state.returns
        root["RE"] = [f"{record.seat_name(returns.index(1))[0]}+" if 1 in returns else "0"]
    elif record.result:
        loser, letter = record.result.loser, record.result.cause[:1].upper()
        root["RE"] = ["0" if loser is None else f"{record.seat_name(1 - loser)[0]}+{letter}"]
    if record.is_set_up:
        for move, colour in words.stones(start).items():
            root.setdefault(f"A{'BW'[colour]}", []).append(_point(words, move))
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
    words = {"": PASS, PASS: PASS, RESIGN: RESIGN, "forfeit": RESIGN} | {w: w for w in SWAP_WORDS}
    words |= {"tt": PASS} if size <= _LARGEST_WITH_TT_AS_PASS else {}
    for key, colour in _COLOURS.items():
        for vertex in _vertices(node.get(f"A{key}", []), size, dialect):
            yield Step(colour, vertex, is_move=False)
    for key, colour in _COLOURS.items():
        for move in node.get(key, []):
            yield Step(colour, words.get(move) or _vertex(move, size, dialect))


def _vertices(points: list[str], size: int, dialect: Dialect) -> Iterator[str]:
    """Read a list of points, in which `aa:bc` stands for a rectangle."""
    for point in points:
        if re.fullmatch("[a-z]{2}:[a-z]{2}", point):
            (left, right), (top, bottom) = (sorted(map(ord, point[at::3])) for at in (0, 1))
            for col, row in product(range(left, right + 1), range(top, bottom + 1)):
                yield _vertex(chr(col) + chr(row), size, dialect)
        elif point:
            yield _vertex(point, size, dialect)


def _vertex(point: str, size: int, dialect: Dialect) -> str:
    """Hex writes points as GTP does. Two letters are the column, and the row from the top."""
    if dialect.slant and re.fullmatch("[a-z][0-9]+", point):
        return point
    if re.fullmatch("[a-z]{2}", point):
        col, row = (ord(letter) - ord("a") for letter in point)
        if col < min(size, len(dialect.letters)) and row < size:
            return f"{dialect.letters[col]}{row + 1 if dialect.slant else size - row}"
    raise UserError(f"{point!r} is not a point of a board of size {size}")
