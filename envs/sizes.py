"""The other sizes of a game, and those among them that a network carries over to."""

import dataclasses
import functools
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.options import declared_options

Size = dict[str, Any]
"""The options in which a board differs from another."""


def resized(game: Game, size: Size) -> Game:
    return Game(dataclasses.replace(game.rules, **size)) if size else game


def in_words(size: Size) -> str:
    return " ".join(f"{name}={value}" for name, value in size.items())


@functools.lru_cache(maxsize=64)
def sides_of(game: Game) -> dict[str, int]:
    """The whole-number options that set the size of the board, with their values."""
    places = game.encoding.place_count
    return {
        name: value
        for name, option in declared_options(type(game.rules)).items()
        if option.changes == "shape" and type(value := getattr(game.rules, name)) is int
        if any(places_at(game, {name: value + step}) not in (0, places) for step in (-1, -2, 1, 2))
    }


def places_at(game: Game, size: Size) -> int:
    """Those of another board, or 0 if the rules refuse it or a network would not carry over."""
    options = declared_options(type(game.rules))
    for name, side in size.items():
        if not (options[name].low or 1) <= side <= (options[name].high or side):
            return 0
    try:
        other = resized(game, size)
    except UserError:
        return 0
    is_playable = not other.initial().is_over
    return other.encoding.place_count if is_playable and _inputs(other) == _inputs(game) else 0


def _inputs(game: Game) -> tuple[object, ...]:
    """What decides the shapes of a network's weights, but for its bias at each place."""
    encoding = game.encoding
    features = len(encoding.planes) - encoding.link_kinds * encoding.place_count
    layers = {layer for spots in encoding.spots or () for layer, _ in spots}
    unplaced = sum(not spots for spots in encoding.spots or ())
    links = 0 if encoding.links is None else len(encoding.links)
    kind = encoding.spots is None, len(encoding.places), encoding.link_kinds
    return kind, features, max(layers, default=0), unplaced, links, game.seats
