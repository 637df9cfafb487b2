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


def show(record: Record, shown: int) -> dict[str, Any]:
    """Describe a game, and its position after `shown` moves."""
    rules, earlier, so_far = record.game.rules, record.states[:-1], record.first(shown)
    state, plan = so_far.state, rules.board_plan()
    picture, legal = teaching.illustrated(state), state.legal_moves()
    more_clicks = [(move, clicks) for move, clicks in picture.more_clicks if move in legal]
    marks, may_repeat = _last_move(so_far, picture) if so_far.moves else ([], False)
    return {
        "svg": to_svg(Picture([*picture.shapes, *marks]), targets=True),
        "goal": teaching.goal_of(rules),
        "caption": picture.caption,
        "remark": teaching.remark(so_far.states),
        "prompt": teaching.prompt(state),
        "reason": teaching.ending(state).reason if state.is_over else "",
        "result": so_far.status().rstrip(".") if so_far.result else "",
        "clicks": list(picture.clicks_for(legal).items()),  # JavaScript would sort numeric keys.
        "more_clicks": more_clicks,
        "may_repeat": may_repeat,
        "names": teaching.seat_names(state),
        "to_move": state.to_move,
        "returns": state.returns if state.is_over else None,
        "shown": len(so_far.moves),
        "moves": record.moves,
        "movers": [before.to_move for before in earlier],
        "mover_names": [rules.name_of_seat(before.array, before.to_move) for before in earlier],
        "next_mover": record.state.to_move,
        "is_finished": record.state.is_over or record.result is not None,
        "can_be_set_up": plan is not None and not plan.instead,
    }


def _last_move(record: Record, picture: Picture) -> tuple[list[Shape], bool]:
    """Return unseen shapes over what the last move drew, and whether a double click repeats it.

    It does where the same seat can make the same move at the same place, as for a loop in Sprouts.
    """
    (before, after), move, game = record.states[-2:], record.moves[-1], record.game
    earlier = before.picture()
    drawn = game.rules.drawn_by(before.array.copy(), game.action(move), after.array.copy())
    drawn = _newly_drawn(earlier, picture) if drawn is None else drawn
    marks = [replace(shape, ink=None, fill=None, target=LAST_MOVE) for shape in drawn]
    places = _places(earlier, move)
    is_open = after.to_move == before.to_move and move in after.legal_moves()
    return marks, is_open and bool(places) and places == _places(picture, move)


def _places(picture: Picture, move: str) -> list[Shape]:
    return [replace(s, ink=None, fill=None) for s in picture.shapes if s.target == move]


def _newly_drawn(before: Picture, after: Picture) -> list[Shape]:
    """Return the new shapes, or none if the whole picture was drawn afresh."""
    old = {_look(shape) for shape in before.shapes}
    new = [shape for shape in after.shapes if (shape.ink or shape.fill) and _look(shape) not in old]
    bold = [s for s in new if not isinstance(s, Label) and (s.fill or s.ink) != "faint"]
    return (bold or new) if len(bold or new) <= MOST_MARKS else []


def _look(shape: Shape) -> str:
    return repr(replace(shape, target=None))
