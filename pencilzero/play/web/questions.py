"""Read what the page asks. Nothing in a request is trusted, and no part of it names a file."""

import functools
import json
import re
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.options import declared_options, parse_options
from pencilzero.envs.core.rules import Rules
from pencilzero.records.record import Record, Result
from pencilzero.settings.schema import LARGEST_SEED, require_within

Value = TypeVar("Value")
Vouched = Callable[[], Iterable[Mapping[str, Any]]]
"""Lists the identities of the games that the server's owner has trained."""

MOST_OPTION_LETTERS = 4000
_KINDS = {
    str: "text",
    int: "a whole number",
    list: "a list",
    dict: "an object",
    bool: "true or false",
}
# Lists are read as YAML, whose anchors can make a few letters into gigabytes.
_PLAIN_LIST = re.compile(r"""[\w\s\[\],.'"+-]*""")


class Question:
    """A request's JSON object. It names a position, from which the server works out all else.

    The options of a game in plain Python declare no limits. So a server that strangers can reach
    gives `vouched`, and takes only those options and the defaults.
    """

    def __init__(self, body: bytes, vouched: Vouched | None = None) -> None:
        self._vouched = vouched
        try:
            self._fields = json.loads(body)
        except (ValueError, RecursionError):
            raise UserError("the request is not JSON") from None
        if not isinstance(self._fields, dict):
            raise UserError("the request must be a JSON object")
        self.options = self.get("options", dict, {})
        self.game = self.game_of(self.get("game", str), self.options)

    def game_of(self, name: str, given: dict[str, Any]) -> Game:
        """Return the game that a request names, if its options are harmless."""
        rules = registry.rules_of(name)
        for option, value in given.items():
            _require_harmless(rules, option, value)
        try:
            options = parse_options(rules, rules.name, given)
        except RecursionError:
            raise UserError("an option has too many lists within lists") from None
        if self._vouched and not rules.is_compiled and (asked := unusual_options(rules, options)):
            trained = (game["options"] for game in self._vouched() if game["name"] == rules.name)
            if all(asked != unusual_options(rules, own) for own in trained):
                raise UserError(
                    f"a shared server plays {rules.name} only with its usual options, or those of "
                    "a run that it offers"
                )
        return _built(rules(**options))

    def get(self, key: str, kind: type[Value], default: Value | None = None) -> Value:
        value = self._fields.get(key, default)
        if type(value) is not kind:
            raise UserError(f"{key} must be {_KINDS[kind]}")
        return typing.cast(Value, value)

    def number(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value = self.get(key, int, default)
        require_within(key, value, low, high)
        return value

    def record(self) -> Record:
        """Play the `moves` from the start, and then those that were `typed`."""
        record = self._start()
        moves = list(map(str, self.get("moves", list, [])))
        try:
            record = record.play_all(moves)
        except UserError:  # A link's words may be numbered, run together, or parts of one name.
            record = record.play_all(" ".join(moves))
        for move in record.state.split_moves(self.get("typed", str, "")):
            record = record.play(move)
        return record.between(self.get("players", list, [])).ended(self._result())

    def _result(self) -> Result | None:
        """A record's own result. A `cause` with no seat that has `resigned` is an agreed draw."""
        loser = self.get("resigned", int) if "resigned" in self._fields else None
        is_given = loser is not None or "cause" in self._fields
        return Result(loser, self.get("cause", str, "resign")) if is_given else None

    def _start(self) -> Record:
        if self._fields.get("position") is not None:
            to_move = self.get("to_move", int) if "to_move" in self._fields else None
            return Record.of(self.game.position(self.get("position", str), to_move))
        if self._fields.get("instance") is None:
            return Record.of(self.game.initial())
        seed = self.number("instance", 0, LARGEST_SEED)
        instance = seed, self.number("difficulty", 0, 100, 100) / 100
        return Record.of(_generated(self.game, *instance), instance=instance)


def option_text(value: Any) -> str:
    """An option's value as a form holds it."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, separators=(",", ":")).replace('"', "")


def unusual_options(rules: type[Rules], options: Mapping[str, Any]) -> dict[str, str]:
    """Those that a link must name."""
    usual = {name: option_text(option.default) for name, option in declared_options(rules).items()}
    texts = {name: option_text(options[name]) for name in usual if name in options}
    return {name: text for name, text in texts.items() if text != usual[name]}


def _require_harmless(rules: type[Rules], name: str, value: Any) -> None:
    declared = declared_options(rules)
    if name not in declared:
        raise unknown(f"{rules.name} option", name, declared)
    if not isinstance(value, str):
        raise UserError(f"the option {name} must be sent as text")
    if (built_in := declared[name].built_in) is not None:
        is_unset = value == "null" and declared[name].default is None
        if "\n" not in value and value.lower() not in built_in and not is_unset:
            raise UserError(f"{name} must be {' or '.join([*built_in, 'pasted lines of text'])}")
    elif len(value) > MOST_OPTION_LETTERS:
        raise UserError(f"{name} is too long")
    elif typing.get_origin(kind_of(rules, name)) is tuple and not _PLAIN_LIST.fullmatch(value):
        raise UserError(f"{name} must be a list such as [1,2,3]")


def kind_of(rules: type[Rules], option: str) -> Any:
    """An option's type, without its `| None`."""
    kind = typing.get_type_hints(rules)[option]
    return typing.get_args(kind)[0] if type(None) in typing.get_args(kind) else kind


@functools.lru_cache(maxsize=64)
def _built(rules: Rules) -> Game:
    return registry.build(rules)


@functools.lru_cache(maxsize=256)
def _generated(game: Game, seed: int, difficulty: float) -> State:
    return game.generate(seed, difficulty)
