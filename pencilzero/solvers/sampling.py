"""Solved positions in which a mistake is possible, from every stage of a game within reach."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.solvers.errors import TooLarge, Unsolvable
from pencilzero.solvers.search import UNLIMITED, Search
from pencilzero.solvers.solve import TOLERANCE, Solver, is_puzzle

STAGES = 5
DEFAULT_POSITIONS = 1000
SMALL_GAME = 20_000
"""A game with no more positions than this can be covered in full."""
_MOST_MOVES_TRIED = 20 * SMALL_GAME
_BATCH = 256
_PILOT_GAMES = 20
_RANDOM_SHARES = 0.25, 0.5, 1.0
"""Of a game's moves. Careless games last longer, and so come within the solver's reach."""
_FEW_MOVES = 30
_FAILURES = 6
_DROUGHT = 300
_LEAST_FULL_SEARCHES = 10
_QUESTIONS_A_FULL_SEARCH = 20


class Position(NamedTuple):
    state: State
    moves: tuple[str, ...]
    """What leads to it from the start of its instance."""
    instance: int | None = None
    """The seed of a generated puzzle."""

    def play(self, move: str) -> "Position":
        return Position(self.state.play(move), (*self.moves, move), self.instance)


class Question(NamedTuple):
    """A position, and the moves in it that keep its value. Some other move does not."""

    position: Position
    right: list[str]
    losses: dict[str, float]
    """For each legal move, how much of the mover's expected return it gives away."""


class Stage(NamedTuple):
    played: range
    """How many moves its positions are from the start."""
    questions: list[Question]
    tally: Counter[str]
    """The positions that were "too large", and those that were "solved", questions or not."""


class Exam(NamedTuple):
    stages: list[Stage]
    is_complete: bool = False
    """Whether it has every position of the game."""
    is_cut_short: bool = False
    """Whether the time ran out, in which case another run may give other positions."""

    @property
    def questions(self) -> list[Question]:
        return [question for stage in self.stages for question in stage.questions]


def set_exam(solver: Solver, count: int | None, seed: int, seconds: float) -> Exam:
    """All the positions of a small game, or a sample of `count`."""
    positions = every_position(solver.game)
    if positions is not None and len(positions) <= (count or len(positions)):
        exam = complete_exam(Solver(solver.game, seconds=seconds), positions)
    else:
        if solver.game.has_chance:
            _solve_whole_if_it_repeats(solver)
        exam = sampled_exam(solver, count or DEFAULT_POSITIONS, seed, seconds)
    if exam.questions:
        return exam
    if exam.is_cut_short or any(stage.tally["too large"] for stage in exam.stages):
        raise TooLarge(f"{solver.game} is too large to grade; raise nodes= or seconds=")
    raise UserError(f"found no position of {solver.game} in which a mistake is possible")


def mistakes_of(
    choose: Callable[[list[State]], list[str]], questions: list[Question]
) -> list[tuple[Question, str]]:
    """The questions that get a wrong answer, each with that move."""
    states = [question.position.state for question in questions]
    batches = (states[first : first + _BATCH] for first in range(0, len(states), _BATCH))
    moves = [move for batch in batches for move in choose(batch)]
    return [(asked, move) for asked, move in zip(questions, moves) if move not in asked.right]


def every_position(game: Game) -> list[Position] | None:
    """All the positions of a small game in which a seat is to move, or None for a larger one."""
    if game.has_random_starts:
        return None
    start = game.initial()
    positions, seen, tried = [Position(start, ())], {start}, 0
    for position in positions:
        tried += len(position.state.legal_actions)
        if len(positions) > SMALL_GAME or tried > _MOST_MOVES_TRIED:
            return None
        for child in map(position.play, position.state.legal_moves()):
            if not child.state.is_over and child.state not in seen:
                seen.add(child.state)
                positions.append(child)
    return [position for position in positions if position.state.to_move != CHANCE]


def complete_exam(solver: Solver, positions: list[Position]) -> Exam:
    stages = _stages(max((len(position.moves) for position in positions), default=0) + 1)
    for position in positions:
        _consider(solver, position, next(s for s in stages if len(position.moves) in s.played))
    return Exam(stages, is_complete=not any(stage.tally["too large"] for stage in stages))


