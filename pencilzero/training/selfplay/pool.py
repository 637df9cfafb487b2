"""The actors that play for a run, and the way from their games to its buffer."""

import dataclasses
import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.layout import DRAWN, OUTCOME
from pencilzero.envs.sizes import Size
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.boards import Boards
from pencilzero.training.plan import Plan
from pencilzero.training.selfplay.actor import Actor, WeightsVersion
from pencilzero.training.selfplay.fresh_games import FreshGames
from pencilzero.training.selfplay.games import GameBatch
from pencilzero.training.targets import Positions

_ROUNDS = 4
"""The rounds of search that an actor makes before it looks for newer weights."""
_LEAST_LEAD = 2000
"""The positions that actors may be ahead of the learner. With a large buffer it is more."""

Job = Callable[[], None]


@dataclass
class Totals:
    games: int = 0
    draws: int = 0
    positions: int = 0
    stale_games: int = 0
    simulations: int = 0
    evaluations: int = 0
    selfplay_seconds: float = 0.0
    network_seconds: float = 0.0


class ActorFailed(UserError):
    def __init__(self, cause: BaseException) -> None:
        reason = str(cause).strip().rpartition("\n")[2]
        super().__init__(
            f"self-play failed ({type(cause).__name__}: {reason}); "
            "the run is saved, and the same command resumes it"
        )


class ActorPool(ABC):
    """Runs actors in the background, and keeps one for when the learner has caught up."""

    weights: WeightsVersion
    """What the actors play with. It is replaced whole, so reading it needs no lock."""
    _boards: Boards
    publish_seconds = 0.1
    """New weights are not worth their way to the actors more often than this."""

    def __init__(
        self,
        plan: Plan,
        totals: Totals,
        rng: np.random.Generator,
        say: Callable[[str], None],
    ) -> None:
        self._plan, self._rng, self._say = plan, rng, say
        self._totals, self._lock, self._versions = totals, threading.Lock(), 0
        self._stop = threading.Event()
        self._failure: Exception | None = None
        self._jobs: list[Job] = []
        """Each is called over and over, on a thread of its own."""
        self._learners_actor = self._new_actor()

    @property
    @abstractmethod
    def count(self) -> int:
        """How many actors play in the background."""

    @abstractmethod
    def ready(self) -> AbstractContextManager[None]:
        """Get the actors ready, off the run's clock, and let them go in the end."""

    @property
    def totals(self) -> Totals:
        with self._lock:
            return dataclasses.replace(self._totals)

    @property
    def is_backed_up(self) -> bool:
        """Whether actors should wait: the learner cannot even draw each position once."""
        learning = self._plan.learning
        lead = max(_LEAST_LEAD, 2 * learning.batch_size, len(self._boards) // 10)
        return self._boards.backlog(min(learning.replays, 1)) > lead

    def publish(self, size: Size, evaluator: NetworkEvaluator, boards: Boards) -> None:
        """From now on, actors play with this network on that one of the boards."""
        with self._lock:
            sizes = tuple(board.size for board in boards.all)
            if size == sizes[0]:
                self._watched = boards.main.game, evaluator
            if self._versions == 0 or boards is not self._boards:
                self._fresh = FreshGames(*self._watched)
            self.weights = WeightsVersion(self._versions, size, evaluator, sizes)
            self._boards = boards
            self._versions += 1

    def take_fresh_games(self) -> FreshGames:
        """Take the games on the first board since the last call, or since the board grew."""
        with self._lock:
            taken, self._fresh = self._fresh, FreshGames(*self._watched)
        return taken

    def accept(self, batch: GameBatch, size: Size, is_stale: bool = False) -> None:
        """Count an actor's work, and keep its games unless they are stale or of a past board."""
        with self._lock:
            totals, games = self._totals, []
            if (buffer := self._boards.buffer_of(size)) is not None and not is_stale:
                for game, final in zip(batch.games, batch.finals, strict=True):
                    games.append(game.ending_in(final) if buffer.keeps_finals else game)
                    totals.draws += int(final[OUTCOME] == DRAWN)
                    if size == self.weights.boards[0]:
                        self._fresh.add(game, final)
                if games:
                    buffer.add(Positions.joined(games))
            totals.games += len(games)
            totals.positions += sum(len(game.states) for game in games)
            totals.stale_games += len(batch.games) if is_stale else 0
            totals.simulations += batch.simulations
            totals.evaluations += batch.evaluations
            totals.selfplay_seconds += batch.seconds
            totals.network_seconds += batch.network_seconds

    @contextmanager
    def playing(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._repeat, args=[j], daemon=True) for j in self._jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
            for thread in threads:
                thread.join()
        self.check()

    def help_out(self) -> None:
        """Play a little on the calling thread."""
        self._attempt(lambda: self._play(self._learners_actor, _ROUNDS // 2))
        self.check()

    def check(self) -> None:
        """Raise what stopped an actor, if anything has."""
        if isinstance(self._failure, FloatingPointError):  # That is the learner's fault.
            raise self._failure
        if self._failure:
            raise ActorFailed(self._failure) from self._failure

    def _new_actor(self) -> Actor:
        return Actor(self._plan.game, self._plan.selfplay, self._spawn())

    def _spawn(self) -> np.random.Generator:
        return self._rng.spawn(1)[0]

    def _play(self, actor: Actor, rounds: int) -> None:
        weights = self.weights
        self.accept(actor.play(weights, rounds), weights.size)

    def _repeat(self, job: Job) -> None:
        while not self._stop.is_set():
            self._attempt(job)

    def _attempt(self, job: Job) -> None:
        try:
            job()
        except Exception as failure:
            self._failure = failure
            self._stop.set()


class ThreadPool(ActorPool):
    """Runs each actor on a thread. Search and inference release the GIL."""

    @property
    def count(self) -> int:
        return len(self._jobs)

    @contextmanager
    def ready(self) -> Iterator[None]:
        actors = (self._new_actor() for _ in range(self._plan.machine.actors))
        self._jobs = [functools.partial(self._take_turn, actor) for actor in actors]
        yield

    def _take_turn(self, actor: Actor) -> None:
        if self.is_backed_up:
            self._stop.wait(0.01)
        else:
            self._play(actor, _ROUNDS)
