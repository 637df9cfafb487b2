"""Is a game fair? The solver answers if it can, and one agent plays every seat from the start."""

import contextlib
import functools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.best import strongest
from pencilzero.agents.loading import KINDS
from pencilzero.agents.swapping import without_swap
from pencilzero.arena.dice import Dice, dice_vary
from pencilzero.arena.entrants import Entrant
from pencilzero.arena.matches import Fixture, play_games
from pencilzero.arena.openings import ENOUGH_OPENINGS, derive_seed
from pencilzero.arena.records import (
    FEWEST_FOR_A_VERDICT,
    LoggedGame,
    distinct,
    failed_agent,
    shares,
)
from pencilzero.arena.tallies import margins, winner
from pencilzero.arena.variety import varied_opening
from pencilzero.arena.workers import Job, Worker
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate
from pencilzero.solvers.solve import TOLERANCE, Solver, TooLarge, formula_of

_FEWEST_FIRST_MOVE_GAMES = 8
_SOLVER_NODES, _SOLVER_SECONDS, _SOLVER_MEGABYTES = 250_000, 10, 64


@dataclass(frozen=True)
class Solution:
    """The result of a game under perfect play. With dice, it is the expected one."""

    source: str
    """What proved it: a theory, or the solver."""
    returns: tuple[float, ...]
    best_moves: list[str] | None
    """The first moves that keep that result, or None if some were too hard to solve.

    It is empty where the game begins with a roll.
    """


def solve_start(game: Game) -> Solution | None:
    """Ask theory or a short search for the game's result. None means that neither can tell."""
    if game.seats > 2:
        return None
    solver = Solver(game, nodes=_SOLVER_NODES, seconds=_SOLVER_SECONDS, megabytes=_SOLVER_MEGABYTES)
    start, theory, best_moves = game.initial(), formula_of(game), None
    try:
        returns = solver.returns(start)
    except TooLarge:
        return None
    with contextlib.suppress(TooLarge):
        values = solver.move_values(start) if start.to_move != CHANCE else ()
        best_moves = [move for move, value in values if value > returns[start.to_move] - TOLERANCE]
    return Solution(f"theory ({theory.name})" if theory else "the solver", returns, best_moves)


def default_agents(games: Collection[Game], solutions: Collection[Solution | None]) -> list[str]:
    """Choose strong agents that can play all of these games, as weak play makes any look fair."""
    if all(solution and solution.best_moves is not None for solution in solutions):
        return ["perfect"]
    if all(strongest(game, ()) for game in games):
        return ["zoo@25", "zoo@100"]
    if all(strongest(without_swap(game), ()) for game in games):
        return ["best@10ms"]  # Only `best` adds the swap rule to the zoo's network.
    has_heuristic = all(game.rules.hooks.heuristic for game in games)
    return ["minimax:2", "rollout:1000"] if has_heuristic else ["rollout:1000"]


@dataclass(frozen=True)
class FirstMove:
    moves: tuple[str, ...]
    """One move, and those that a symmetry makes the same."""
    chosen: int
    """How often the agent began so, when it was free to choose."""
    games: int
    score: Estimate
    """The share of the points that then went to the seat that made it."""


@dataclass(frozen=True)
class Finding:
    """How a game goes at one strength. Only `first_moves` counts games with a forced start."""

    agent: str
    games: int
    distinct_games: int
    wins: list[Estimate]
    draws: Estimate
    scores: list[Estimate]
    """Each seat's share of the points, with draws split evenly and graded returns in proportion."""
    points: list[Estimate]
    """Each seat's mean score as the game counts it, if it does."""
    margin: Estimate | None
    """Seat 0's mean lead in those, over the best of the other seats."""
    length: Estimate
    shortest: int
    longest: int
    first_moves: list[FirstMove]

    @property
    def leaders(self) -> list[int]:
        """The seats that surely take more than their share. Too few different games show none."""
        if self.distinct_games < FEWEST_FOR_A_VERDICT:
            return []
        return [seat for seat, score in enumerate(self.scores) if score.low > 1 / len(self.scores)]


