"""Start or resume a run in its folder, train it, and say how it ended."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.base.storage import own_folder
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.sizes import in_words
from pencilzero.models.shape import TABLES
from pencilzero.reports.terminal import print_standings
from pencilzero.training import loop
from pencilzero.training.boards import varied_sizes
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.keeper import Bookkeeper
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.memory import require_room
from pencilzero.training.recipes import resolve
from pencilzero.training.resuming import changes
from pencilzero.training.run import Origin, Run
from pencilzero.training.selfplay.pool import ActorFailed
from pencilzero.training.settings import TrainSettings


def train_run(game: Game, given: TrainSettings, folder: Path) -> None:
    """Start or resume the run in `folder`. Ctrl-C saves it, then raises KeyboardInterrupt."""
    if not game.has_generator and game.initial().is_over:
        raise UserError(f"{game} is over before it begins, so there is nothing to learn")
    if zoo.is_named(given.init) and (given.model.blocks or given.model.width):
        # The shape that matched one release's agent need not match the next one's.
        print("With init=zoo, the agent's own shape replaces model.blocks and model.width.")
        given.model.blocks = given.model.width = None
    origin = Origin()
    if given.init and not any((folder / name).exists() for name in run_folder.STATES):
        from pencilzero.training.warm_start import starting_weights  # torch is slow to load

        origin = Origin(starting_weights(given.init, game, given.model), size={})
    if not folder.exists():  # Refuse before a folder is made.
        require_room(game, resolve(given, game))
    with own_folder(folder, run_folder.CONFIG, "run"), Display() as display:
        say = display.say
        if saved := run_folder.load_state(folder, say):
            saving.require_same_run(folder, saved, game, given)
        settings = resolve(given, game)
        require_room(game, settings)
        say(f"{'Resuming' if saved else 'Training'} {game} in {folder}.")
        before = run_folder.read_config(folder) or {}
        if saved and (changed := changes(before, run_folder.stored_settings(settings))):
            say(f"This start changes {', '.join(changed)}. All other settings stay.")
        say("Getting ready. A first start compiles, which can take a minute.")
        rated = saved.description["ladder"] if saved else {}
        ladder = Ladder(game, folder, settings.rating.simulations, rated)
        with _threads(settings), _explaining_overflow():
            if saved:
                run = saving.resume(game, settings, saved, say)
            else:
                run = Run(game, settings, origin, say)
            _train(run, folder, ladder, display)
    _require_learning(run, folder)
    if ranking := ladder.ranking():
        print(f"\nRatings, with networks at {settings.rating.simulations} simulations a move:")
        print_standings(ranking, ladder.order())
    elif settings.rating.share:
        print("The run was too short to rate itself.")


def _train(run: Run, folder: Path, ladder: Ladder, display: Display) -> None:
    run.publish()
    if run.share_used() < 1:
        run.warm_up()
    run_folder.write_config(folder, run.settings)
    run_folder.forget_checkpoints_after(folder, run.learner.steps)
    books = Bookkeeper(run, folder, ladder, display)
    books.save()
    if run.share_used() >= 1:
        display.say("This run has used its budget; give it a larger one to train on.")
        return
    if run.settings.rating.share:
        ladder.warm_up(run.learner.steps)
    with run.pool.ready(), _stop_request() as stop:
        _announce(run, display.say)
        run.clock.start()
        try:
            loop.train(run, books, stop)
        except ActorFailed:
            books.save()  # The learner is sound, and between two steps.
            raise
        books.finish(rate=not stop.is_set())
    if stop.is_set():
        display.say(f"Saved. The same command with run_dir={folder} resumes the run.")
        raise KeyboardInterrupt


def _announce(run: Run, say: Callable[[str], None]) -> None:
    model, weights = run.settings.model, run.learner.arrays()["average"].values()
    board = f" with {run.stage.game}" if run.stage.size else ""
    if isinstance(run.game.rules, AnyInstance):
        say(f"Each game gets a fresh instance. The agent will take {run.game.rules.reach()}.")
    if others := varied_sizes(run.game, run.settings)[1:]:
        say(f"It also practises on {', '.join(map(in_words, others))}.")
    device = run.settings.learning_device
    say(f"Learning is on {'the CPU' if device.kind == 'cpu' else device.kind}: {device.reason}.")
    say(
        f"Self-play begins{board}: model={model._target_ or model.family}, "
        f"{sum(array.size for array in weights):,} weights, "
        f"learning in {run.learner.precision}, on {run.settings.cores} core(s)."
    )


def _require_learning(run: Run, folder: Path) -> None:
    learning, totals = run.settings.learning, run.pool.totals
    if run.learner.steps == 0:
        needed = round((learning.batch_size or 0) / min(learning.replays, 1))
        raise UserError(
            f"the agent in {folder} is untrained: the budget ended after {totals.games:,} games "
            f"with {run.buffer.total:,} positions, and the first learning step needs {needed:,}; "
            "the same command with a larger budget goes on from here"
        )
    if run.stage.size or run.buffer.drawn == 0:
        print(f"The budget ended before any learning on {run.game}: it knows only smaller boards.")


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
def _threads(settings: TrainSettings) -> Iterator[None]:
    with ExitStack() as restore:
        # An actor needs the GIL for a moment a few times a round, and must not wait 5 ms each time.
        restore.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-4)
        if settings.model.family != TABLES:
            import torch

            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads((settings.cores or 1) - settings.playing_cores)
        yield


@contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM asks to save and stop. A second stops at once."""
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
