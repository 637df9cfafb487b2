"""A position as the page shows it."""

from dataclasses import replace
from typing import Any

from pencilzero.envs.core.picture import Label, Picture, Shape
from pencilzero.envs.notation import teaching
from pencilzero.records.record import Record
from pencilzero.reports.svg import to_svg

LAST_MOVE = "last move"
"""The target that marks what the last move drew. No move is named so, as none has a space."""
MOST_MARKS = 8


def show(record: Record) -> dict[str, Any]:
    """The last position of a game."""
    state, earlier, rules = record.state, record.states[:-1], record.game.rules
    picture, legal, plan = teaching.illustrated(state), state.legal_moves(), rules.board_plan()
    marks = _newly_drawn(earlier[-1].picture(), state.picture()) if earlier else []
    more_clicks = [(move, clicks) for move, clicks in picture.more_clicks if move in legal]
    return {
        "svg": to_svg(Picture([*picture.shapes, *marks]), targets=True),
        "goal": teaching.goal_of(rules),
        "caption": picture.caption,
        "prompt": teaching.prompt(state),
        "reason": teaching.ending(state).reason if state.is_over else "",
        "clicks": list(picture.clicks_for(legal).items()),  # JavaScript would sort numeric keys.
        "more_clicks": more_clicks,
        "names": teaching.seat_names(state),
        "moves": record.moves,
        "movers": [before.to_move for before in earlier],
        "mover_names": [rules.name_of_seat(before.array, before.to_move) for before in earlier],
        "to_move": state.to_move,
        "returns": state.returns if state.is_over else None,
        "can_be_set_up": plan is not None and not plan.instead,
    }


def _newly_drawn(before: Picture, after: Picture) -> list[Shape]:
    """Unseen copies of the new shapes, or none if the whole picture was drawn afresh."""
    old = {_look(shape) for shape in before.shapes}
    new = [shape for shape in after.shapes if (shape.ink or shape.fill) and _look(shape) not in old]
    bold = [s for s in new if not isinstance(s, Label) and (s.fill or s.ink) != "faint"]
    marks = [replace(shape, ink=None, fill=None, target=LAST_MOVE) for shape in bold or new]
    return marks if len(marks) <= MOST_MARKS else []


def _look(shape: Shape) -> str:
    return repr(replace(shape, target=None))
