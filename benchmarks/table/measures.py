"""Measure one of the zoo's agents, or compare two. Every figure is plain JSON."""

import hashlib
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from pig import points_lost

import pencilzero as pz
from pencilzero.arena.records import points, sets_of
from pencilzero.envs.graphs._any_map import ABSENT
from pencilzero.envs.sizes import in_words
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.reports.intervals import share
from pencilzero.solvers.sampling import Question, mistakes_of, set_exam
from pencilzero.solvers.solve import Solver

Figures = dict[str, Any]

GAMES, INSTANCES, PIG_GAMES = 100, 200, 500
MILLISECONDS, FEW_SIMULATIONS, GRADED_SIMULATIONS = 50, 32, 200
SECONDS_A_PUZZLE = 10.0
FEW_CLUES = range(17, 23)
DEFAULT_POSITIONS, UNSEEN_POSITIONS = None, 2000
"""With None, `grade` decides: all of a small game's positions, or a sample."""
_EXAM_SECONDS, _EXAM_NODES = 60, 200_000
_UNSEEN_SEED = 19

SOLVED = {
    *("nim", "rim", "rayles", "coin_strip", "welter", "digital_deletions"),
    *("hackenbush", "col", "sim", "election", "traffic_lights", "sprouts"),
}
"""The games whose default board is graded against theory or the solver, and not by a match."""


def _squares(*sides: int) -> list[dict[str, int]]:
    return [{"size": side} for side in sides]


def _oblongs(*shapes: tuple[int, int]) -> list[dict[str, int]]:
    return [{"rows": rows, "cols": cols} for rows, cols in shapes]


OTHER_BOARDS = {
    "atari_go": _squares(7, 11),
    "bridg_it": _squares(4, 7),
    "cats_and_dogs": _squares(6, 10),
    "connect4": _oblongs((5, 6), (7, 8)),
    "domineering": _oblongs((6, 6), (10, 10)),
    "dots_and_boxes": _oblongs((3, 3), (6, 6)),
    "gomoku": _squares(7, 15),
    "hex": _squares(7, 9, 13),
    "infection": _squares(4, 8),
    "pen_halma": _oblongs((8, 6), (10, 8)),
    "pen_soccer": [{"width": 6, "length": 8}, {"width": 8, "length": 12}],
    "product": _squares(4, 6),
    "slimetrail": _squares(6, 9),
    "stop_gate": _oblongs((6, 6), (10, 10)),
    "traffic_lights": [{"cols": 3}, {"cols": 5}],
    "triskelion": _squares(4, 6),
    "y": _squares(9, 13),
}
"""The boards on which an agent meets minimax, beside the default one."""


def measured(agent: Path, folder: Path, sudokus: Path | None) -> Figures:
    """Take all the measures that suit the agent's game. Matches are kept in `folder`."""
    checkpoint = read_checkpoint(agent)
    game, progress = pz.make(name := checkpoint.game["name"]), checkpoint.progress
    figures: Figures = {
        "measured_by": pz.__version__,
        "minutes": round(progress.seconds / 60),
        "steps": progress.steps,
    }
    if game.seats == 1:
        sets = {"generated": hardest_generated(game)}
        if name == "sudoku" and sudokus:
            sets[f"{FEW_CLUES[0]} to {FEW_CLUES[-1]} clues"] = sparse_sudokus(sudokus)
        return figures | {"puzzles": {kind: solve_rates(s, agent) for kind, s in sets.items()}}

    if name == "pig":  # A match would show mostly luck.
        lost = {
            key: points_lost(pz.agent(f"{agent}@{simulations}", game), PIG_GAMES)
            for key, simulations in (("search", GRADED_SIMULATIONS), ("alone", 0))
        }
        return figures | {"points_lost": lost}

    boards = OTHER_BOARDS.get(name, [])
    if name in SOLVED:
        figures["grades"] = {
            "its default": _graded(game, agent, _questions(game, DEFAULT_POSITIONS, 0))
        }
        if checkpoint.game["options"].get("instances") == "random":
            figures["grades"] |= unseen_grades(name, agent)
    else:
        boards = [{side: game.options[side] for board in boards for side in board}, *boards]
    for options in boards:
        board = pz.make(name, **options)
        about = {
            "board": in_words(options),
            "is_default": board == game,
            "is_practised": not adapt(checkpoint, board).warning,
        }
        out = folder / digest(agent) / f"minimax {about['board']}".strip()
        result = match(board, agent, f"minimax:{MILLISECONDS}ms", out)
        figures.setdefault("minimax", []).append(about | result)
    return figures


