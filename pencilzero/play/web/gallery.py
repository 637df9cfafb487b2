"""What the page shows of each game before it is played. No built-in game is compiled here."""

import functools
import importlib
import importlib.util
import logging
import random
from typing import Any

import numpy as np

from pencilzero.envs import registry
from pencilzero.envs.checking.copies import copy_hooks
from pencilzero.envs.core.layout import ONGOING, OUTCOME, Ints
from pencilzero.envs.core.options import Option, declared_options
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation import teaching
from pencilzero.envs.notation.catalogue import paragraphs_of
from pencilzero.play.web.questions import kind_of, option_text
from pencilzero.reports.svg import INKS, text_svg, to_svg

MOST_PREVIEW_MOVES = 32
log = logging.getLogger(__name__)


def names() -> list[str]:
    """List the games, and then OpenSpiel if it is installed. Its option chooses among its own."""
    return [*registry.games(), *(["openspiel"] if importlib.util.find_spec("pyspiel") else [])]


def describe(name: str) -> dict[str, Any]:
    rules = registry.rules_of(name)
    goal, *paragraphs = paragraphs_of(rules) or [""]
    return {
        "name": rules.name,
        "title": rules.title,
        "other_names": list(rules.other_names),
        "family": _family(rules.name),
        "is_library": name in registry.BRIDGES,
        "goal": goal,
        "rules": paragraphs,
        "house_rules": rules.house_rules,
        "notation": rules.notation,
        "inventor": rules.inventor,
        "seats": seat_names(rules),
        "inks": {name: name.lower() for name in seat_names(rules) if name.lower() in INKS}
        | dict(rules.seat_inks),
        "has_difficulty": rules.generate is not Rules.generate,
        "options": [_field(rules, *option) for option in declared_options(rules).items()],
    }


def seat_names(rules: type[Rules]) -> list[str]:
    if len(rules.seat_names) == rules.seats:
        return list(rules.seat_names)
    return ["Solver"] if rules.seats == 1 else [f"Seat {seat}" for seat in range(rules.seats)]


@functools.cache
def preview(kind: type[Rules]) -> str:
    """The SVG of a game under way, since one empty grid looks much like another."""
    rules = kind()
    try:
        state = opening(rules) if rules.is_compiled else _plain_opening(rules)
    except Exception as error:  # a user's hooks may do what only compiled code can
        log.warning("the gallery shows %s at its start: %r", rules.name, error)
        state = rules.setup()
    picture = rules.draw(state)
    return to_svg(picture) if picture.shapes else text_svg(teaching.text_of(rules, state))


@np.errstate(over="ignore")  # hashes wrap around
def opening(rules: Rules) -> Ints:
    """The state half way through a random game, played by the uncompiled hooks."""
    hooks, tables, action_count = type(rules).hooks, rules.tables(), len(rules.actions())
    legal, apply, *_ = copy_hooks(hooks)
    rng = random.Random(rules.name)
    states: list[Any] = [np.array(rules.setup(), np.int64)]  # as wide as compiled arithmetic is
    while len(states) <= 2 * MOST_PREVIEW_MOVES and states[-1][OUTCOME] == ONGOING:
        state, mask = states[-1].copy(), np.zeros(action_count, np.int32)
        legal(state, tables, mask)
        if not mask.any():
            break
        apply(state, tables, rng.choice(np.flatnonzero(mask).tolist()))
        states.append(state)
    return states[len(states) // 2].astype(np.int16)


def _plain_opening(rules: Rules) -> Ints:
    """Return the same for a game in plain Python, whose hooks cannot run uncompiled."""
    states, rng = [registry.build(rules).initial()], np.random.default_rng(0)
    while len(states) <= 2 * MOST_PREVIEW_MOVES and not states[-1].is_over:
        states.append(states[-1].play(states[-1].random_move(rng)))
    return states[len(states) // 2].array.copy()


def _family(name: str) -> str:
    if name in registry.BRIDGES:
        return "Other libraries"
    if name not in registry.built_in():
        return "Your own games"
    folder = importlib.import_module(f"pencilzero.envs.{registry.built_in()[name]}")
    return str(folder.__doc__).partition(":")[0].rstrip(".")


def _field(rules: type[Rules], name: str, option: Option) -> dict[str, Any]:
    kinds = {bool: "switch", int: "number"}
    is_document = option.built_in is not None
    return {
        "name": name,
        "help": option.help,
        "kind": "document" if is_document else kinds.get(kind_of(rules, name), "text"),
        "is_rule": option.changes == "rules",
        "default": option_text(option.default),
        "low": option.low,
        "high": option.high,
        "choices": list(option.choices),
        "documents": dict(option.built_in or {}),
    }
