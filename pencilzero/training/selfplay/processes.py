"""Self-play in processes, for a game in plain Python, whose threads could only take turns."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.processes import Remote
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.actor import PacedActor, Player, WeightsVersion
from pencilzero.training.selfplay.games import GameBatch
from pencilzero.training.selfplay.pool import ActorPool, blaming_the_actor

_CALL_SECONDS = 0.05
"""Long enough that the way between the processes does not count, and short for a prompt stop."""


class ProcessPool(ActorPool):
    """Gives each of the loop's threads a process, which plays while the thread waits for it."""

    publish_seconds = 0.5

    @contextmanager
    def ready(self) -> Iterator[None]:
        plan, remotes = self._plan, list[Remote]()
        with ExitStack() as stack, blaming_the_actor():
            # The threads are joined last, when no process is left for them to wait for.
            waiters = stack.enter_context(ThreadPoolExecutor(plan.machine.threads))
            for _ in range(plan.machine.threads):
                make = functools.partial(_new_actor, plan.selfplay, self._spawn())
                remotes.append(Remote(plan.game, make))
                stack.callback(remotes[-1].close)
            list(waiters.map(lambda remote: remote.call("prepare", self.weights), remotes))
            self._idle = [_Proxy(remote, self.weights.number) for remote in remotes]
            running = stack.pop_all()
        with running:
            yield

    def new_actor(self) -> Player:
        return self._idle.pop()


class _Proxy:
    def __init__(self, remote: Remote, version: int) -> None:
        self._remote, self._version = remote, version

    def play(self, weights: WeightsVersion, rounds: int) -> GameBatch:
        """Play for a moment, however many rounds that takes."""
        news = weights if weights.number != self._version else None
        self._version = weights.number
        return self._remote.call("play", news)


def _new_actor(plan: SelfPlayPlan, rng: np.random.Generator, game: Game) -> PacedActor:
    return PacedActor(game, plan, rng, _CALL_SECONDS)
