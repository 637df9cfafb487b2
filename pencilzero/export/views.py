"""Work out how an exported module can show a position, although it cannot call the game's `draw`.

`draw` and the game's sentences are plain Python, which does not compile to WebAssembly. So we call
them here on the positions of many random games, and look for the field of the state that decides
whether each shape or sentence appears. A stone at d4, for example, appears exactly when the field
of d4 holds that colour. The module only has to test these conditions, which `view.js` does.

If every shape has such a field, or is redundant, the module shows the game's own picture. Otherwise
it shows the shapes that never change with the marks of the game's `BoardPlan` on top, or else only
text.
"""

import graphlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from pencilzero.envs.core.board_plan import Mark, Place
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import HEADER, OUTCOME, verdict
from pencilzero.envs.core.picture import Disc, Label, Patch, Picture, Point, Shape, Stroke
from pencilzero.envs.notation import teaching
from pencilzero.export.checking import random_game
from pencilzero.reports.svg import to_svg

Conditions = list[tuple[int, list[int]]]
"""Fields of the state, each with the values at which something appears. With none, it always does.

There are several if the sample did not tell those fields apart. Where they disagree, the module
cannot be sure of its picture, and shows text.
"""
Item = TypeVar("Item", bound=Hashable)

_GAMES, _MOST_MOVES, _MOST_DRAWN = 5000, 60_000, 1500
_ORDINARY_GAMES = 150
_FEWEST_EXAMPLES = 8
"""A sentence that was met less often may match a field by chance."""
_SVG_SHAPE = re.compile(r"(<(?:path|ellipse|circle|poly\w+) [^>]*/>|<text [^>]*>[^<]*</text>)")


def view_data(game: Game) -> dict[str, Any]:
    """Return all that `view.js` needs to show any position of this game."""
    plan = game.rules.board_plan()
    places = [place for place in (plan.places if plan else ()) if centre_of(place)]
    states = _sample(game)
    ongoing = [state for state in states if not state.is_over]
    finished = [state for state in states if state.is_over]
    # A few positions are enough to rule most pictures out, and some are slow to draw.
    has_picture = places or _own_layers(states[:30], [s.picture() for s in states[:30]]) is not None
    pictures = [state.picture() for state in states] if has_picture else []
    return {
        "hasPlan": plan is not None,
        "picture": _picture_data(states, pictures, places) if pictures else None,
        "captions": _sentences(states, [picture.caption for picture in pictures]),
        "prompts": _sentences(ongoing, map(teaching.prompt, ongoing)),
        "reasons": _sentences(finished, [teaching.ending(state).reason for state in finished]),
        "seats": _decided(_conditions(states, ([tuple(teaching.seat_names(s))] for s in states))),
        "clickHint": game.rules.click_hint,
    }


def centre_of(place: Place) -> Point | None:
    """Return the middle of a place, or None if it is not drawn on the board."""
    if isinstance(place.shape, Disc):
        return round(float(place.shape.centre[0]), 3), round(float(place.shape.centre[1]), 3)
    points = place.shape.points if isinstance(place.shape, Patch | Stroke) else ()
    return tuple(np.mean(points, axis=0).round(3).tolist()) if len(points) else None


def _sample(game: Game) -> list[State]:
    """Choose some ordinary positions, and each one in which a field first takes some value."""
    rng, start, moves = np.random.default_rng(0), game.initial(), 0
    chosen, seen = [start], np.zeros((game.state_size, 2**16), np.bool_)
    fields, counts = np.arange(game.state_size), np.ones(len(game.actions))
    for number in range(_GAMES):
        is_ordinary = number < _ORDINARY_GAMES
        # Playing on from a rare position reaches what games from the start seldom do.
        first = start if is_ordinary else chosen[rng.integers(len(chosen))]
        states, actions = random_game(first, rng, counts)
        np.add.at(counts, actions, 1)
        for state in states:
            if not seen[fields, state.array].all():
                seen[fields, state.array] = True
                chosen.append(state)
        if is_ordinary:
            chosen += [states[rng.integers(len(states))], states[-1]]
        moves += len(states)
        if moves > _MOST_MOVES or len(chosen) > _MOST_DRAWN:
            break
    return chosen


