"""The actors that play for a run, and the way from their games to its buffer."""

import dataclasses
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np

from pencilzero.base.errors import GameError, UserError
from pencilzero.envs.core.layout import DRAWN
from pencilzero.envs.sizes import Size
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.boards import Boards
from pencilzero.training.plan import Plan
from pencilzero.training.selfplay.actor import Actor, Player, WeightsVersion
from pencilzero.training.selfplay.fresh_games import FreshGames
from pencilzero.training.selfplay.games import GameBatch

_ROUNDS = 4
"""The rounds of search that an actor makes before it looks for newer weights."""
_LEAST_LEAD = 2000
"""The positions that actors may be ahead of the learner. With a large buffer it is more."""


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


class ActorPool:
    """Hands weights to the actors and takes their games. This one has only the loop's threads."""

    weights: WeightsVersion
    """What the actors play with. It is replaced whole, so reading it needs no lock."""
    _boards: Boards
    publish_seconds = 0.1
    """New weights are not worth their way to the actors more often than this."""

    def __init__(
        self, plan: Plan, totals: Totals, rng: np.random.Generator, say: Callable[[str], None]
    ) -> None:
        self._plan, self._rng, self._say = plan, rng, say
        self._totals, self._lock, self._versions = totals, threading.Lock(), 0
        self.jobs: list[Callable[[], None]] = []
        """What the loop must call over and over, each on a further thread."""

    @property
    def count(self) -> int:
        """How many actors play beside the loop's first thread."""
        return self._plan.machine.threads - 1

    @property
    def games(self) -> int:
        return self._totals.games

    def ready(self) -> AbstractContextManager[None]:
        """Get any further actors ready, off the run's clock, and let them go in the end."""
        return nullcontext()

    @property
    def totals(self) -> Totals:
        with self._lock:
            return dataclasses.replace(self._totals)

    def is_ahead(self, replays: float) -> bool:
        """Whether actors should wait, for the learner to draw each position so many times."""
        learning, held = self._plan.learning, len(self._boards)
        lead = max(_LEAST_LEAD, 2 * learning.batch_size, held // 10) * max(replays, 1)
        return held >= learning.first_positions and self._boards.backlog(replays) > lead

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
            totals, games, buffer = self._totals, batch.games, self._boards.buffer_of(size)
            if is_stale:
                totals.stale_games += len(games.lengths)
            elif buffer is not None and len(games.lengths):
                buffer.add(games.with_finals() if buffer.keeps_finals else games.positions)
                totals.games += len(games.lengths)
                totals.draws += games.verdicts().count(DRAWN)
                totals.positions += len(games.positions.states)
                if size == self.weights.boards[0]:
                    self._fresh.add(games)
            totals.simulations += batch.simulations
            totals.evaluations += batch.evaluations
            totals.selfplay_seconds += batch.seconds
            totals.network_seconds += batch.network_seconds

    def new_actor(self) -> Player:
        return Actor(self._plan.game, self._plan.selfplay, self._spawn())

    def play(self, actor: Player) -> None:
        """Let an actor play a little on the calling thread, with the newest weights."""
        weights, rounds = self.weights, _ROUNDS if self._plan.game.rules.is_compiled else 1
        with blaming_the_actor():
            self.accept(actor.play(weights, rounds), weights.size)

    def _spawn(self) -> np.random.Generator:
        return self._rng.spawn(1)[0]


@contextmanager
def blaming_the_actor() -> Iterator[None]:
    """Turn an error into `ActorFailed`, unless it is an overflow or the game's own fault."""
    try:
        yield
    except (FloatingPointError, GameError):
        raise
    except Exception as error:
        raise ActorFailed(error) from error
