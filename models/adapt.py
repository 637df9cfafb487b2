"""Whether a stored network can play a game, and how."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.envs import registry, sizes
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import OPTION, RANDOM, AnyInstance
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.models.checkpoint import StoredNetwork
from pencilzero.models.shape import BY_PLACE, trunk_kind


class Fit(NamedTuple):
    refusal: str | None = None
    larger: Game | None = None
    """The network's own game, if that takes any instance, and positions must be put into it."""
    is_resized: bool = False
    turns_like: Game | None = None
    """Its own board, if only one of the two is reflected for a seat, as a square one can be."""
    warning: str | None = None
    """Why it may play far below its strength."""


def fit_of(description: Mapping[str, Any], game: Game) -> Fit:
    stored = description["game"]
    if (difference := game.difference(stored)) is None:
        return _on_instance(stored, game, Fit())
    if (stored["name"], stored["rules_version"]) != (game.name, game.rules.version):
        return Fit(difference)
    if stored["options"].get(OPTION) == RANDOM and game.name in registry.built_in():
        return _inside(registry.remake(stored), game)
    resized = _resized(description, game)
    return _on_instance(stored, game, resized) if resized else Fit(difference)


def require_fit(description: Mapping[str, Any], game: Game, source: Path | str) -> Fit:
    if (fit := fit_of(description, game)).refusal:
        raise UserError(f"{_called(source)} does not fit {game}: {fit.refusal}")
    return fit


def as_own(stored: StoredNetwork, game: Game, source: Path) -> tuple[StoredNetwork, Game]:
    """The network as if it were made for this size, and the game whose planes it then takes."""
    fit = require_fit(stored.description, game, source)
    if fit.turns_like:
        raise UserError(
            f"{_called(source)} can play {game}, but its weights suit only boards of its shape"
        )
    if fit.larger and _is_interchangeable(fit.larger, game):
        return stored._replace(description=stored.description | {"game": game.identity()}), game
    if not fit.is_resized:
        return stored, fit.larger or game
    from pencilzero.models.resizing import stretched

    weights = {
        name: stretched(array, game.encoding.places) if name == BY_PLACE else array
        for name, array in stored.weights.items()
    }
    description = stored.description | {"game": game.identity()}
    return StoredNetwork({k: v for k, v in description.items() if k != "sizes"}, b"", weights), game


def has_practised(description: Mapping[str, Any], game: Game) -> bool:
    return fit_of(description, game).refusal is None


def _on_instance(stored: Mapping[str, Any], game: Game, fit: Fit) -> Fit:
    """What it learned on one map says nothing about another, but it does about another start."""
    if game.has_generator or fit.refusal:
        return fit
    for name, option in declared_options(type(game.rules)).items():
        own = stored["options"].get(name, option.default)
        if option.changes == "instance" and own != game.options[name]:
            if any(o.built_in is not None for o in declared_options(type(game.rules)).values()):
                return Fit(
                    f"it trained on another {name}; train on from it with init=, "
                    "or train one agent for any with instances=random"
                )
            return fit._replace(
                warning=fit.warning or f"practised with {name}={as_typed(own)} only"
            )
    return fit


def _is_interchangeable(own: Game, game: Game) -> bool:
    return (own.encoding.shape, own.actions) == (game.encoding.shape, game.actions)


def _called(source: Path | str) -> str:
    is_shipped = Path(source).parent.parts[-2:] == ("pencilzero", "zoo")
    return "the zoo's agent" if is_shipped else f"the agent {source}"


def _inside(own: Game, game: Game) -> Fit:
    assert isinstance(own.rules, AnyInstance)
    for name, option in declared_options(type(game.rules)).items():
        if option.changes == "rules" and own.options[name] != game.options[name]:
            return Fit(f"its {name} is {own.options[name]}, not {game.options[name]}".lower())
    return Fit(larger=own) if own.rules.holds(game.rules) else Fit(f"it takes {own.rules.reach()}")


def _resized(description: Mapping[str, Any], game: Game) -> Fit | None:
    """None unless the two games differ only in the size of their grid."""
    if trunk_kind(game.encoding) != "board":
        return None
    stored, sides = description["game"], sizes.sides_of(game)
    own = {name: stored["options"].get(name, side) for name, side in sides.items()}
    if not all(type(side) is int for side in own.values()) or not sizes.places_at(game, own):
        return None
    if sizes.resized(game, own).difference(stored):
        return None
    if "planes" in description or description["network"]["target"]:
        kind = "an export" if "planes" in description else "a module of your own"
        return Fit(f"{kind} plays only its own size, {sizes.in_words(own)}")
    practised = [own | size for size in description.get("sizes", [{}])]
    if sides in practised:
        return Fit(is_resized=True)
    boards = [sizes.resized(game, size) for size in practised]
    is_alike = any(bool(b.encoding.reflection) == bool(game.encoding.reflection) for b in boards)
    if not is_alike and len(sides) != 2:
        return None
    known = ", ".join(map(sizes.in_words, practised))
    warning = f"practised on {known}, and not on {sizes.in_words(sides)}"
    return Fit(is_resized=True, turns_like=None if is_alike else boards[0], warning=warning)
