"""Balanced openings: random ones that the strongest agent at hand finds even.

In many games a few random moves decide the result, so that both games of a pair go to one seat
and say nothing about the agents.
"""

import functools
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pencilzero import zoo
from pencilzero.agents.base import Agent
from pencilzero.agents.best import strongest
from pencilzero.agents.expectation import expectation
from pencilzero.agents.networks import trained_agent
from pencilzero.agents.searching import RolloutAgent
from pencilzero.agents.swapping import SwapAgent, without_swap
from pencilzero.arena.dice import dice_vary
from pencilzero.arena.entrants import Entrant
from pencilzero.arena.openings import ENOUGH_OPENINGS, Book, Opening, derive_seed
from pencilzero.arena.records import LoggedGame
from pencilzero.envs.core.game import Game, State
from pencilzero.models.adapt import Fit, fits_of
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint

EVEN = 0.2
"""The seats' expected returns must differ by less than this: with two, a score of 45 to 55%."""
GLANCE, STUDY = 32, 2000
"""The simulations with which every candidate is screened, and with which the best are judged."""
_ROUNDS, _CANDIDATES, _STUDIED = 8, 24, 3
_LENGTHS = 3
"""Several lengths are tried, since at any one the seat to move may nearly always be ahead."""
log = logging.getLogger(__name__)


class BalancedBook(Book):
    """A supply of distinct, even openings, which all pairings share.

    Those in the tournament's log are kept as they are, since a newcomer or an upgrade may bring
    another judge.
    """

    def __init__(
        self, book: Book, game: Game, entrants: Sequence[Entrant], played: Sequence[LoggedGame]
    ) -> None:
        super().__init__(**vars(book))
        self._random, self._game, self._entrants = replace(book, balanced=False), game, entrants
        one_of_each = {record["opening"]: record for record in played}
        self._openings = {n: _opening_of(record, game) for n, record in one_of_each.items()}
        self._lock = threading.Lock()

    def opening(self, game: Game, pairing: tuple[int, ...], number: int) -> Opening:
        """Return an opening. They are found in order, whichever thread asks for which."""
        with self._lock:
            for each in range(number + 1) if number not in self._openings else ():
                if each not in self._openings:
                    self._openings[each] = self._find(each)
            return self._openings[number]

    @functools.cached_property
    def _new_judge(self) -> Callable[[int], Agent]:
        runs = [read_checkpoint(Path(e.spec.source)) for e in self._entrants if e.network]
        return judge_maker(self._game, runs)

    def _find(self, number: int) -> Opening:
        """Return the first candidate that is even, or else the most nearly even."""
        # New judges, so that their random games do not depend on where a tournament was resumed.
        glancing, studying = self._new_judge(GLANCE), self._new_judge(STUDY)
        used = {opening.state for n, opening in self._openings.items() if n < number}
        judged: list[tuple[bool, float, int, Opening]] = []
        for batch in range(_ROUNDS):
            candidates = {each.state: each for each in self._candidates(number, batch)}
            fresh = [state for state in candidates if state not in used] or list(candidates)
            for state in sorted(fresh, key=lambda state: imbalance(glancing, state))[:_STUDIED]:
                gap = imbalance(studying, state)
                if gap < EVEN and state not in used:
                    return candidates[state]
                judged.append((state in used, gap, len(judged), candidates[state]))
        log.warning(f"Even openings are rare in {self._game}; the most nearly even are played too.")
        return min(judged)[-1]

    def _candidates(self, number: int, batch: int) -> Iterator[Opening]:
        moves = self._random.opening(self._game, (), number).moves
        usual = 0 if dice_vary(self._game, ENOUGH_OPENINGS) else len(moves)
        for index in range(_CANDIDATES):
            seed = derive_seed(self.seed, "balanced", batch, index)
            book = replace(self._random, seed=seed, length=usual + index % _LENGTHS)
            yield book.opening(self._game, (), number)


def judge_maker(game: Game, runs: Sequence[Checkpoint]) -> Callable[[int], Agent]:
    """Return a function that makes a judge who searches a given number of simulations.

    The judge has the strongest network that fits the game, or plays random games if none does. The
    solver would not do: in a game without draws it finds no position even, however hard it is.
    """
    if fit := _network_for(game, runs):
        return functools.partial(trained_agent, fit)
    if (plain := without_swap(game)) != game and (fit := _network_for(plain, runs)):
        return lambda count: SwapAgent(game, trained_agent(fit, count), trained_agent(fit, 0))
    log.info("No network fits, so random games judge which openings are even.")
    return functools.partial(RolloutAgent, game, 0)


def imbalance(judge: Agent, state: State) -> float:
    """Return how far apart the seats' expected returns are. A proved draw is no contest either."""
    value, is_proved, _ = expectation(judge, state)
    return max(value) - min(value) + EVEN * is_proved


def _network_for(game: Game, runs: Sequence[Checkpoint]) -> Fit | None:
    """Prefer the network that `best` would use, and then the run that has trained the longest."""
    longest_first = sorted(runs, key=lambda run: -run.progress.seconds)
    if not (fit := strongest(game, runs) or next(iter(fits_of(longest_first, game)), None)):
        return None
    judge = zoo.TITLE if fit.checkpoint.name == zoo.TITLE else "one of the agents' networks"
    log.info(f"The openings are balanced by {judge}{fit.warning and ', which '}{fit.warning}.")
    return replace(fit, warning="")


def _opening_of(record: LoggedGame, game: Game) -> Opening:
    moves, start = tuple(record["moves"][: record["opening_moves"]]), Opening(game.initial())
    if "instance" in record:
        seed, difficulty = record["instance"]
        start = Opening(game.generate(seed, difficulty), instance=(seed, difficulty))
    elif "position" in record:
        position = record["position"], record["to_move"]
        start = Opening(game.position(*position), position=position)
    return start._replace(state=start.state.play_all(moves), moves=moves)