def is_better(new: Path, old: Path, folder: Path, sudokus: Path | None) -> bool:
    """Tell whether an agent errs less than another, or else whether it clearly wins their match."""
    game = pz.make(read_checkpoint(old).game["name"])
    if game.seats == 1 or game.name in {*SOLVED, "pig"}:
        ours, theirs = (_error_rate(measured(agent, folder, sudokus)) for agent in (new, old))
        return ours < theirs
    out = folder / digest(new) / f"against {digest(old)}"
    return match(game, new, f"{old}@{MILLISECONDS}ms", out)["score"].low > 1 / game.seats


def match(game: pz.Game, agent: Path, other: str, out: Path) -> Figures:
    """Play at equal time a move. The score's interval is too wide where openings favour a seat."""
    agents = {"agent": f"{agent}@{MILLISECONDS}ms", "other": other}
    games = GAMES * (game.seats - 1)  # With three seats, only half of them have it alone.
    played = pz.tournament(agents, env=game, games=games, out=out).games
    records = [record for record in played if record["seats"].count("agent") == 1]
    sets = [fmean(points(record, "agent") for record in each) for each in sets_of(records)]
    return {
        "seats": game.seats,
        "score": share(sum(points(record, "agent") for record in records), len(records)),
        "won": sum(score > 0.5 for score in sets),
        "lost": sum(score < 0.5 for score in sets),
    }


def unseen_grades(name: str, agent: Path) -> dict[str, Figures]:
    """Grade an agent on fresh instances, by their kind. A run draws its own from another stream."""
    game = pz.make(name, instances="random")
    by_kind: dict[str, list[Question]] = {}
    for question in _questions(game, UNSEEN_POSITIONS, _UNSEEN_SEED):
        if kind := _KINDS.get(name, lambda _: "random starts")(
            game.generate(question.position.instance)
        ):
            by_kind.setdefault(kind, []).append(question)
    return {kind: _graded(game, agent, questions) for kind, questions in sorted(by_kind.items())}


def solve_rates(states: Sequence[pz.State], agent: Path) -> Figures:
    game = states[0].game

    def at_few_simulations(name: object) -> Sequence[float]:
        return share(
            _count_solved(pz.agent(f"{name}@{FEW_SIMULATIONS}", game), states), len(states)
        )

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
    """Draw instances from a stream of their own, so that no run has met them."""
    if not game.has_difficulty:
        return [game.initial()]
    rng = np.random.default_rng([0, *b"puzzle rules"])
    return [game.generate(rng, 1.0) for _ in range(INSTANCES)]


def sparse_sudokus(collection: Path) -> list[pz.State]:
    """Draw puzzles of 17 clues, and give each up to five more from its solution."""
    rng, game, states = random.Random(0), pz.make("sudoku"), []
    lines = [line for line in collection.read_text().split() if len(line) == 81]
    for number, line in enumerate(rng.sample(lines, INSTANCES)):
        start = pz.make("sudoku", puzzle=line).initial()
        board = start.array[-2 * 81 : -81].copy()
        for action in rng.sample(game.theory.solution(start.array), number % len(FEW_CLUES)):
            board[action % 81] = action // 81
        states.append(pz.State(game, game.rules.start(board)))
    return states


def digest(agent: Path) -> str:
    """Name an agent by its contents, so that no match of an earlier one is taken for its own."""
    return hashlib.sha256(agent.read_bytes()).hexdigest()[:12]


def _error_rate(figures: Figures) -> float:
    """Average the shares of wrong moves, with and without search, or of unsolved puzzles."""
    if "points_lost" in figures:
        return fmean(points[0] / 100 for points in figures["points_lost"].values())
    grades, puzzles = (figures.get(kind, {}).values() for kind in ("grades", "puzzles"))
    errors = [rate[0] for each in grades for rate in each["trained"].values()]
    return fmean([*errors, *(1 - each["trained"][0] for each in puzzles)])


def _count_solved(agent: pz.Agent, states: Sequence[pz.State]) -> int:
    solved = 0
    while states:
        solved += sum(state.is_over and state.returns[0] == 1 for state in states)
        going = [state for state in states if not state.is_over]
        states = [state.play(move) for state, move in zip(going, agent.choose_many(going))]
    return solved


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
    """Try each agent in turn, until one solves the puzzle or the time is up."""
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