def sampled_exam(solver: Solver, count: int, seed: int, seconds: float) -> Exam:
    """Up to `count` distinct questions, each from a game of its own, from the stages in turn.

    A stage is given up when nearly all its positions are too large, when it has had its share of
    the effort, or when it yields nothing new. The others make up the count.
    """
    player = _Player(solver, seed)
    deadline = time.perf_counter() + seconds
    lengths = [len(list(player.game())) for _ in range(_PILOT_GAMES)]
    stages = _stages(max(lengths))
    effort = solver.nodes * max(count // _QUESTIONS_A_FULL_SEARCH, _LEAST_FULL_SEARCHES)
    drawers = [_draw(solver, player, stage, effort) for stage in reversed(stages)]
    while drawers:
        for drawer in list(drawers):
            if sum(len(stage.questions) for stage in stages) == count:
                return Exam(stages)
            for is_found in drawer:
                if time.perf_counter() > deadline:
                    return Exam(stages, is_cut_short=True)
                if is_found:
                    break
            else:
                drawers.remove(drawer)
    return Exam(stages)


class _Player:
    """Plays varied games, which do not depend on the agent that is graded."""

    def __init__(self, solver: Solver, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self._solver = solver
        self._search = Search(solver.game, megabytes=4)

    def game(self) -> Iterator[Position]:
        """The unfinished positions of a new game. A puzzle's are on the way to its solution."""
        game = self._solver.game
        instance = int(self.rng.integers(2**32)) if game.has_random_starts else None
        position = Position(
            game.initial() if instance is None else game.generate(instance), (), instance
        )
        random_share = self.rng.choice(_RANDOM_SHARES)
        while not position.state.is_over:
            yield position
            try:
                position = position.play(self._move(position.state, random_share))
            except TooLarge:
                return

    def _move(self, state: State, random_share: float) -> str:
        game, legal = state.game, state.legal_actions
        if state.to_move == CHANCE:
            return state.roll(self.rng)
        if game.has_random_starts and is_puzzle(game):
            return self._solver.best_move(state)
        if self.rng.random() < random_share:
            return state.name_of(legal[self.rng.integers(len(legal))])
        depth = 2 if len(legal) <= _FEW_MOVES else 1
        seed = int(self.rng.integers(1, 2**63))
        return state.name_of(self._search.deepen(state, depth, seed=seed).action)


def _solve_whole_if_it_repeats(solver: Solver) -> None:
    """A game that can repeat a position has no small endgames: it is solved whole, or refused."""
    start, nodes = solver.game.initial(), solver.nodes
    try:
        solver.returns(start)
    except Unsolvable:
        solver.nodes = UNLIMITED
        solver.returns(start)
        solver.nodes = nodes
    except TooLarge:
        pass


def _stages(length: int) -> list[Stage]:
    parts = np.array_split(np.arange(length), min(STAGES, length))
    return [Stage(range(part[0], part[-1] + 1), [], Counter()) for part in parts]


def _draw(solver: Solver, player: _Player, stage: Stage, effort: int) -> Iterator[bool]:
    """Play one game after another, and say of each whether it gave the stage a question."""
    seen: set[State] = set()
    drought, tally = 0, stage.tally
    while (
        drought < _DROUGHT and effort > 0 and tally["too large"] < _FAILURES * (1 + tally["solved"])
    ):
        asked, failed, nodes = len(stage.questions), tally["too large"], solver.nodes_searched
        positions = list(itertools.islice(player.game(), stage.played.start, stage.played.stop))
        for index in player.rng.permutation(len(positions)):
            position = positions[index]
            if position.state not in seen and position.state.to_move != CHANCE:
                seen.add(position.state)
                _consider(solver, position, stage)
                if len(stage.questions) > asked or tally["too large"] > failed:
                    break
        drought = 0 if len(stage.questions) > asked else drought + 1
        effort -= solver.nodes_searched - nodes
        yield drought == 0


def _consider(solver: Solver, position: Position, stage: Stage) -> None:
    """Solve a position, and add it to its stage if a mistake is possible in it."""
    try:
        values = dict(solver.move_values(position.state))
    except TooLarge:
        stage.tally["too large"] += 1
        return
    stage.tally["solved"] += 1
    # In a puzzle, only throwing the solution away counts, not a loss of partial credit.
    best = 1.0 if is_puzzle(solver.game) else max(values.values())
    losses = {move: best - value for move, value in values.items()}
    right = [move for move, loss in losses.items() if loss <= TOLERANCE]
    if 0 < len(right) < len(values):
        stage.questions.append(Question(position, right, losses))
