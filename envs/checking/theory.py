"""Test a game's theory against its rules, by looking one move ahead of some positions."""

from pencilzero.envs.checking.playouts import Broken, Visit
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.verdicts import mover_wins, moves_of
from pencilzero.envs.theory.grundy import mex
from pencilzero.envs.theory.kinds import Formula, PuzzleMethod, Theory
from pencilzero.envs.theory.sums import Parts

_MOST_POSITIONS = 100


def theory_holds(game: Game, visits: list[Visit]) -> None:
    """The theory, if the game has one, agrees with its moves."""
    if (theory := game.theory) is None:
        return
    if not isinstance(theory, Theory):
        raise Broken("theory() must return a kit.Formula, kit.Parts, kit.PuzzleMethod or None")
    if game.seats != (seats := 1 if isinstance(theory, PuzzleMethod) else 2):
        raise Broken(f"a {type(theory).__name__} is a theory for games with {seats} seat(s)")
    distinct = list({visit.state: visit for visit in visits if not visit.state.is_over}.values())
    for visit in distinct[:: len(distinct) // _MOST_POSITIONS + 1]:
        if fault := _fault(theory, visit.state, visit.action):
            raise Broken(f"{visit}, {fault}\nRemedy: mend theory(), or return None from it.")


def _fault(theory: Theory, state: State, action: int) -> str | None:
    if isinstance(theory, PuzzleMethod):
        return _method_fault(theory, state, State(state.game, state.array, action))
    children = [State(state.game, state.array, action) for action in state.legal_actions]
    for child in children:
        if child.is_over and (child.returns[state.to_move] == 1) == state.game.is_misere:
            return "a move ends the game, but not as this theory needs: by who moved last"
        if not child.is_over and child.to_move == state.to_move:
            return "a seat moves twice, but this theory needs the seats to take turns"
    if isinstance(theory, Formula):
        return _formula_fault(theory, state, children)
    return _parts_fault(theory, state, children)


def _formula_fault(formula: Formula, state: State, children: list[State]) -> str | None:
    due = mex(0 if child.is_over else formula.grundy(child.array) for child in children)
    if (value := formula.grundy(state.array)) != due:
        return f"the Grundy value is {value}, but the least that no move leads to is {due}"
    losses = (not (state.game.is_misere if c.is_over else mover_wins(formula, c)) for c in children)
    if mover_wins(formula, state) != any(losses):
        return "wins_misere contradicts what it says of the positions one move later"
    return None


def _parts_fault(parts: Parts, state: State, children: list[State]) -> str | None:
    if (found := parts.read(state.array)) is None:
        return None
    position, side = found
    listed = {(option, 1 - side) for option in parts.options(position, side)}
    if listed != {parts.read(child.array) for child in children}:
        return "the parts lead to other positions than the legal moves do"
    return None


def _method_fault(method: PuzzleMethod, state: State, child: State) -> str | None:
    if solution := list(method.solution(state.array)):
        end = state.play_all(moves_of(state, solution))
        return None if end.is_over and end.returns == (1,) else "the solution does not solve it"
    is_solvable = child.returns == (1,) if child.is_over else len(method.solution(child.array))
    return "the method finds no solution, but there is one" if is_solvable else None
