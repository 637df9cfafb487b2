"""Who plays whom, in what order, and in what batches."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pencilzero.arena.entrants import Entrant
from pencilzero.arena.log import GameLog
from pencilzero.arena.matches import Fixture, fixtures_of, play_games, seatings
from pencilzero.arena.openings import Book
from pencilzero.arena.records import LoggedGame
from pencilzero.arena.workers import Crew, Job, Worker
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.reports.terminal import progress

Pairing = tuple[Entrant, ...]
"""Agents that meet: as many as there are seats, or fewer, who then fill several each."""


def pairings_of(lineup: Sequence[Entrant], seats: int, challenger: str | None) -> list[Pairing]:
    """List a round robin, or a gauntlet of the entry `challenger` against the others."""
    if challenger is None or seats == 1:
        return list(itertools.combinations(lineup, min(seats, len(lineup))))
    opponents = [entrant for entrant in lineup if entrant.entry != challenger]
    if not opponents:
        raise UserError(f"a gauntlet needs an opponent for {challenger}; add one to agents")
    others = pairings_of(opponents, seats - 1, None)
    return [(first, *rest) for first in lineup if first.entry == challenger for rest in others]


class Schedule:
    """A pairing's games are numbered: the first opening from every seating, then the second."""

    def __init__(
        self,
        game: Game,
        book: Book,
        lineup: Sequence[Entrant],
        challenger: str | None,
        log: GameLog,
    ) -> None:
        self.game, self.book, self.log = game, book, log
        self.pairings = pairings_of(lineup, game.seats, challenger)
        self._places = {entrant.name: place for place, entrant in enumerate(lineup)}
        self._seatings = seatings(len(self.pairings[0]), game.seats)
        self.set_size = len(self._seatings)

    def play_up_to(self, games: int, crew: Crew) -> None:
        """Play the missing games in batches. The pairings take turns, in case it is stopped."""
        done = {(record["opening"], *record["seats"]) for record in self.log.records}
        missing = [self._missing(pairing, games, done) for pairing in self.pairings]
        total, logged = sum(map(len, missing)), len(self.log.records)
        share = max(math.ceil(total / crew.size), 1)

        def jobs_of(pairing: Pairing, numbers: Sequence[int]) -> Iterator[Job]:
            wishes = [entrant.batch for entrant in pairing]
            most = min(max(wishes), share) if min(wishes) > 1 else 1
            batches = math.ceil(len(numbers) / most)
            for batch in range(batches):
                start, end = (len(numbers) * edge // batches for edge in (batch, batch + 1))
                yield functools.partial(self._play, pairing, numbers[start:end], advance)

        with progress(logged + total, logged) as advance:
            rounds = itertools.zip_longest(*map(jobs_of, self.pairings, missing))
            crew.run(filter(None, itertools.chain.from_iterable(rounds)))

    def _missing(self, pairing: Pairing, games: int, done: set[tuple[Any, ...]]) -> list[int]:
        names = sorted((entrant.name for entrant in pairing), key=self._places.__getitem__)
        ways, size = [[names[i] for i in way] for way in self._seatings], self.set_size
        return [n for n in range(games) if (n // size, *ways[n % size]) not in done]

    def _play(
        self, pairing: Pairing, numbers: Sequence[int], advance: Callable[[], None], worker: Worker
    ) -> None:
        places = {entrant.name: self._places[entrant.name] for entrant in pairing}
        openings = {number // self.set_size for number in numbers}
        sets = {opening: fixtures_of(self.game, self.book, places, opening) for opening in openings}
        fixtures = [sets[number // self.set_size][number % self.set_size] for number in numbers]
        games = functools.partial(_played, self.game, pairing, fixtures)
        for record in worker.play(self.game, pairing, games):
            if self.book.shared:
                record["shared_opening"] = True
            self.log.append(record)
            advance()


def _played(
    game: Game, pairing: Pairing, fixtures: Sequence[Fixture], worker: Worker
) -> Iterator[LoggedGame]:
    choosers = {entrant.name: worker.agent(entrant, game) for entrant in pairing}
    return play_games(fixtures, choosers, worker.stop)
