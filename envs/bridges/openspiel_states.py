"""Convert between our states and OpenSpiel's. A seat's actions have the same numbers in both."""

from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.plain.rules import PlainRules


def as_pyspiel(state: State) -> Any:
    """Return a new `pyspiel.State` for a state of `env=openspiel`."""
    rules = state.game.rules
    assert isinstance(rules, PlainRules)
    return rules.position_of(state.array).state.clone()


def from_pyspiel(game: Game, theirs: Any) -> State:
    """Return the state that a `pyspiel.State` is. Raises UserError if it is not one of `game`."""
    state = game.initial()
    own, given = as_pyspiel(state).get_game(), theirs.get_game()
    if _described(own) != _described(given):
        raise UserError(f"this state is one of {given}, not of {own}")
    first_outcome = own.num_distinct_actions()
    for action in theirs.history():
        state = state.play(game.actions[action + first_outcome * (state.to_move == CHANCE)])
    if str(as_pyspiel(state)) != str(theirs):
        raise UserError("this state was set up, and we take only those that moves lead to")
    return state


def _described(game: Any) -> tuple[str, dict[str, Any]]:
    kind = game.get_type()
    return kind.short_name, kind.parameter_specification | game.get_parameters()
