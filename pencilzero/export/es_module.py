"""Write an ES module, by filling `module.js` with a game's data and its WebAssembly."""

import base64
import json
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np

from pencilzero.envs.core.board_plan import BoardPlan, Place
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import HEADER
from pencilzero.envs.core.picture import Patch, Stroke
from pencilzero.envs.notation import teaching
from pencilzero.envs.notation.diagrams import empty_board
from pencilzero.export.building import FORMAT_VERSION, most_simulations
from pencilzero.export.views import centre_of, view_data
from pencilzero.reports.svg import to_svg

FIRST_WORDS = "// A game from pencilzero"
"""A module and its types both begin with this, which is how an earlier export is recognised."""


def module_text(game: Game, engines: Sequence[tuple[Game, bytes]]) -> str:
    """Return the module's source. The first engine has the rules, and the last has the player."""
    rules = game.rules
    numbered = [Place(str(n), field) for n, field in enumerate(range(HEADER, game.state_size))]
    plan = rules.board_plan() or BoardPlan(numbered)
    places = [*plan.places, *plan.notes]
    kinds = list(dict.fromkeys(tuple(place.marks) for place in places))

    def field(place: Place, is_note: bool) -> list[Any]:
        """Return its field, its marks, the mark that text leaves out, and whether text lists it."""
        empty = None if is_note else place.marks[0].name if place.marks else 0
        is_listed = bool(place.marks) and not is_note
        return [int(place.field), kinds.index(tuple(place.marks)), empty, is_listed]

    about = {
        "name": game.name,
        "title": rules.title,
        "goal": teaching.goal_of(rules),
        "notation": rules.notation,
        "options": game.options,
        "seats": teaching.seat_names(game.initial()),
        "moves": game.actions,
        "outcomes": game.outcomes,
        "planes": list(game.encoding.planes),
        "places": list(map(_described, places)),
        "emptyBoard": to_svg(
            rules.draw(rules.setup() if plan.instead else empty_board(rules, plan))
        ),
        "mostSimulations": most_simulations(engines[-1][0]),
        "formatVersion": FORMAT_VERSION,
    }
    data = {
        "about": about,
        "view": view_data(game),
        "fields": [field(place, False) for place in plan.places]
        + [field(note, True) for note in plan.notes],
        "marks": [{int(m.value): {"name": m.name, "ink": m.ink} for m in kind} for kind in kinds],
        "engines": [
            {"stateSize": own.state_size, "wasm": base64.b64encode(wasm).decode()}
            for own, wasm in engines
        ],
    }
    # With this, no name from a user's map can close a <script> that the module is pasted into.
    text = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
    source = "\n".join(map(_template, ["module.js", "view.js", "c_math.js"]))
    return source.replace("const DATA = null;", f"const DATA = {text};")


def types_text() -> str:
    return _template("module.d.ts")


def _template(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _described(place: Place) -> dict[str, Any]:
    shape, (x, y) = place.shape, centre_of(place) or (None, None)
    points = shape.points if isinstance(shape, Patch | Stroke) else []
    return {
        "name": place.name,
        "x": x,
        "y": y,
        "shape": None if x is None else type(shape).__name__.lower(),
        "points": np.round(points, 3).tolist(),
    }
