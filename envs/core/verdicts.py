"""Apply a game's theory to its states."""

from collections.abc import Iterator, Sequence

from pencilzero.envs.core.game import State
from pencilzero.envs.theory.kinds import Formula


def mover_wins(formula: Formula, state: State) -> bool:
    """Return whether the seat to move wins an unfinished game with perfect play."""
    if state.game.is_misere and formula.wins_misere:
        return bool(formula.wins_misere(state.array))
    return bool(formula.grundy(state.array) != 0)


def moves_of(state: State, solution: Sequence[int]) -> Iterator[str]:
    """Yield the moves of a puzzle's solution: each time, the first unplayed one that is legal."""
    left = list(solution)
    while (action := next((one for one in left if one in state.legal_actions), None)) is not None:
        left.remove(action)
        yield state.game.actions[action]
        state = State(state.game, state.array, action)
