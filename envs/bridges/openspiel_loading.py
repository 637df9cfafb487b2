"""Load one of OpenSpiel's games from its game string, or say why it cannot be played here."""

import functools
import importlib
import importlib.util
import re
from typing import Any, Final

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.core.layout import MAX_SEATS

_PLAIN_TEXTS: Final = "fen", "history", "pile_sizes", "scoring_type", "string_rep"
"""The only text parameters that are passed on. A game string may come from a stored file, and
other such parameters name files for OpenSpiel to read."""
_WRAPPERS: Final = "add_noise", "cached_tree", "misere", "start_at", "zerosum"
"""These take on the kind of the game that they wrap, whatever kind they are registered as."""
_KINDS: Final = {bool: "true or false", int: "a whole number", float: "a number such as 7.5"}


def import_pyspiel() -> Any:
    """Return the module `pyspiel`. Raises UserError if OpenSpiel is not installed."""
    if importlib.util.find_spec("pyspiel") is None:
        raise UserError("this needs OpenSpiel: pip install 'pencilzero[openspiel]'")
    return importlib.import_module("pyspiel")


@functools.lru_cache(maxsize=64)
def load(text: str) -> Any:
    """Return the `pyspiel.Game` of a game string, such as "hex(board_size=5)".

    Raises UserError, with the cause, if the string is wrong or the game is not one that we play.
    """
    pyspiel, text = import_pyspiel(), re.sub(r"\s*([(),=])\s*", r"\1", text.strip())
    try:
        _check(pyspiel.game_parameters_from_string(text))
        game = pyspiel.load_game(text)
        start = game.new_initial_state()
    except (pyspiel.SpielError, MemoryError) as error:
        raise UserError(f"OpenSpiel refuses {text}: {' '.join(str(error).split())}") from None
    _require_playable(game.get_type())
    if game.num_players() > MAX_SEATS:
        raise UserError(f"{text} has {game.num_players()} seats, and the most is {MAX_SEATS}")
    if game.num_players() > 1 and game.get_type().utility.name not in ("ZERO_SUM", "CONSTANT_SUM"):
        raise UserError(f"{text} cannot be played here: one seat's gain is not the others' loss")
    if start.is_chance_node() and max(start.legal_actions()) >= game.max_chance_outcomes():
        raise UserError(f"{text} cannot be played here: it has more outcomes than it declares")
    return game


def _check(parameters: dict[str, Any]) -> None:
    """Check a game's name and parameters, and those of any game that it wraps, before it loads."""
    kind = _kind_of(parameters.pop("name", ""))
    name, defaults = kind.short_name, kind.parameter_specification
    wrapped = [key for key, default in defaults.items() if isinstance(default, dict)]
    if name not in _WRAPPERS:
        _require_playable(kind)
    for key in wrapped:
        if not isinstance(parameters.get(key), dict):
            raise UserError(f"OpenSpiel's {name} wraps a game; write {name}({key}=tic_tac_toe())")
    for key, value in parameters.items():
        if key not in defaults:
            raise unknown(f"{name} parameter", key, defaults)
        if key in wrapped:
            _check(value)
        else:
            _check_value(key, value, defaults[key])


def _check_value(key: str, value: Any, default: Any) -> None:
    if isinstance(default, str) and key not in _PLAIN_TEXTS:
        raise UserError(f"{key} cannot be set, since a game string must not be able to name a file")
    if type(value) is not type(default):
        raise UserError(f"{key} must be {_KINDS.get(type(default), 'text')}, not {value!r}")
    if type(value) is int:  # OpenSpiel crashes on some boards without cells.
        least = min(default, 1 if re.search("rows|col|size", key) else 0)
        if value < least:
            raise UserError(f"{key} must be at least {least}, not {value}")


def _kind_of(name: object) -> Any:
    pyspiel = import_pyspiel()
    if name not in pyspiel.registered_names():
        importlib.import_module("open_spiel.python.games")  # registers those written in Python
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        raise unknown("OpenSpiel game", str(name), [n for n in kinds if not _obstacle(kinds[n])])
    return kinds[name]


def _require_playable(kind: Any) -> None:
    if obstacle := _obstacle(kind):
        raise UserError(f"OpenSpiel's {kind.short_name} cannot be played here: {obstacle}")


def _obstacle(kind: Any) -> str | None:
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, and we need seats that take turns"
    if kind.dynamics.name != "SEQUENTIAL":
        return "its seats move at the same time, and we need them to take turns"
    if kind.information.name != "PERFECT_INFORMATION":
        return "it has hidden information"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it rolls its own dice, and does not give their odds"
    if "filename" in kind.parameter_specification:
        return "it is read from a file, and a game string may name none"
    if not kind.provides_observation_tensor:
        return "it has no observation tensor for a network to read"
    return None
