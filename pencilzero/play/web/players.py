"""The agents that a request may ask for. It gives a name and a strength, never a description."""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero import zoo
from pencilzero.agents import loading
from pencilzero.agents.base import Agent
from pencilzero.agents.best import BestAgent
from pencilzero.agents.perfect import PerfectAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.swapping import without_swap
from pencilzero.base.errors import unknown
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import Fit, fits_of
from pencilzero.models.checkpoint import Checkpoint
from pencilzero.play.web.questions import unusual_options
from pencilzero.play.web.shelf import agents_for
from pencilzero.reports.wording import count
from pencilzero.solvers.solve import Solver

STRENGTHS = 5
MOST_IDLE = 4
SOLVER_MEGABYTES = 256
_ABOUT = {
    "best": "plays perfectly where it can work the game out, and otherwise asks the strongest "
    "network that fits. That is usually zoo, the network that comes with pencilzero.",
    "minimax": "looks a few moves ahead, and judges by a rule of thumb.",
    "rollout": "tries each move in many random games.",
    "perfect": "works the game out to its end, or says that it is too large.",
    "random": "plays any legal move.",
}


class Offer(NamedTuple):
    """An agent on offer. Its description at each strength is `stem` and one of `efforts`."""

    stem: str
    efforts: list[str]
    fit: Fit | None = None
    """How a trained network plays this game."""


class Players:
    """Lends agents to requests, and keeps a few between them since loading takes time."""

    def __init__(self, folder: Path, seconds: float, resources: Resources = ONE_CORE) -> None:
        self.folder, self.seconds, self._resources = folder, seconds, resources
        self._times = [f"{max(1, round(1000 * seconds / part))}ms" for part in (16, 4, 1)]
        self._idle: list[tuple[tuple[Any, ...], Agent]] = []
        self._lock = threading.Lock()

    def offer(self, game: Game) -> dict[str, Any]:
        """The agents that fit a game, `best` first, and those trained for another board."""
        shelf = agents_for(game, self.folder)
        players = self._players(game, shelf)
        plain = without_swap(game)  # `best` lets a network that knows no swap play with it.
        return {
            "has_network": bool(fits_of(shelf, game) or fits_of(shelf, plain)),
            "agents": [
                {
                    "name": name,
                    "efforts": [effort.removeprefix("best@") for effort in player.efforts],
                    "trained": player.fit is not None,
                    "about": _about(player.fit) if player.fit else _ABOUT[name],
                }
                for name, player in players.items()
            ],
            "elsewhere": [
                {
                    "name": _name_of(trained),
                    "options": unusual_options(type(game.rules), trained.game["options"]),
                }
                for trained in shelf
                if trained.game["rules_version"] == game.rules.version
                and _name_of(trained) not in players
            ],
        }

    @contextlib.contextmanager
    def borrow(self, game: Game, name: str, strength: int) -> Iterator[Agent]:
        players = self._players(game, shelf := agents_for(game, self.folder))
        if name not in players:
            raise unknown("agent", name, players)
        stem, efforts, fit = players[name]
        description = stem + (efforts[strength - 1] if efforts else "")
        key = game, description, shelf if name == "best" else fit and fit.checkpoint
        agent = self._take(key) or self._load(description, game, shelf)
        yield agent
        with self._lock:
            self._idle = [(key, agent), *self._idle][:MOST_IDLE]

    def _load(self, description: str, game: Game, shelf: list[Checkpoint]) -> Agent:
        """Every agent is held to the time limit: on the largest boards, two plies take a minute."""
        seed = secrets.randbits(32)
        spec = loading.parse_agent(description).using(*self._resources)
        if spec.kind == "best":
            runs = [trained for trained in shelf if trained.name != zoo.TITLE]
            return BestAgent(game, seed, spec.effort.seconds or 0, spec.resources, runs)
        if spec.kind == "perfect":
            solver = Solver(game, seconds=self.seconds, megabytes=SOLVER_MEGABYTES)
            return PerfectAgent(game, seed, self.seconds, solver)
        if spec.effort.amount and not spec.has_network:
            spec = spec.on_the_clock(self.seconds)
        return loading.load_agent(spec, game, seed)

    def _take(self, key: tuple[Any, ...]) -> Agent | None:
        with self._lock:
            for place, (other, _) in enumerate(self._idle):
                if other == key:
                    return self._idle.pop(place)[1]
        return None

    def _players(self, game: Game, shelf: list[Checkpoint]) -> dict[str, Offer]:
        efforts = ["0", "16", *self._times]
        networks = {
            _name_of(fit.checkpoint): Offer(f"{fit.checkpoint.file}@", efforts, fit)
            for trained in shelf
            for fit in fits_of([trained], game)
        }
        # A beginner must be able to win, so `best` begins at the third strength.
        gentle = ["zoo@0", "zoo@16"] if zoo.NAME in networks else ["minimax:1", "minimax:2"]
        return {
            "best": Offer("", [*gentle, *(f"best@{time}" for time in self._times)]),
            **networks,
            "minimax": Offer("minimax:", ["1", "2", *self._times]),
            "rollout": Offer("rollout:", ["20", "200", *self._times]),
            **({"perfect": Offer("perfect", [])} if game.seats <= 2 else {}),
            "random": Offer("random", []),
        }


def _name_of(trained: Checkpoint) -> str:
    return zoo.NAME if trained.name == zoo.TITLE else trained.name


def _about(fit: Fit) -> str:
    """Describe a trained agent, in words that follow its name in a sentence."""
    seconds, games, _ = fit.checkpoint.progress
    time = (
        count(round(seconds / 60), "minute") if seconds >= 90 else count(round(seconds), "second")
    )
    what = (
        "is the network that comes with pencilzero. It"
        if fit.checkpoint.name == zoo.TITLE
        else "is your own network. It has"
    )
    warning = f" It {fit.warning}." if fit.warning else ""
    return f"{what} taught itself for {time}, over {count(games, 'game')}.{warning}"
