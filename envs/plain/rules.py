"""The adapter that makes `Rules` of a `PythonGame`, so that all else takes it as any other game."""

import functools
import inspect
import math
import types
import typing
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.layout import CHANCE, Ints, Table, blank
from pencilzero.envs.core.options import declared_options, option
from pencilzero.envs.core.picture import Ending, Picture
from pencilzero.envs.core.rules import Hooks, Rules
from pencilzero.envs.core.symmetry import Symmetry
from pencilzero.envs.inferring.reading import Reading
from pencilzero.envs.plain import hooks
from pencilzero.envs.plain.faults import Fault
from pencilzero.envs.plain.game import DECLARED, PythonGame
from pencilzero.envs.plain.members import Members, Position, has_method
from pencilzero.envs.plain.positions import Node, Positions
from pencilzero.envs.plain.trial import Findings, try_out
from pencilzero.envs.plain.viewing import reading_of, symmetries_of

_SEAT_INKS = {"First": "black", "Second": "white", "Third": "red", "Fourth": "blue"}
_FACTS = {"title": str, "notation": str, "version": int, "samples": Sequence, "inventor": str}
"""What a class may say of itself as `Rules` do."""
_HOOKS = Hooks(hooks.legal, hooks.apply, hooks.encode, hooks.heuristic, hooks.odds, hooks.returns)
_MOVES_IN_NOTATION = 12


class _Parts(NamedTuple):
    findings: Findings
    reading: Reading
    images: Table
    sources: Table
    positions: Positions


class PlainRules(Rules):
    """The rules of a `PythonGame`. `rules_of_class` makes a subclass of this for each."""

    kind: ClassVar[type[PythonGame]]
    is_compiled = False
    seat_inks = _SEAT_INKS  # type: ignore[assignment]
    click_hint = "Choose a move."

    def __post_init__(self) -> None:
        """Make the start, so that options that clash are refused now."""
        members = self.members
        names = members.fact("seat_names", _seat_names(members.seats))
        # These are facts of the class in a compiled game. Here they may follow from the options.
        vars(self).update(seats=members.seats, seat_names=tuple(map(str, names)))
        vars(self)["title"] = members.fact("title", self.title)
        vars(self)["notation"] = members.fact("notation", None) or _notation(members)

    @cached_property
    def members(self) -> Members:
        return Members(self.kind, {name: vars(self)[name] for name in declared_options(type(self))})

    @cached_property
    def parts(self) -> _Parts:
        return _parts_of(self)

    def position_of(self, state: Ints) -> Position:
        """Return the game's own object for a state. It is shared, so it must not be changed."""
        return self.parts.positions.about(state, lambda node: node.position)

    def tables(self) -> hooks.Tables:
        _, reading, images, sources, positions = self.parts
        return hooks.Tables(positions.callee, positions.body, images, sources, reading.tables)

    def setup(self) -> Ints:
        positions, observed = self.parts.positions, 2 * math.prod(self.parts.reading.shape)
        state = blank(positions.body + max(self.longest(), observed))
        state[: positions.body] = np.frombuffer(positions.root.state, np.int16)
        return state

    def actions(self) -> Sequence[str]:
        return self.members.names

    def outcomes(self) -> Sequence[str]:
        return [self.members.names[action] for action in self.members.moves[True]]

    def longest(self) -> int:
        return self.parts.findings.longest

    def usual_longest(self) -> int:
        return self.parts.findings.longest_seen

    def is_graded(self) -> bool:
        return self.parts.findings.is_graded

    def encoding(self) -> Encoding:
        return self.parts.reading.encoding

    def symmetries(self) -> Sequence[Symmetry]:
        """A line need not have an image, so a state only notes which symmetry to show it under."""
        numbered = list(enumerate(self.parts.images))[1:]
        return [Symmetry(image, {}, {hooks.SYMMETRY: np.array([n])}) for n, image in numbered]

    def keep_for_learning(self, states: Ints) -> None:
        self.parts.positions.keep(states)

    def key_of(self, state: Ints) -> Hashable:
        """The line that stands for a position changes when that is forgotten and met again."""
        positions = self.parts.positions
        if not positions.is_hashable or state[hooks.SYMMETRY] or state[hooks.LENGTH] == hooks.KEPT:
            return state.tobytes()
        return positions.about(state, lambda node: positions.key_of(node.position, node.line))

    def scores(self, state: Ints) -> Sequence[float] | None:
        return self.parts.positions.about(state, lambda node: self.members.scores(node.position))

    def move_names(self, state: Ints) -> Mapping[int, str] | None:
        if self._has_fixed_words:
            return None
        return self.parts.positions.about(state, self._names_at)

    def text(self, state: Ints) -> str | None:
        has_own = self.kind.__str__ is not object.__str__
        if not has_own and has_method(self.kind, "draw"):
            return None
        describe = str if has_own else attributes_in_words
        return self.parts.positions.about(state, lambda node: describe(node.position))

    def draw(self, state: Ints) -> Picture:
        if not has_method(self.kind, "draw"):
            return Picture()
        return self.parts.positions.about(state, _picture_at)

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        if self.parts.positions.about(state, lambda node: self.members.turn(node.position)[1]):
            return Ending(f"The limit of {self.longest()} moves is reached.")
        return Ending("No move is left.")

    @cached_property
    def _has_fixed_words(self) -> bool:
        """Whether each move has one name, in one word, that no other has in any letter case."""
        names = self.members.names
        is_plain = all(self.split_moves(name) == [name] for name in names)
        is_plain = is_plain and len({name.casefold() for name in names}) == len(names)
        return is_plain and not has_method(self.kind, "name_of")

    def _names_at(self, node: Node) -> dict[int, str]:
        fixed, moves = self.members.names, self.members.moves[node.mover == CHANCE]
        if not has_method(self.kind, "name_of"):
            return {action: fixed[action] for action in node.legal}
        given = (node.position.name_of(moves[action]) for action in node.legal)
        names = [" ".join(str(name).split()) for name in given]
        counts = Counter(names)  # A name that does not tell its move apart is of no use.
        return {a: n if n and counts[n] == 1 else fixed[a] for a, n in zip(node.legal, names)}

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.kind, {n: vars(self)[n] for n in declared_options(type(self))})


