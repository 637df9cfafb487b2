"""`pencilzero solve`: the exact value of a position, and the moves that keep it."""

import contextlib
import time
from dataclasses import dataclass

from pencilzero.base.machine import require_memory
from pencilzero.commands.starting import StartSettings
from pencilzero.envs.core.game import State
from pencilzero.settings.schema import setting
from pencilzero.solvers.solve import MOST_MEGABYTES, Solver, TooLarge, formula_of, is_hopeless

_KINDS = {1: "Winning moves", 0: "Drawing moves", -1: "Losing moves"}
_NO_SOLUTION = "the puzzle has no solution from this position."
_MOST_LOSING_MOVES = 200
_MOST_POSITIONS_FOR_CREDIT = 30_000


@dataclass(kw_only=True)
class Settings(StartSettings):
    seconds: float = setting(60, "give up after this long", 0.001)
    megabytes: int = setting(1024, "the most memory for the table of positions", 1, MOST_MEGABYTES)
    theory: bool = setting(True, "use the game's theory if it has one; false always searches")


def run(settings: Settings) -> None:
    state = settings.start().state
    game = state.game
    formula = formula_of(game) if settings.theory else None
    if formula is None:
        require_memory({"megabytes": settings.megabytes * 2**20})
    solver = Solver(
        game, seconds=settings.seconds, megabytes=settings.megabytes, use_theory=settings.theory
    )
    started = time.perf_counter()
    if has_no_solution := settings.theory and is_hopeless(state):
        solver.nodes = _MOST_POSITIONS_FOR_CREDIT
    try:
        returns = solver.returns(state)
    except TooLarge as error:
        if has_no_solution:
            print(f"{game}: {_NO_SOLUTION}")
            print("Returns: below 0; theory=false searches on for the best partial credit.")
            return
        raise TooLarge(f"{error}; raise seconds=, or try a smaller board or more moves=") from None
    print(f"{game}: {_outcome(state, returns)}")
    print(f"Returns: {' '.join(f'{value:g}' for value in returns)}", flush=True)
    if state.is_over:
        return
    if formula:
        label = "Grundy value in normal play" if game.is_misere else "Grundy value"
        print(f"{label}: {formula.grundy(state.array)}")
    elif (number := solver.number(state)) is not None:
        print(f"Value for {game.rules.seat_names[0]}: {number}")
    if game.seats == 2:
        _print_moves(state.legal_moves(), _move_values(solver, state, started + settings.seconds))
    elif returns[0] == 1:
        print(f"Solution: {' '.join(solver.line(state))}")
    if formula:
        print(f"By theory: {formula.name}.")
    elif game.seats == 1 and not solver.nodes_searched:
        print(f"Solved by the puzzle's own method in {time.perf_counter() - started:.2f} s.")
    else:
        seconds = time.perf_counter() - started
        print(f"Searched {solver.nodes_searched:,} positions in {seconds:.1f} s.")


def _outcome(state: State, returns: tuple[float, ...]) -> str:
    if state.game.seats == 1:
        if returns[0] == 1:
            return "solved." if state.is_over else "the puzzle has a solution."
        return _NO_SOLUTION
    result = f"seat {returns.index(1)} wins" if 1 in returns else "it is a draw"
    if state.is_over:
        return f"the game is over, and {result}."
    return f"{result} with perfect play; seat {state.to_move} is to move."


def _move_values(solver: Solver, state: State, deadline: float) -> dict[str, float]:
    """The mover's return after each move, as far as the time allows."""
    moves, mover = state.legal_moves(), state.to_move
    value = solver.returns(state)[mover]
    values = dict.fromkeys(moves if value == -1 else [solver.best_move(state)], value)
    # At first each move has only its share of the time, so that a hard one holds up no other.
    for shares in len(moves), 1:
        for move in [move for move in moves if move not in values]:
            solver.seconds = (deadline - time.perf_counter()) / shares
            with contextlib.suppress(TooLarge):
                values[move] = solver.returns(state.play(move))[mover]
    return values


def _print_moves(moves: list[str], values: dict[str, float]) -> None:
    for result, kind in _KINDS.items():
        listed = [move for move in moves if values.get(move) == result]
        if result == -1 and len(listed) > _MOST_LOSING_MOVES:
            print(f"{kind}: {len(listed):,}, too many to list")
        elif listed or result == 1:
            print(f"{kind}: {' '.join(listed) or 'none'}")
    if unknown := [move for move in moves if move not in values]:
        print(f"Not settled in the time: {' '.join(unknown)}")