def _conditions(
    states: Sequence[State], shown: Iterable[Iterable[Item]], fewest: int = 1
) -> dict[Item, Conditions | None]:
    """Find the fields that decide each item, given the items that each state shows.

    An item gets None if no single field decides it, or if fewer than `fewest` states show it.
    """
    arrays = np.array([state.array for state in states])
    counter = states[0].game.rules.tie_counter
    examples: dict[Item, list[int]] = defaultdict(list)
    for number, items in enumerate(shown):
        for item in dict.fromkeys(items):
            examples[item].append(number)
    # For each state and field, how many of the states have the same value there.
    ranks = [np.unique(column, return_inverse=True)[1] for column in arrays.T]
    alike = np.array([np.bincount(rank)[rank] for rank in ranks]).T

    def deciding(rows: list[int]) -> Conditions | None:
        if len(rows) < fewest:
            return None
        if len(rows) == len(states):
            return []
        # The states with one value of a field add up to 1 here only if they all show the item.
        values = np.sort(arrays[rows], axis=0)
        distinct = 1 + np.count_nonzero(np.diff(values, axis=0), axis=0)
        fields = np.flatnonzero((1 / alike[rows]).sum(axis=0) > distinct - 0.5 / len(states))
        found = [(field, np.unique(values[:, field]).tolist()) for field in fields.tolist()]
        # A count of moves takes so many values that it matches rare items by chance.
        return [condition for condition in found if condition[0] != counter] or found or None

    return {item: deciding(rows) for item, rows in examples.items()}


def _decided(conditions: dict[Item, Conditions | None]) -> list[tuple[Item, Conditions]]:
    return [(item, own) for item, own in conditions.items() if own is not None]


def _sentences(states: Sequence[State], texts: Iterable[str]) -> list[tuple[str, Conditions]]:
    """Find when each sentence is said, separately for unfinished games and for each result."""
    by_outcome: dict[int, list[tuple[State, str]]] = defaultdict(list)
    for state, text in zip(states, texts):
        by_outcome[verdict(int(state.array[OUTCOME]))].append((state, text))
    found = []
    for pairs in by_outcome.values():
        outcomes = sorted({int(state.array[OUTCOME]) for state, _ in pairs})  # with each margin
        said = _conditions([s for s, _ in pairs], [[text] for _, text in pairs], _FEWEST_EXAMPLES)
        found += [(text, [(OUTCOME, outcomes), *rule]) for text, rule in _decided(said)]
    return found


