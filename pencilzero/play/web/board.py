"""A position as the page shows it."""

from dataclasses import replace
from typing import Any

from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.core.picture import Label, Picture, Shape
from pencilzero.envs.notation import teaching
from pencilzero.play.scales import Scale
from pencilzero.records.record import Record
from pencilzero.reports.svg import to_svg
from pencilzero.solvers.search import is_won_or_lost

LAST_MOVE = "last move"
"""The target that marks what the last move drew. No move is named so, as none has a space."""
MOST_MARKS = 8
MOST_ROLLS_NAMED = 4


def show(record: Record, shown: int) -> dict[str, Any]:
    """Describe a game, and its position after `shown` moves."""
    rules, earlier, so_far = record.game.rules, record.states[:-1], record.first(shown)
    state, plan = so_far.state, rules.board_plan()
    picture, legal = teaching.illustrated(state), state.legal_moves()
    more_clicks = [(move, clicks) for move, clicks in picture.more_clicks if move in legal]
    marks, may_repeat = _last_move(so_far, picture) if so_far.until_last_choice else ([], False)
    remark = "" if state.is_over else teaching.remark(so_far.states)
    return {
        "svg": to_svg(Picture([*picture.shapes, *marks]), targets=True) if picture.shapes else None,
        "text": None if picture.shapes else teaching.text_of(rules, state.array),
        "title": rules.title,
        "goal": teaching.goal_of(rules),
        "caption": picture.caption,
        "remark": f"{_rolled(so_far)} {remark}".strip(),
        "prompt": teaching.prompt(state),
        "reason": teaching.ending(state).reason if state.is_over else "",
        "result": _result(so_far),
        "score": "" if picture.shapes else teaching.score(state),
        "clicks": list(picture.clicks_for(legal).items()),  # JavaScript would sort numeric keys.
        "more_clicks": more_clicks,
        "may_repeat": may_repeat,
        "names": teaching.seat_names(state),
        "to_move": state.to_move,
        "odds": list(state.chances().items()),
        "scale": Scale.of(record.game)._asdict(),
        "is_won_or_lost": is_won_or_lost(record.game),
        "returns": state.returns if state.is_over else None,
        "shown": len(so_far.moves),
        "moves": record.moves,
        "movers": [before.to_move for before in earlier],
        "mover_names": list(map(teaching.mover_name, earlier)),
        "next_mover": record.state.to_move,
        "is_finished": record.state.is_over or record.result is not None,
        "can_be_set_up": plan is not None and not plan.instead,
    }


def _result(record: Record) -> str:
    """Return the result where the returns do not say it: a record's own, or a graded one."""
    if record.state.is_over and record.game.is_graded:
        return teaching.result(record.state)
    return record.status().rstrip(".") if record.result else ""


def _rolled(record: Record) -> str:
    """Name the rolls since a seat last moved. Of a whole set-up, the last is enough."""
    rolls = record.moves[record.until_last_choice :]
    named = rolls if len(rolls) <= MOST_ROLLS_NAMED else rolls[-1:]
    return f"Rolled: {', then '.join(named)}." if rolls else ""


def _last_move(record: Record, picture: Picture) -> tuple[list[Shape], bool]:
    """Return unseen shapes over what a seat last drew, and whether a double click repeats it.

    It does where the same seat can make the same move at the same place, as for a loop in Sprouts.
    """
    chosen, rules = record.first(record.until_last_choice), record.game.rules
    (before, after), move = chosen.states[-2:], chosen.moves[-1]
    earlier = before.picture()
    drawn = rules.drawn_by(before.array.copy(), before.action_of(move), after.array.copy())
    if drawn is None and after.to_move == CHANCE:  # The rolls since may have drawn or erased more.
        kept = set(map(_look, picture.shapes))
        drawn = [shape for shape in _newly_drawn(earlier, after.picture()) if _look(shape) in kept]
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
