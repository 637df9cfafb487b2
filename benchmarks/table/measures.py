"""What is measured of a trained agent. Every figure is plain JSON."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from puzzle_rules import count_solved, unseen_instances

import pencilzero as pz
from pencilzero.arena.records import points, sets_of
from pencilzero.arena.tallies import scores_by_seat
from pencilzero.base.text import read_lines
from pencilzero.envs.graphs._maps.any_map import ABSENT
from pencilzero.reports.intervals import share
from pencilzero.solvers import sudoku
from pencilzero.solvers.sampling import Question, mistakes_of, set_exam
from pencilzero.solvers.solve import Solver

Figures = dict[str, Any]

GAMES, INSTANCES = 100, 200
TIME_A_MOVE, FEW_SIMULATIONS, GRADED_SIMULATIONS = "50ms", 32, 200
SECONDS_A_PUZZLE = 10.0
FEW_CLUES = range(17, 23)
_EXAM_SECONDS, _EXAM_NODES, _UNSEEN_POSITIONS = 60, 200_000, 2000
_UNSEEN_SEED = 19


def match(game: pz.Game, agent: Path, other: str, out: Path) -> Figures:
    """At equal time a move. Wilson's interval is too wide where the openings favour a seat."""
    agents = {"agent": f"{agent}@{TIME_A_MOVE}", "other": other}
    games = GAMES * (game.seats - 1)  # With three seats, only half of them have it alone.
    played = pz.tournament(agents, env=game, games=games, out=out).games
    records = [record for record in played if record["seats"].count("agent") == 1]
    sets = [fmean(points(record, "agent") for record in each) for each in sets_of(records)]
    return {
        "score": share(sum(points(record, "agent") for record in records), len(records)),
        "by_seat": scores_by_seat(records)["agent"],
        "won": sum(score > 0.5 for score in sets),
        "lost": sum(score < 0.5 for score in sets),
    }


def grades(game: pz.Game, agent: Path) -> Figures:
    """The share of moves that lose value, in the positions where a move can."""
    return _graded(game, agent, _questions(game, None, 0))


def unseen_grades(name: str, agent: Path) -> dict[str, Figures]:
    """On fresh instances, by their kind. A run draws its own from another stream."""
    game = pz.make(name, instances="random")
    by_kind: dict[str, list[Question]] = {}
    for question in _questions(game, _UNSEEN_POSITIONS, _UNSEEN_SEED):
        if kind := _KINDS.get(name, lambda _: "random starts")(
            game.generate(question.position.instance)
        ):
            by_kind.setdefault(kind, []).append(question)
    return {kind: _graded(game, agent, questions) for kind, questions in sorted(by_kind.items())}


def solve_rates(states: Sequence[pz.State], agent: Path) -> Figures:
    game = states[0].game

    def at_few_simulations(name: object) -> Sequence[float]:
        return share(count_solved(pz.agent(f"{name}@{FEW_SIMULATIONS}", game), states), len(states))

    attempts = [pz.agent(f"{agent}@{FEW_SIMULATIONS * 4**n}", game) for n in range(5)]
    for player in attempts:  # Loading is not on the clock.
        player.choose(states[0])
    return {
        "instances": len(states),
        "in_time": share(sum(_is_solved_in_time(attempts, state) for state in states), len(states)),
        "trained": at_few_simulations(agent),
        "untrained": at_few_simulations("untrained"),
    }


def hardest_generated(game: pz.Game) -> list[pz.State]:
    return unseen_instances(game, INSTANCES, 0, 1.0) if game.has_generator else [game.initial()]


def sparse_sudokus(collection: Path) -> list[pz.State]:
    """Puzzles of 17 clues, each with up to five more from its solution."""
    rng, game, states = random.Random(0), pz.make("sudoku"), []
    lines = [line.text for line in read_lines(collection) if len(line.text) == 81]
    for number, line in enumerate(rng.sample(lines, INSTANCES)):
        start = pz.make("sudoku", puzzle=line).initial()
        board = start.array[-2 * 81 : -81].copy()
        for action in rng.sample(sorted(sudoku.solution(start)), number % len(FEW_CLUES)):
            board[action % 81] = action // 81
        states.append(pz.State(game, game.rules.start(board)))
    return states


def _questions(game: pz.Game, count: int | None, seed: int) -> list[Question]:
    solver = Solver(game, seconds=_EXAM_SECONDS, nodes=_EXAM_NODES)
    return set_exam(solver, count, seed, _EXAM_SECONDS).questions


def _graded(game: pz.Game, agent: Path, questions: list[Question]) -> Figures:
    def errors(description: str) -> Sequence[float]:
        wrong = mistakes_of(pz.agent(description, game).choose_many, questions)
        return share(len(wrong), len(questions))

    by_agent = {
        key: {"search": errors(f"{name}@{GRADED_SIMULATIONS}"), "alone": errors(f"{name}@0")}
        for key, name in (("trained", agent), ("untrained", "untrained"))
    }
    return {"positions": len(questions), **by_agent}


def _kind_of_map(start: pz.State) -> str | None:
    regions = sum(start.array[2 : 2 + len(start.game.actions)] != ABSENT)
    return "unseen maps of 12 to 24 regions" if regions >= 12 else None


def _kind_of_picture(start: pz.State) -> str | None:
    edges = start.game.rules.remaining_edges(start.array).values()
    colours = {edge.colour for edge in edges}
    kind = "green" if colours == {"green"} else "mixed" if "green" in colours else "blue-red"
    return f"unseen {kind} pictures of 10 to 20 edges" if len(edges) >= 10 else None


_KINDS: dict[str, Callable[[pz.State], str | None]] = {
    "col": _kind_of_map,
    "hackenbush": _kind_of_picture,
}


def _is_solved_in_time(attempts: Sequence[pz.Agent], start: pz.State) -> bool:
    """After each failure it begins again with a longer search."""
    deadline = time.perf_counter() + SECONDS_A_PUZZLE
    for agent in attempts:
        state = start
        while not state.is_over:
            analysis = agent.analyze(state)
            is_won = analysis.is_proved and analysis.value[0] == 1
            state = state.play_all(analysis.line if is_won else analysis.line[:1])
            if time.perf_counter() > deadline:
                return False
        if state.returns[0] == 1:
            return True
    return False
