"""Keep an actor on each of a Ray cluster's CPUs, as machines come and go."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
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
_CORES_A_RECEIVER = 4


@dataclass(eq=False)
class _Member:
    actor: Any
    version: int = -1
    """The newest version of the weights that it was sent."""
    simulations: int = 0
    """Those of each move, as it was last told."""
    calls: int = 0
    is_ready: bool = False


@dataclass
class _Receiver:
    """The workers that one thread drives, and its calls to them. Others only add members."""

    members: list[_Member] = field(default_factory=list)
    calls: dict[Any, tuple[_Member, WeightsVersion]] = field(default_factory=dict)


class RayPool(ActorPool):
    """Drives Ray actors from a few threads. A lost actor costs only its games in progress."""

    publish_seconds = 1.0

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._config = config_for(self._plan)
        self._remote = ray.remote(num_cpus=1)(RemoteActor)
        count = 1 + self._plan.machine.learning_cores // _CORES_A_RECEIVER
        self._receivers = [_Receiver() for _ in range(count)]
        self._simulations = self._plan.selfplay.simulations
        self._stored: tuple[WeightsVersion, Any] | None = None
        self._storing = threading.Lock()
        self._next_census = 0.0
        self.jobs = [partial(self._take_turn, receiver) for receiver in self._receivers]

    @property
    def count(self) -> int:
        return sum(member.is_ready for member in self._members())

    @contextmanager
    def ready(self) -> Iterator[None]:
        machine = self._plan.machine
        spare = max(machine.cores - machine.learning_cores, 1)
        local_cpus = int(machine.most_workers) if machine.most_workers < math.inf else spare
        with connected(machine.cluster, local_cpus):
            self._recruit()
            deadline = time.perf_counter() + _FIRST_WAIT_SECONDS
            while self._members() and not self.count and time.perf_counter() < deadline:
                for job in self.jobs:
                    job()
            if not self.count:
                self._say("The cluster has no free CPU yet; the learner plays until it has.")
            yield

    def _members(self) -> list[_Member]:
        return [member for receiver in self._receivers for member in list(receiver.members)]

    @blaming_the_actor()
    def _take_turn(self, receiver: _Receiver) -> None:
        if receiver is self._receivers[0] and time.perf_counter() >= self._next_census:
            self._recruit()
        is_wanted = not self.is_ahead(min(self._plan.learning.replays, 1))
        for member in list(receiver.members):
            if member.simulations != self._simulations:
                self._prepare(receiver, member)
            while is_wanted and member.is_ready and member.calls < _CALLS_EACH:
                self._ask_to_play(receiver, member)
        self._collect(receiver)

    def _recruit(self) -> None:
        """Take on a worker for each new CPU, and suit the search's depth to their number."""
        self._next_census = time.perf_counter() + _CENSUS_SECONDS
        cpus = ray.cluster_resources().get("CPU", 0)
        workers = int(min(cpus, self._plan.machine.most_workers))
        if (simulations := self._plan.selfplay.simulations_with(workers)) != self._simulations:
            self._simulations = simulations
            self._say(f"With {workers} workers, each makes {simulations} simulations a move.")
        for _ in range(workers - len(self._members())):
            least_busy = min(self._receivers, key=lambda receiver: len(receiver.members))
            least_busy.members.append(_Member(self._remote.remote()))

    def _newest(self) -> tuple[WeightsVersion, Any]:
        """Return the newest weights, and their one copy in Ray's object store."""
        with self._storing:
            if self._stored is None or self._stored[0] is not self.weights:
                self._stored = (weights := self.weights), ray.put(weights)
            return self._stored

    def _prepare(self, receiver: _Receiver, member: _Member) -> None:
        weights, stored = self._newest()
        member.version, member.simulations = weights.number, self._simulations
        selfplay = replace(self._plan.selfplay, simulations=member.simulations)
        config = self._config._replace(selfplay=selfplay)
        call = member.actor.prepare.remote(config, self._spawn(), stored)
        self._await(receiver, call, member, weights)

    def _ask_to_play(self, receiver: _Receiver, member: _Member) -> None:
        weights, stored = self._newest()
        news = stored if weights.number > member.version else None
        member.version = weights.number
        self._await(receiver, member.actor.play.remote(news), member, weights)

    def _await(
        self, receiver: _Receiver, call: Any, member: _Member, weights: WeightsVersion
    ) -> None:
        member.calls += 1
        receiver.calls[call] = member, weights

    def _collect(self, receiver: _Receiver) -> None:
        if not (calls := list(receiver.calls)):
            time.sleep(_POLL_SECONDS)
            return
        ray.wait(calls, timeout=_POLL_SECONDS)
        done, _ = ray.wait(calls, num_returns=len(calls), timeout=0)
        for call in done:
            if call in receiver.calls:
                self._receive(receiver, call)

    def _receive(self, receiver: _Receiver, call: Any) -> None:
        member, weights = receiver.calls.pop(call)
        member.calls -= 1
        try:
            batch = ray.get(call)
        except RayTaskError as error:  # a fault in the code, which every worker would meet
            raise error.cause from None
        except RayError as error:
            if isinstance(error, RayActorError) and error.actor_init_failed:
                raise ImportError("a worker cannot import pencilzero; install it there") from error
            self._dismiss(receiver, member)
            return
        if batch is not None:
            # A long game is not stale for its length: each move had the newest weights of its time.
            is_stale = self.weights.number - weights.number > self._plan.machine.staleness
            self.accept(batch, weights.size, is_stale)
        elif not member.is_ready:
            member.is_ready = True
            self._say(f"A worker joined; {self.count} at work.")

    def _dismiss(self, receiver: _Receiver, member: _Member) -> None:
        ray.kill(member.actor)
        receiver.members.remove(member)
        receiver.calls = {c: sent for c, sent in receiver.calls.items() if sent[0] is not member}
        self._say(f"A worker was lost; {self.count} at work.")
