"""Share a rating's time between pairs of agents. An even pairing tells most, and gets most."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pencilzero.agents.base import Agent, Analysis
from pencilzero.arena.matches import fixtures_of, play_games
from pencilzero.arena.openings import Book
from pencilzero.arena.records import LoggedGame, points
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE

_MOST_OPENINGS = 120
"""For an even pairing. A lopsided one stops far sooner."""
_LEAST_COST_OF_TWO_PLIES = 10
"""Two more plies of alpha-beta multiply its time by about the number of moves."""


class OutOfTime(BaseException):
    """A rating's time is up. It is no Exception, which the arena would blame on the agent."""


class OnTheClock(Agent):
    """Abandons the match at a deadline, which it looks at after every `group` moves."""

    def __init__(self, inner: Agent, deadline: float, group: int) -> None:
        super().__init__(inner.game)
        self._inner, self._deadline, self._group = inner, deadline, group
        self.spent, self.moves = 0.0, 0

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        moves, began = [], time.perf_counter()
        for first in range(0, len(states), self._group):
            if time.perf_counter() > self._deadline:
                raise OutOfTime
            part = slice(first, first + self._group)
            moves += self._inner.choose_many(states[part], seeds and seeds[part])
        self.spent += time.perf_counter() - began
        self.moves += len(moves)
        return list(map(State.action_of, states, moves))

    def _analyze(self, state: State) -> Analysis:
        return self._inner.analyze(state)


class Pairing:
    """Two agents, who go on from the games that they have played before."""

    def __init__(self, names: tuple[str, str], seed: int, earlier: Sequence[LoggedGame]) -> None:
        self.names, self._book = names, Book(seed)
        self._games = [record for record in earlier if set(record["seats"]) == set(names)]
        self.seconds, self._timed_openings = 0.0, 0

    @property
    def openings(self) -> int:
        return len({record["opening"] for record in self._games})

    @property
    def evenness(self) -> float:
        """1 for an even score. What a game tells of a rating is in proportion to it."""
        won = sum(points(record, self.names[0]) for record in self._games)
        score = (won + 0.5) / (len(self._games) + 1)
        return 4 * score * (1 - score)

    @property
    def pace(self) -> float | None:
        """The seconds for an opening, once one has been timed."""
        return self.seconds / self._timed_openings if self._timed_openings else None

    def play(self, game: Game, agents: Mapping[str, Agent], openings: int) -> list[LoggedGame]:
        began, first = time.perf_counter(), self.openings
        places = {name: list(agents).index(name) for name in self.names}
        numbers = range(first, first + openings)
        fixtures = [f for number in numbers for f in fixtures_of(game, self._book, places, number)]
        records = list(play_games(fixtures, {name: agents[name] for name in self.names}))
        self._games += records
        self.seconds += time.perf_counter() - began
        self._timed_openings += openings
        return records


def matches(
    game: Game,
    pairings: Sequence[Pairing],
    agents: Mapping[str, OnTheClock],
    shallower: Mapping[str, str],
    deadline: float,
) -> Iterator[list[LoggedGame]]:
    """Each pairing in turn tries one opening. Then they get time by their evenness.

    `shallower` names, for a slow baseline, the one from which its cost can be foreseen.
    """
    slower = max(_LEAST_COST_OF_TWO_PLIES, _cost_of_two_plies(game))

    def seconds_a_move(name: str) -> float:
        if agents[name].moves or name not in shallower:
            return agents[name].spent / max(agents[name].moves, 1)
        return slower * seconds_a_move(shallower[name])

    def pace(pairing: Pairing) -> float:
        return pairing.pace or sum(map(seconds_a_move, pairing.names)) * game.usual_longest / 2

    while True:
        # No match may take over a quarter of what is left, as one that runs over is lost whole.
        seconds = (deadline - time.perf_counter()) / 4
        wanting = [
            p for p in pairings if p.openings < _MOST_OPENINGS * p.evenness and pace(p) <= seconds
        ]
        if not wanting:
            return
        pairing = min(wanting, key=lambda p: p.seconds / p.evenness)
        affordable = int(seconds / pairing.pace) if pairing.pace else 1
        yield pairing.play(game, agents, min(affordable, pairing.openings + 2, 16))


def _cost_of_two_plies(game: Game) -> float:
    """Estimate how much longer minimax takes for two more moves. Dice leave it little to prune."""
    state, rng, log_lines, moves = game.initial(), np.random.default_rng(0), 0.0, 0
    if not game.has_chance:
        return len(state.legal_actions)
    while not state.is_over:
        log_lines += math.log(len(state.legal_actions))
        moves += state.to_move != CHANCE
        state = state.play(state.random_move(rng))
    return math.exp(2 * log_lines / max(moves, 1))