def _picture_data(
    states: Sequence[State], pictures: Sequence[Picture], places: Sequence[Place]
) -> dict[str, Any] | None:
    """Return the pieces of one SVG that has every shape and target, with their conditions."""
    seen = [np.unique(column).tolist() for column in np.array([s.array for s in states]).T]
    constant = {field for field in range(HEADER, len(seen)) if len(seen[field]) == 1}
    planned = {int(place.field) for place in places}
    own = _own_layers(states, pictures)
    if own is not None:
        # A field that never changed in the sample may well draw something when it does.
        layers, drawn = own, {field for _, rule in own for field, _ in rule} | constant | planned
    elif places:
        fixed = set.intersection(*(set(_visible(picture)) for picture in pictures))
        # A cell whose shading changes is not among those, so each cell gets a faint outline.
        cells = [Patch(p.shape.points, ink="faint") for p in places if isinstance(p.shape, Patch)]
        background = *cells, *(shape for shape in _visible(pictures[0]) if shape in fixed)
        layers, drawn = [(shape, []) for shape in background], constant & planned
    else:
        return None
    # The picture is true while each of these fields holds a value that some layer accounts for.
    known = {field: seen[field] * (field in drawn) for field in sorted(drawn | planned)}
    largest = max((seen[place.field][-1] for place in places if not place.marks), default=0)
    for place in places:
        for mark in place.marks or [Mark(number, str(number)) for number in range(largest + 1)]:
            field, value = int(place.field), int(mark.value)
            if value not in known[field]:
                known[field].append(value)
                layers += [(shape, [(field, [value])]) for shape in _marking(place, mark)]
    layers += _decided(_conditions(states, map(_targets, pictures)))
    svg = to_svg(Picture([shape for shape, _ in layers]), targets=True)
    start = svg.index("</defs>")
    head, *pieces = _SVG_SHAPE.split(svg[start:])
    return {
        "head": svg[:start] + head,
        "shapes": [
            [piece, after, rule, shape.target]
            for (shape, rule), piece, after in zip(layers, pieces[::2], pieces[1::2], strict=True)
        ],
        "known": list(known.items()),
        "clicks": _decided(_conditions(states, (_routes(p, states[0].game) for p in pictures))),
        "isOwn": own is not None,
    }


def _own_layers(
    states: Sequence[State], pictures: Sequence[Picture]
) -> list[tuple[Shape, Conditions]] | None:
    """Return every shape in the order of painting, or None unless single fields decide them all.

    Redundant shapes are left out.
    """
    shown = [[shape for shape in _visible(picture) if not shape.redundant] for picture in pictures]
    conditions = _conditions(states, shown)
    beneath: dict[Shape, dict[Shape, None]] = {shape: {} for shape in conditions}
    for lower, upper in itertools.chain.from_iterable(map(itertools.pairwise, shown)):
        beneath[upper][lower] = None
    try:
        order = list(graphlib.TopologicalSorter(beneath).static_order())
    except graphlib.CycleError:
        return None
    layers = _decided({shape: conditions[shape] for shape in order})
    return layers if 0 < len(layers) == len(order) else None


def _routes(picture: Picture, game: Game) -> list[tuple[str, tuple[str, ...]]]:
    """List each move with the targets to click for it, whether or not it is legal now."""
    routes = *picture.clicks_for(game.actions).items(), *picture.more_clicks
    return [(move, tuple(route)) for move, route in routes if route]


def _marking(place: Place, mark: Mark) -> list[Shape]:
    """Draw a mark of a board plan: in its colour if it has one, and otherwise as its name."""
    centre: Any = centre_of(place)
    if mark.ink and isinstance(place.shape, Stroke):
        return [Stroke(place.shape.points, ink=mark.ink, weight=2.2)]
    if mark.ink:
        return [Disc(centre, fill=mark.ink)]
    is_empty = mark == place.marks[0] if place.marks else mark.value == 0
    return [] if is_empty else [Label(centre, mark.symbol or mark.name, 0.5, ink="blue")]


def _visible(picture: Picture) -> list[Shape]:
    """List the shapes that can be seen, without their targets. Of duplicates, the last stays."""
    shapes = _hashable(picture, lambda shape: shape.ink or shape.fill, target=None)
    return list(dict.fromkeys(list(shapes)[::-1]))[::-1]


def _targets(picture: Picture) -> Iterator[Shape]:
    return _hashable(picture, lambda shape: shape.target is not None, ink=None, fill=None)


def _hashable(
    picture: Picture, is_wanted: Callable[[Shape], Any], **changes: Any
) -> Iterator[Shape]:
    for shape in filter(is_wanted, picture.shapes):
        if isinstance(shape, Disc | Label):
            yield replace(shape, centre=(shape.centre[0], shape.centre[1]), **changes)
        elif isinstance(shape, Patch | Stroke) and len(shape.points):
            yield replace(shape, points=tuple((x, y) for x, y in shape.points), **changes)
