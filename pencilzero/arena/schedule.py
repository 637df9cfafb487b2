"""Who plays whom, in what order, and in what batches."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from pencilzero.arena.entrants import Entrant
from pencilzero.arena.matches import fixtures_of, play_games, seatings
from pencilzero.arena.openings import Book
from pencilzero.arena.records import LoggedGame
from pencilzero.arena.workers import Job, Worker
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game

Pairing = tuple[Entrant, ...]
"""Agents that meet: as many as there are seats, or fewer, who then fill several each."""


def round_robin(lineup: Sequence[Entrant], seats: int) -> list[Pairing]:
    return list(itertools.combinations(lineup, min(seats, len(lineup))))


def gauntlet(lineup: Sequence[Entrant], seats: int, entry: str) -> list[Pairing]:
    """The agent or checkpoints of one entry against the others, who meet only beside it."""
    if seats == 1:
        return round_robin(lineup, seats)
    opponents = [entrant for entrant in lineup if entrant.entry != entry]
    if not opponents:
        raise UserError(f"a gauntlet needs an opponent for {entry}; add one to agents")
    challengers = [entrant for entrant in lineup if entrant.entry == entry]
    others = round_robin(opponents, seats - 1)
    return [(challenger, *rest) for challenger in challengers for rest in others]


class Schedule:
    """A pairing's games are numbered: the first opening from every seating, then the second."""

    def __init__(
        self, game: Game, book: Book, lineup: Sequence[Entrant], pairings: Sequence[Pairing]
    ) -> None:
        self.game, self.book, self.pairings = game, book, pairings
        self._places = {entrant.name: place for place, entrant in enumerate(lineup)}
        self.set_size = len(seatings(len(pairings[0]), game.seats))

    def missing(self, games: int, played: Sequence[LoggedGame]) -> list[list[int]]:
        """For each pairing, the numbers below `games` that are yet to be played."""
        done = {(record["opening"], *record["seats"]) for record in played}
        missing = []
        for pairing in self.pairings:
            names = sorted((entrant.name for entrant in pairing), key=self._places.__getitem__)
            ways = [[names[i] for i in way] for way in seatings(len(names), self.game.seats)]
            keys = ((n // self.set_size, *ways[n % self.set_size]) for n in range(games))
            missing.append([number for number, key in enumerate(keys) if key not in done])
        return missing

    def jobs(
        self, missing: Sequence[Sequence[int]], workers: int, report: Callable[[LoggedGame], None]
    ) -> Iterator[Job]:
        """A batch for each pairing in turn, so that a stopped tournament has some of each."""
        share = max(math.ceil(sum(map(len, missing)) / workers), 1)

        def jobs_of(pairing: Pairing, numbers: Sequence[int]) -> Iterator[Job]:
            wishes = [entrant.batch for entrant in pairing]
            most = min(max(wishes), share) if min(wishes) > 1 else 1
            batches = math.ceil(len(numbers) / most)
            for batch in range(batches):
                start, end = (len(numbers) * edge // batches for edge in (batch, batch + 1))
                yield functools.partial(self._play, pairing, numbers[start:end], report)

        rounds = itertools.zip_longest(*map(jobs_of, self.pairings, missing))
        return filter(None, itertools.chain.from_iterable(rounds))

    def _play(
        self,
        pairing: Pairing,
        numbers: Sequence[int],
        report: Callable[[LoggedGame], None],
        worker: Worker,
    ) -> None:
        places = {entrant.name: self._places[entrant.name] for entrant in pairing}
        openings = {number // self.set_size for number in numbers}
        sets = {opening: fixtures_of(self.game, self.book, places, opening) for opening in openings}
        fixtures = [sets[number // self.set_size][number % self.set_size] for number in numbers]
        players = {entrant.name: worker.player(entrant, self.game) for entrant in pairing}
        for record in play_games(fixtures, players, worker.stop):
            report(record)