class SelfMatch:
    """The games of one agent in one game: some with a free start, and some for each first move."""

    def __init__(
        self,
        game: Game,
        entrant: Entrant,
        games: int,
        first_move_games: int | None,
        varied_moves: int,
        seed: int,
    ) -> None:
        self.game, self.entrant, self._seed, self._free = game, entrant, seed, games
        self._classes = first_move_classes(game) if first_move_games != 0 else []
        if first_move_games is None:
            each = math.ceil(games / max(len(self._classes), 1))
            first_move_games = max(each, _FEWEST_FIRST_MOVE_GAMES)
        forced = self._classes if len(self._classes) > 1 else []
        self._starts = [()] * games + [moves[:1] for moves in forced] * first_move_games
        self.size = len(self._starts)
        varies = KINDS[entrant.spec.kind].is_random or dice_vary(game, ENOUGH_OPENINGS)
        self._varied = 0 if varies else varied_moves
        self._known: dict[State, Analysis] = {}
        self._records: dict[int, LoggedGame] = {}

    def jobs(self, advance: Callable[[], None]) -> Iterator[Job]:
        numbers, batch = range(self.size), self.entrant.batch
        for first in numbers[::batch]:
            yield functools.partial(self._play, numbers[first : first + batch], advance)

    def finding(self) -> Finding:
        records = [self._records[number] for number in range(self.size)]
        free, seats = records[: self._free], range(self.game.seats)
        winners, lengths = [winner(r) for r in free], [len(r["moves"]) for r in free]
        scored = [record for record in free if "scores" in record]
        scored *= len(scored) > 1
        return Finding(
            self.entrant.name,
            len(free),
            len(distinct(free)),
            wins=[intervals.share(winners.count(seat), len(free)) for seat in seats],
            draws=intervals.share(winners.count(None), len(free)),
            scores=[_score(free, seat) for seat in seats],
            points=[intervals.mean(own) for own in zip(*(r["scores"] for r in scored))],
            margin=intervals.mean([margins(r)[0] for r in scored]) if scored else None,
            length=intervals.mean(lengths),
            shortest=min(lengths),
            longest=max(lengths),
            first_moves=[self._first_move(moves, free, records) for moves in self._classes],
        )

    def _first_move(
        self, moves: tuple[str, ...], free: Sequence[LoggedGame], records: Sequence[LoggedGame]
    ) -> FirstMove:
        """After its first move a game goes on in the same way, forced or not, so all count."""
        games = [record for record in records if record["moves"][0] in moves]
        chosen = sum(record["moves"][0] in moves for record in free)
        return FirstMove(moves, chosen, len(games), _score(games, self.game.initial().to_move))

    def _play(self, numbers: range, advance: Callable[[], None], worker: Worker) -> None:
        name, games = self.entrant.name, functools.partial(self._games, numbers)
        for record in worker.play(self.game, [self.entrant], games):
            if failed_agent(record) or not record["moves"]:  # It would count against the game.
                raise UserError(f"{name} cannot play {self.game}: {record['forfeit']['reason']}")
            self._records[record["opening"]] = record
            advance()

    def _games(self, numbers: range, worker: Worker) -> Iterator[LoggedGame]:
        name, agent = self.entrant.name, worker.agent(self.entrant, self.game)
        assert isinstance(agent, Agent)
        fixtures = []
        for number in numbers:
            if worker.stop.is_set():
                return
            # Other options get other luck, so that their results are independent.
            luck = derive_seed(self._seed, self.game.options, number)
            opening = varied_opening(self._starts[number], self._varied, agent, luck, self._known)
            seats = (name,) * self.game.seats
            fixtures.append(Fixture(seats, opening, number, self._seed, luck, Dice(luck)))
        yield from play_games(fixtures, {name: agent}, worker.stop)

    def __getstate__(self) -> dict[str, object]:
        """Another process needs none of the results, to which other threads are still adding."""
        return vars(self) | {"_known": {}, "_records": {}}


def first_move_classes(game: Game) -> list[tuple[str, ...]]:
    """The legal first moves, with those together that a symmetry of the start makes the same.

    There are none to compare where the game begins with a roll.
    """
    start, tables = game.initial(), game.symmetries
    if start.to_move == CHANCE:
        return []
    pointed = start.array[tables.pointers]
    rows = np.flatnonzero(pointed >= 0)
    kept = []
    for entries, targets, actions in zip(tables.entries, tables.targets, tables.actions):
        image = start.array.copy()
        image[tables.pointers[rows]] = targets[rows, pointed[rows]]
        if (image == start.array[entries]).all():
            kept.append(actions)
    classes = {tuple(sorted({int(images[a]) for images in kept})) for a in start.legal_actions}
    return [tuple(map(start.name_of, actions)) for actions in sorted(classes)]


def _score(records: Sequence[LoggedGame], seat: int) -> Estimate:
    own = [shares(record)[seat] for record in records]
    # Margins vary far less than wins do, so the interval for a share would hide any lead.
    if records[0].get("graded") and len(own) > 1:
        value, low, high = intervals.mean(own)
        return Estimate(value, max(low, 0.0), min(high, 1.0))
    return intervals.share(sum(own), len(own))
