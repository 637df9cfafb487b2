"""A position while it is being set up in the page, when it may still be impossible."""

from dataclasses import replace
from typing import Any

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.core.board_plan import Place
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import MOVER, Ints
from pencilzero.envs.core.picture import Picture
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation import diagrams
from pencilzero.play.web.questions import Question
from pencilzero.records.record import Record
from pencilzero.reports.svg import to_svg


def sketch(question: Question) -> dict[str, Any]:
    """The position in `draft`, or else the game's, after a `click`, a `note` or `clear`."""
    game, plan = question.game, diagrams.plan_of(question.game.rules)
    if draft := question.get("draft", str, ""):
        options = question.get("draft_options", dict, question.options)
        drawn_for = question.game_of(game.name, options)
        note = question.get("note", str, "")
        state, mover = diagrams.read_diagram(drawn_for.rules, f"{draft}\n{note}")
        state = state if drawn_for == game else _carried(state, drawn_for.rules, game.rules)
    else:
        now = question.record().state
        state, mover = diagrams.read_diagram(game.rules, now.diagram())[0], str(max(now.to_move, 0))
    if question.get("clear", bool, False):
        state = diagrams.empty_board(game.rules, plan)
    places = {place.name: place for place in plan.places}
    if clicked := question.get("click", str, ""):
        if clicked not in places:
            raise unknown("place", clicked, places)
        _advance(places[clicked], state)
    seat = mover or question.get("draft_to_move", int, int(plan.mover(state)) if plan.mover else 0)
    state[MOVER] = diagrams.seat_called(game.rules, state, seat)
    try:
        settled = State(game, diagrams.settled(game.rules, state, seat))
        picture, problem = settled.picture(), None
    except UserError as error:
        settled, picture, problem = None, game.rules.draw(state.copy()), str(error)
    drawn = [replace(shape, target=None) for shape in picture.shapes]
    targets = [replace(p.shape, ink=None, fill=None, target=p.name) for p in plan.places if p.shape]
    return {
        "svg": to_svg(Picture([*drawn, *targets]), targets=True),
        "clicks": [(name, [name]) for name in places],
        "draft": diagrams.write_diagram(game.rules, state),
        "to_move": int(state[MOVER]),
        "names": [game.rules.name_of_seat(state, seat) for seat in range(game.seats)],
        "notes": [
            {"name": note.name, "value": note.mark_in(state).name, "choices": _names(note)}
            for note in plan.notes
        ],
        "problem": problem,
        "result": Record.of(settled).status() if settled and settled.is_over else None,
    }


def _carried(state: Ints, old: Rules, new: Rules) -> Ints:
    """Copy a draft's marks to the places of the same names on a board with other options."""
    marks = {place.name: place.mark_in(state).name for place in diagrams.plan_of(old).places}
    plan = diagrams.plan_of(new)
    carried = diagrams.empty_board(new, plan)
    for place in plan.places:
        for mark in place.marks:
            if mark.name == marks.get(place.name):
                carried[place.field] = mark.value
    return carried


def _advance(place: Place, state: Ints) -> None:
    """Each click gives a place its next mark."""
    names = _names(place)
    following = names[(names.index(place.mark_in(state).name) + 1) % len(names)]
    state[place.field] = next(mark.value for mark in place.marks if mark.name == following)


def _names(place: Place) -> list[str]:
    return list(dict.fromkeys(mark.name for mark in place.marks))