@functools.cache
def rules_of_class(kind: type[PythonGame]) -> type[PlainRules]:
    """Return the rules of a named class, and register them when they are first made."""
    options = dict(_options_of(kind))
    body: dict[str, Any] = {
        "__module__": kind.__module__,
        "__doc__": kind.__doc__,
        "__annotations__": {name: annotation for name, (annotation, _) in options.items()},
        "kind": kind,
        "hooks": _HOOKS if has_method(kind, "heuristic") else _HOOKS._replace(heuristic=None),
    }
    for name, wanted in (_FACTS | {"seats": int, "seat_names": Sequence}).items():
        if isinstance(value := getattr(kind, name, None), wanted):
            body[name] = value
    body.setdefault("seat_names", _seat_names(body.get("seats", 2)))
    helps = getattr(kind, "option_help", {})
    for name, (_, default) in options.items():
        body[name] = option(default, helps.get(name, ""), changes="rules")
    keywords = {"name": vars(kind)["_game_name"]}
    return types.new_class(kind.__name__, (PlainRules,), keywords, lambda own: own.update(body))


def register_declared() -> None:
    """Register the rules of each `PythonGame` that has been defined since the last call."""
    while DECLARED:
        rules_of_class(DECLARED.pop(next(iter(DECLARED))))


def attributes_of(position: Position) -> dict[str, Any]:
    """Return what an object holds, by name."""
    slots = (name for kind in type(position).__mro__ for name in vars(kind).get("__slots__", ()))
    held = {name: getattr(position, name) for name in slots if hasattr(position, name)}
    return held | getattr(position, "__dict__", {})


def attributes_in_words(position: Position) -> str:
    """Return the text of a position whose class has none: a line for each public attribute."""
    shown = [(name, str(value)) for name, value in attributes_of(position).items()]
    return "\n".join(
        f"{name}:\n{value}" if "\n" in value else f"{name}: {value}"
        for name, value in shown
        if not name.startswith("_") and name not in ("actions", "outcomes")
    )


@functools.cache
def _parts_of(rules: PlainRules) -> _Parts:
    """Equal rules share their parts, which take a moment to find."""
    findings, reading = try_out(rules.members), reading_of(rules.members)
    positions = Positions(rules.members, findings, reading.shape)
    return _Parts(findings, reading, *symmetries_of(rules.members, reading.shape), positions)


def _options_of(kind: type[PythonGame]) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """Yield the name, type and default of each keyword argument that a command could give."""
    simple = bool, int, float, str
    for name, given in inspect.signature(kind).parameters.items():
        default, is_taken = given.default, name in dir(PlainRules) or name in ("name", "kind")
        if given.kind is given.POSITIONAL_ONLY or (is_taken and name != "seats"):
            continue
        words = inspect.formatannotation(given.annotation).replace("Optional", "")
        named = [own for own in simple if words.strip("'[]").split(" | ")[0] == own.__name__]
        if default is None and named:
            yield name, (named[0] | None, None)
        elif type(default) in simple:
            yield name, (float if named == [float] else type(default), default)
        elif _is_tuple_of(default, simple):
            whole = bool(default) and all(type(item) is int for item in default)
            yield name, (tuple[int, ...] if whole else tuple[typing.Any, ...], default)


def _is_tuple_of(value: Any, simple: tuple[type, ...]) -> bool:
    return type(value) is tuple and all(type(v) in simple or _is_tuple_of(v, simple) for v in value)


def _seat_names(seats: int) -> tuple[str, ...]:
    return tuple(_SEAT_INKS)[:seats] if seats > 1 else ("Solver",)


def _notation(members: Members) -> str:
    if has_method(members.kind, "name_of"):
        return ""
    names = [f"`{members.names[action]}`" for action in members.moves[False]]
    if len(names) > _MOVES_IN_NOTATION:
        return f"Moves are written as in {names[0]} and {names[-1]}."
    return f"The moves are {', '.join(names)}."


def _picture_at(node: Node) -> Picture:
    picture = type(node.position).draw(node.position)
    if not isinstance(picture, Picture):
        raise Fault("draw", f"draw() must return a kit.Picture, not {type(picture).__name__}")
    return picture


def _rebuilt(kind: type[PythonGame], options: dict[str, Any]) -> PlainRules:
    return rules_of_class(kind)(**options)
