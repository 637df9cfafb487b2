"""Start or resume a run in its folder, train it, and say how it ended."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pencilzero.arena.standings import print_standings
from pencilzero.base.errors import UserError
from pencilzero.base.storage import own_folder
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.sizes import in_words
from pencilzero.training import loop, resuming
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.keeper import Bookkeeper
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.memory import require_room
from pencilzero.training.plan import Plan
from pencilzero.training.recipes import config_of, make_plan
from pencilzero.training.run import Run, Snapshot
from pencilzero.training.selfplay.pool import ActorFailed
from pencilzero.training.settings import TrainSettings
from pencilzero.training.warm_start import starting_network


def train_run(game: Game, settings: TrainSettings, folder: Path) -> None:
    """Start or resume the run in `folder`. Ctrl-C saves it, then raises KeyboardInterrupt."""
    if not game.has_random_starts and game.initial().is_over:
        raise UserError(f"{game} is over before it begins, so there is nothing to learn")
    # A new run is planned first, so that a mistake leaves no folder behind.
    new = None if folder.exists() else _new_run(game, settings)
    with own_folder(folder, run_folder.CONFIG, "run"), Display() as display:
        say = display.say
        if saved := run_folder.load_state(folder, say):
            plan = make_plan(settings, game, saving.network_of(folder, saved, game, settings))
            require_room(plan)
            start = saving.snapshot_of(plan, saved)
        else:
            plan, start = new or _new_run(game, settings)
        say(f"{'Resuming' if saved else 'Training'} {game} in {folder}.")
        config = config_of(settings, plan)
        if changes := resuming.changes(run_folder.read_config(folder) or config, config):
            say(f"This start changes {', '.join(changes)}. All other settings stay.")
        say("Getting ready. A first start compiles, which can take a minute.")
        rated = saved.description["ladder"] if saved else {}
        ladder = Ladder(game, folder, plan.rating.simulations, rated)
        with _threads(plan), _explaining_overflow():
            run = Run(plan, start, say)
            run.publish()
            if run.share_used() < 1:
                run.warm_up()
            run_folder.write_config(folder, config, resuming.keys_to_keep(settings))
            run_folder.forget_checkpoints_after(folder, start.progress.steps)
            _train(run, Bookkeeper(run, config, folder, ladder, display), ladder, say, folder)
    _require_learning(run, folder)
    if ranking := ladder.ranking():
        print(f"\nRatings, with networks at {plan.rating.simulations} simulations a move:")
        print_standings(ranking, ladder.order())
    elif plan.rating.share:
        print("The run was too short to rate itself.")


def _new_run(game: Game, settings: TrainSettings) -> tuple[Plan, Snapshot]:
    network, start = None, Snapshot()
    if settings.init:
        network, weights = starting_network(settings.init, game, settings.model)
        start = Snapshot({"network": weights, "average": weights}, size={})
    plan = make_plan(settings, game, network)
    require_room(plan)
    return plan, start


def _train(
    run: Run, books: Bookkeeper, ladder: Ladder, say: Callable[[str], None], folder: Path
) -> None:
    books.save()
    if run.share_used() >= 1:
        say("This run has used its budget; give it a larger one to train on.")
        return
    if run.plan.rating.share:
        ladder.warm_up(run.progress().steps)
    with run.pool.ready(), _stop_request() as stop:
        _announce(run, say)
        run.clock.start()
        try:
            loop.train(run, books, stop)
        except ActorFailed:
            books.save()  # The learner is sound, and has stopped.
            raise
        books.finish(rate=not stop.is_set())
    if stop.is_set():
        say(f"Saved. The same command with run_dir={folder} resumes the run.")
        raise KeyboardInterrupt


def _announce(run: Run, say: Callable[[str], None]) -> None:
    plan, weights = run.plan, run.learner.state()["average"].values()
    board, device = f" with {run.stage.game}" if run.stage.size else "", plan.machine.device
    if isinstance(plan.game.rules, AnyInstance):
        say(f"Each game gets a fresh instance. The agent will take {plan.game.rules.reach()}.")
    if others := plan.sizes[1:]:
        say(f"It also practises on {', '.join(map(in_words, others))}.")
    say(f"Learning is on {'the CPU' if device.kind == 'cpu' else device.kind}: {device.reason}.")
    say(
        f"Self-play begins{board}: model={plan.network.title}, "
        f"{sum(array.size for array in weights):,} weights, "
        f"learning in {run.learner.precision}, on {plan.machine.cores} core(s)."
    )


def _require_learning(run: Run, folder: Path) -> None:
    learning, progress, buffer = run.plan.learning, run.progress(), run.boards.main
    if progress.steps == 0:
        needed = round(learning.batch_size / min(learning.replays, 1))
        raise UserError(
            f"the agent in {folder} is untrained: the budget ended after {progress.games:,} games "
            f"with {buffer.total:,} positions, and the first learning step needs {needed:,}; "
            "the same command with a larger budget goes on from here"
        )
    if run.stage.size or buffer.drawn == 0:
        game = run.plan.game
        print(f"The budget ended before any learning on {game}: it knows only smaller boards.")


@contextmanager
def _explaining_overflow() -> Iterator[None]:
    try:
        yield
    except FloatingPointError as error:
        raise UserError(
            f"training stopped because {error}; the last good checkpoint is kept. "
            "Try a lower learning.rate."
        ) from None


@contextmanager
def _threads(plan: Plan) -> Iterator[None]:
    with ExitStack() as restore:
        # An actor needs the GIL for a moment a few times a round, and must not wait 5 ms each time.
        restore.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-4)
        if plan.network.trains_in_torch:
            import torch

            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(plan.machine.learning_cores)
        yield


@contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """Yield an event that the first Ctrl-C or SIGTERM sets. A second one stops at once."""
    stop = threading.Event()

    def ask(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    is_main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, ask) for n in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
