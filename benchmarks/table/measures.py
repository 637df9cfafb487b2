"""What is measured of a trained agent. Every figure is plain JSON."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from puzzle_rules import count_solved, unseen_instances

import pencilzero as pz
from pencilzero.arena.intervals import share
from pencilzero.arena.records import Record, points, sets_of
from pencilzero.arena.tallies import scores_by_seat
from pencilzero.solvers.sampling import mistakes_of, set_exam
from pencilzero.solvers.solve import Solver

Figures = dict[str, Any]

GAMES, INSTANCES = 100, 200
TIME_A_MOVE, FEW_SIMULATIONS, GRADED_SIMULATIONS = "50ms", 32, 200
SECONDS_A_PUZZLE = 10.0
_EXAM_SECONDS, _EXAM_NODES = 60, 200_000


def matches(game: pz.Game, agent: str, folder: Path) -> Figures:
    """Against minimax at equal time, and against the untrained network at equal simulations."""
    pairings = {
        "minimax": (f"{agent}@{TIME_A_MOVE}", f"minimax:{TIME_A_MOVE}"),
        "untrained": (f"{agent}@{FEW_SIMULATIONS}", f"untrained@{FEW_SIMULATIONS}"),
    }
    figures = {}
    for other, sides in pairings.items():
        agents = dict(zip(("agent", other), sides, strict=True))
        games = GAMES * (game.seats - 1)  # with three seats, only half have it alone
        records = pz.tournament(agents, env=game, games=games, out=folder / other).games
        figures[other] = _match_figures([r for r in records if r["seats"].count("agent") == 1])
    return figures


def grades(game: pz.Game, agent: str) -> Figures:
    """The share of moves that lose value, in the positions where a move can."""
    solver = Solver(game, seconds=_EXAM_SECONDS, nodes=_EXAM_NODES)
    questions = set_exam(solver, None, 0, _EXAM_SECONDS).questions

    def errors(description: str) -> Sequence[float]:
        wrong = mistakes_of(pz.agent(description, game).choose_many, questions)
        return share(len(wrong), len(questions))

    by_agent = {
        key: {"search": errors(f"{name}@{GRADED_SIMULATIONS}"), "alone": errors(f"{name}@0")}
        for key, name in (("trained", agent), ("untrained", "untrained"))
    }
    return {"positions": len(questions), **by_agent}


def solve_rates(game: pz.Game, agent: str) -> Figures:
    """Of the hardest generated instances, or of the only one."""
    states = unseen_instances(game, INSTANCES, 0, 1.0) if game.has_generator else [game.initial()]

    def at_few_simulations(name: str) -> Sequence[float]:
        return share(count_solved(pz.agent(f"{name}@{FEW_SIMULATIONS}", game), states), len(states))

    attempts = [pz.agent(f"{agent}@{FEW_SIMULATIONS * 4**n}", game) for n in range(5)]
    for player in attempts:  # loading is not on the clock
        player.choose(states[0])
    in_time = sum(_seconds_to_solve(attempts, state) is not None for state in states)
    return {
        "instances": len(states),
        "in_time": share(in_time, len(states)),
        "trained": at_few_simulations(agent),
        "untrained": at_few_simulations("untrained"),
        "deck_seconds": _seconds_to_solve(attempts, game.initial()),
    }


def _match_figures(records: list[Record]) -> Figures:
    """Wilson's interval ignores the pairing, so it is too wide where openings favour a seat."""
    sets = [fmean(points(record, "agent") for record in each) for each in sets_of(records)]
    return {
        "score": share(sum(points(record, "agent") for record in records), len(records)),
        "by_seat": scores_by_seat(records)["agent"],
        "won": sum(score > 0.5 for score in sets),
        "lost": sum(score < 0.5 for score in sets),
    }


def _seconds_to_solve(attempts: Sequence[pz.Agent], start: pz.State) -> float | None:
    """After each failure it begins again with a longer search. None if the time runs out."""
    began = time.perf_counter()
    for agent in attempts:
        state = start
        while not state.is_over:
            analysis = agent.analyze(state)
            is_won = analysis.is_proved and analysis.value[0] == 1
            state = state.play_all(analysis.line if is_won else analysis.line[:1])
            if time.perf_counter() - began > SECONDS_A_PUZZLE:
                return None
        if state.returns[0] == 1:
            return time.perf_counter() - began
    return None
