"""Rate a run's checkpoints as it goes, in the time allowed."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.loading import agent
from pencilzero.agents.networks import stored_agent
from pencilzero.arena.matches import play_match
from pencilzero.arena.ratings import Ranking, Rating, rank
from pencilzero.arena.records import Record
from pencilzero.envs.core.game import Game, State
from pencilzero.models.stored import checkpoint_path

ANCHOR = "minimax:2"
"""It has 0 Elo. A trained network never loses to `random`, so that would give only bounds."""
_DEEPER = "minimax:4", "minimax:6"
_OPENINGS = 2, 6, 12, 20, 30
"""In each pass over the opponents. A small pass comes first, in case time is short."""
_LEAST_COST_OF_TWO_PLIES = 10
"""Two more plies of alpha-beta multiply its time by about the number of moves."""


class _OutOfTime(BaseException):
    """Not an Exception, which the arena would count as a forfeit."""


class _OnTheClock(Agent):
    """Abandons the match at a deadline, which it looks at after every `group` moves."""

    def __init__(self, inner: Agent, deadline: float, group: int) -> None:
        super().__init__(inner.game)
        self._inner, self._deadline, self._group = inner, deadline, group
        self.seconds = 0.0

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        moves, began = [], time.monotonic()
        for first in range(0, len(states), self._group):
            if time.monotonic() > self._deadline:
                raise _OutOfTime
            part = slice(first, first + self._group)
            moves += self._inner.choose_many(states[part], seeds and seeds[part])
        self.seconds += time.monotonic() - began
        return [self.game.action(move) for move in moves]

    def _analyze(self, state: State) -> Analysis:
        return self._inner.analyze(state)


class Ladder:
    """Every rating game of a run. One joint fit covers them all, so ratings do not drift."""

    def __init__(self, game: Game, folder: Path, simulations: int, saved: dict[str, Any]) -> None:
        self._game, self._folder, self._simulations = game, folder, simulations
        self._records: list[Record] = saved.get("records", [])
        self._rated: list[int] = saved.get("rated", [])
        self.seconds: float = saved.get("seconds", 0.0)

    def saved(self) -> dict[str, Any]:
        return {"records": self._records, "rated": self._rated, "seconds": self.seconds}

    def ranking(self) -> Ranking | None:
        return rank(self._records, ANCHOR) if self._records else None

    def warm_up(self, step: int) -> None:
        """Compile what rating needs, so that it does not happen on the run's clock."""
        state = self._game.generate(0, 0.0)
        self._network(step).choose(state)
        if self._game.seats > 1:
            agent("minimax:1", self._game).choose(state)

    def rate(self, step: int, seconds: float) -> Rating | None:
        """Play a checkpoint against the ladder, and rate it if any match ends in time."""
        began, played = time.monotonic(), len(self._records)
        try:
            if step not in self._rated:
                for records in self._matches(step, began + seconds):
                    self._records += [{**record, "moves": []} for record in records]
        except _OutOfTime:
            pass  # the match under way is dropped whole, or short games would count for more
        self.seconds += time.monotonic() - began
        if len(self._records) == played:
            return None
        self._rated.append(step)
        return rank(self._records, ANCHOR)[name_of(step)]

    def _matches(self, step: int, deadline: float) -> Iterator[list[Record]]:
        game = self._game
        contender = {name_of(step): _OnTheClock(self._network(step), deadline, 256)}
        if game.seats == 1:  # the same seeds give every checkpoint the same instances
            for seed, openings in enumerate(_OPENINGS):
                yield play_match(game, contender, 4 * openings, seed)
            return
        earlier = [s for s in self._rated if checkpoint_path(self._folder, s).exists()][-1:]
        networks = {name_of(s): self._network(s) for s in earlier}
        baselines = {name: agent(name, game) for name in (ANCHOR, *_DEEPER, "random")}
        cost = max(_LEAST_COST_OF_TWO_PLIES, len(game.initial().legal_actions))
        for openings in _OPENINGS:
            thinking = 0.0  # of the opponent before, in this pass
            for name, player in (baselines | networks).items():
                if name in _DEEPER and time.monotonic() + cost * thinking > deadline:
                    continue
                opponent = _OnTheClock(player, deadline, 256 if name in networks else 1)
                yield play_match(game, contender | {name: opponent}, openings, len(self._records))
                thinking = opponent.seconds

    def _network(self, step: int) -> Agent:
        path = checkpoint_path(self._folder, step)
        return stored_agent(path, self._game, 0, self._simulations, None)


def name_of(step: int) -> str:
    return f"step {step}"
