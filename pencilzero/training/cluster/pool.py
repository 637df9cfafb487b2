"""Keep an actor on each of a Ray cluster's CPUs, as machines come and go."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from pencilzero.training.cluster.actor import RemoteActor, config_for
from pencilzero.training.cluster.connection import connected
from pencilzero.training.selfplay.actor import WeightsVersion
from pencilzero.training.selfplay.pool import ActorPool, blaming_the_actor

_CALLS_EACH = 2
"""The calls under way for each worker. One waits while one runs, so that none is idle."""
_POLL_SECONDS = 0.1
_CENSUS_SECONDS = 2.0
_FIRST_WAIT_SECONDS = 120


@dataclass(eq=False)
class _Member:
    actor: Any
    version: int
    """The newest version of the weights that it was sent."""
    calls: int = 0
    is_ready: bool = False


class RayPool(ActorPool):
    """Drives Ray actors from one thread. A lost actor costs only its games in progress."""

    publish_seconds = 1.0

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._config = config_for(self._plan)
        self._remote = ray.remote(num_cpus=1)(RemoteActor)
        self._members: list[_Member] = []
        self._calls: dict[Any, tuple[_Member, WeightsVersion]] = {}
        self._next_census = 0.0
        self.jobs = [self._take_turn]

    @property
    def count(self) -> int:
        return sum(member.is_ready for member in self._members)

    @contextmanager
    def ready(self) -> Iterator[None]:
        machine = self._plan.machine
        spare = max(machine.cores - machine.learning_cores, 1)
        local_cpus = int(machine.most_workers) if machine.most_workers < math.inf else spare
        with connected(machine.cluster, local_cpus):
            self._recruit()
            deadline = time.perf_counter() + _FIRST_WAIT_SECONDS
            while self._members and not self.count and time.perf_counter() < deadline:
                with blaming_the_actor():
                    self._collect()
            if not self.count:
                self._say("The cluster has no free CPU yet; the learner plays until it has.")
            yield

    @blaming_the_actor()
    def _take_turn(self) -> None:
        if time.perf_counter() >= self._next_census:
            self._recruit()
        if not self.is_ahead(min(self._plan.learning.replays, 1)):
            for member in self._members:
                while member.is_ready and member.calls < _CALLS_EACH:
                    self._ask_to_play(member)
        self._collect()

    def _recruit(self) -> None:
        self._next_census = time.perf_counter() + _CENSUS_SECONDS
        cpus = int(ray.cluster_resources().get("CPU", 0))
        for _ in range(int(min(cpus, self._plan.machine.most_workers)) - len(self._members)):
            weights = self.weights
            member = _Member(self._remote.remote(), weights.number)
            self._members.append(member)
            call = member.actor.prepare.remote(self._config, self._spawn(), weights)
            self._await(call, member, weights)

    def _ask_to_play(self, member: _Member) -> None:
        weights = self.weights
        news = weights if weights.number > member.version else None
        member.version = weights.number
        self._await(member.actor.play.remote(news), member, weights)

    def _await(self, call: Any, member: _Member, weights: WeightsVersion) -> None:
        member.calls += 1
        self._calls[call] = member, weights

    def _collect(self) -> None:
        if not self._calls:
            time.sleep(_POLL_SECONDS)
            return
        ray.wait(list(self._calls), timeout=_POLL_SECONDS)
        done, _ = ray.wait(list(self._calls), num_returns=len(self._calls), timeout=0)
        for call in done:
            if call in self._calls:
                self._receive(call, *self._calls.pop(call))

    def _receive(self, call: Any, member: _Member, weights: WeightsVersion) -> None:
        member.calls -= 1
        try:
            batch = ray.get(call)
        except RayTaskError as error:  # a fault in the code, which every worker would meet
            raise error.cause from None
        except RayError as error:
            if isinstance(error, RayActorError) and error.actor_init_failed:
                raise ImportError("a worker cannot import pencilzero; install it there") from error
            self._dismiss(member)
            return
        if member.is_ready:
            # A long game is not stale for its length: each move had the newest weights of its time.
            is_stale = self.weights.number - weights.number > self._plan.machine.staleness
            self.accept(batch, weights.size, is_stale)
        else:
            member.is_ready = True
            self._say(f"A worker joined; {self.count} at work.")

    def _dismiss(self, member: _Member) -> None:
        ray.kill(member.actor)
        self._members.remove(member)
        self._calls = {call: sent for call, sent in self._calls.items() if sent[0] is not member}
        self._say(f"A worker was lost; {self.count} at work.")
