"""`pencilzero solve`: the exact value of a position, and the moves that keep it."""

import contextlib
import time
from dataclasses import dataclass

from pencilzero.base.machine import require_memory
from pencilzero.commands.starting import StartSettings
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.reports.terminal import table_text
from pencilzero.settings.schema import setting
from pencilzero.solvers.errors import TooLarge, Unsolvable
from pencilzero.solvers.search import is_won_or_lost
from pencilzero.solvers.solve import MOST_MEGABYTES, Solver, formula_of, is_hopeless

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
    except Unsolvable:
        raise
    except TooLarge as error:
        if has_no_solution:
            print(f"{game}: {_NO_SOLUTION}")
            print("Returns: below 0; theory=false searches on for the best partial credit.")
            return
        raise TooLarge(f"{error}; raise seconds=, or try a smaller board or more moves=") from None
    is_plain = is_won_or_lost(game) or (state.is_over and not game.is_graded)
    print(f"{game}: {_outcome(state, returns) if is_plain else _prospect(solver, state, returns)}")
    print(f"Returns: {' '.join(f'{value:g}' for value in returns)}")
    if state.is_over:
        return
    if formula:
        label = "Grundy value in normal play" if game.is_misere else "Grundy value"
        print(f"{label}: {formula.grundy(state.array)}")
    elif (number := solver.number(state)) is not None:
        print(f"Value for {game.rules.seat_names[0]}: {number}")
    if not is_plain:
        _print_values(solver, state, started + settings.seconds)
    elif game.seats == 2:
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


def _prospect(solver: Solver, state: State, returns: tuple[float, ...]) -> str:
    """Say in words what the returns mean, in a game with dice or graded returns."""
    game, first = state.game, returns[0]
    is_mean = game.has_chance and not state.is_over
    if full := game.rules.full_margin():
        lead = f"seat {int(first < 0)} {'leads' if is_mean else 'wins'} by {abs(first) * full:.6g}"
        result = (lead if first else "it is a draw") + " on average" * is_mean
    elif is_mean and solver.has_met_only_wins_and_losses:
        event = "it is solved" if game.seats == 1 else "seat 0 wins"
        result = f"{event} with a chance of {(first + 1) / 2:.4%}"
    elif is_mean and game.seats == 2 and not game.is_graded:
        result = f"seat 0 scores {(first + 1) / 2:.4%} (a draw counts half)"
    else:
        result = f"seat 0 {'can expect' if is_mean else 'gets'} a return of {first:g}"
    if state.is_over:
        return f"the game is over, and {result}."
    turn = "dice are next" if state.to_move == CHANCE else f"seat {state.to_move} is to move"
    return f"{result} with perfect play; {turn}."


def _print_values(solver: Solver, state: State, deadline: float) -> None:
    """List the return after each move, best first, or after each outcome of the next roll."""
    moves, odds, full = state.legal_moves(), state.chances(), state.game.rules.full_margin()
    values = _move_values(solver, state, deadline)
    if odds:
        rows = [["Roll", "Return of seat 0", "Chance"]]
        rows += [[m, f"{values[m]:.6f}", f"{odds[m]:.2%}"] for m in moves if m in values]
    else:
        best, rows = max(values.values()), [["Move", "Return", "Return lost"]]
        ranked = sorted((m for m in moves if m in values), key=lambda move: -values[move])
        rows += [[move, f"{values[move]:.6f}", f"{best - values[move]:.6f}"] for move in ranked]
    if full:
        rows = [[*rows[0], "Margin"], *([*row, f"{values[row[0]] * full:.6g}"] for row in rows[1:])]
    print(f"\n{table_text(rows)}\n")
    _print_unsettled(moves, values, "in the time" + ", or not defined" * (state.game.seats > 2))


def _move_values(solver: Solver, state: State, deadline: float) -> dict[str, float]:
    """The mover's return after each move, or seat 0's after each roll, as far as time allows."""
    moves, mover = state.legal_moves(), max(state.to_move, 0)
    values: dict[str, float] = {}
    if state.to_move != CHANCE:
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
    _print_unsettled(moves, values)


def _print_unsettled(moves: list[str], values: dict[str, float], why: str = "in the time") -> None:
    if unknown := [move for move in moves if move not in values]:
        print(f"Not settled {why}: {' '.join(unknown)}")
