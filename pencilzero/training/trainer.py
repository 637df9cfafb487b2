"""Start or resume a run in its folder, train it, and say how it ended."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from pencilzero.arena.standings import print_standings
from pencilzero.base.errors import GameError, UserError
from pencilzero.base.storage import own_folder
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.sizes import in_words
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.training import loop, resuming
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.keeper import Bookkeeper
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.bookkeeping.run_folder import SavedState
from pencilzero.training.bookkeeping.standing import Standing
from pencilzero.training.bookkeeping.verdict import Doubling
from pencilzero.training.enlarging import enlarged
from pencilzero.training.memory import require_room
from pencilzero.training.plan import LONGEST_RATING, Plan
from pencilzero.training.recipes import config_of, for_next_doubling, make_plan
from pencilzero.training.run import Run, Snapshot
from pencilzero.training.selfplay.pool import ActorFailed
from pencilzero.training.settings import TrainSettings
from pencilzero.training.warm_start import starting_network

_LEAST_ELO, _LEAST_SOLVE_RATE = 20, 1
"""What a doubling must gain for `budget.until=flat` to go on, unless the user says."""


def train_run(game: Game, settings: TrainSettings, folder: Path) -> str:
    """Start or resume the run in `folder`, and return a sentence on whether to go on, if any.

    Ctrl-C saves the run, and then raises KeyboardInterrupt.
    """
    if not game.has_random_starts and game.initial().is_over:
        raise UserError(f"{game} is over before it begins, so there is nothing to learn")
    # A new run is planned first, so that a mistake leaves no folder behind.
    new = None if folder.exists() else _planned(game, settings, folder, None)
    with own_folder(folder, run_folder.CONFIG, "run"), Display() as display:
        display.say("Getting ready. A first start compiles, which can take a minute.")
        while True:
            saved = run_folder.load_state(folder, display.say)
            display.say(f"{'Resuming' if saved else 'Training'} {game} in {folder}.")
            plan, start, standing = (not saved and new) or _planned(game, settings, folder, saved)
            rated = saved.description["ladder"] if saved else {}
            ladder = Ladder(game, folder, plan.rating.simulations, rated)
            with _threads(plan), _explaining_overflow():
                run, books = _prepared(settings, plan, start, standing, folder, ladder, display)
                _train(run, books, ladder, display.say, folder)
            if not _goes_on(settings, run, books.doubling):
                break
            if books.doubling:
                display.say(books.doubling.in_words(is_puzzle=game.seats == 1))
    _require_learning(run, folder)
    _sum_up(run, folder, ladder)
    if books.doubling:
        return books.doubling.in_words(is_puzzle=game.seats == 1)
    was_rated = plan.rating.share and run.progress().steps > start.progress.steps
    return "Rating had too little time to say whether training on would pay." if was_rated else ""


def _planned(
    game: Game, settings: TrainSettings, folder: Path, saved: SavedState | None
) -> tuple[Plan, Snapshot, Standing]:
    """Plan a start: from a saved state, from the weights that `init` names, or from nothing."""
    if settings.budget.until:
        seconds = saved.description["progress"]["seconds"] if saved else 0
        settings = for_next_doubling(settings, seconds)
    if saved:
        network = saving.network_of(folder, saved, game, settings)
        plan = make_plan(settings, game, network, saving.head_start_of(saved))
        start = saving.snapshot_of(plan, saved)
    elif settings.init:
        network, weights, head_start = starting_network(settings.init, game, settings.model)
        plan = make_plan(settings, game, network, head_start)
        start = Snapshot({"network": weights, "average": weights}, size={})
    else:
        plan, start = make_plan(settings, game), Snapshot()
    standing = Standing.at_start(folder, plan, start)
    if saved and standing.awaits_a_challenger(folder, start):
        plan, start = enlarged(settings, plan, start)
    require_room(plan)
    return replace(plan, rating=replace(plan.rating, since=standing.since)), start, standing


def _prepared(
    settings: TrainSettings,
    plan: Plan,
    start: Snapshot,
    standing: Standing,
    folder: Path,
    ladder: Ladder,
    display: Display,
) -> tuple[Run, Bookkeeper]:
    """Build a run's parts and try them, and only then write to its folder."""
    config = config_of(settings, plan)
    if changes := resuming.changes(run_folder.read_config(folder) or config, config):
        display.say(f"This start changes {', '.join(changes)}. All other settings stay.")
    run = Run(plan, start, display.say)
    run.publish()
    if run.share_used() < 1:
        run.warm_up()
    run_folder.write_config(folder, config, resuming.keys_to_keep(settings))
    run_folder.forget_checkpoints_after(
        folder, start.progress.steps, [standing.step, *standing.kept]
    )
    books = Bookkeeper(run, config, folder, ladder, standing, display)
    books.save()
    return run, books


def _train(
    run: Run, books: Bookkeeper, ladder: Ladder, say: Callable[[str], None], folder: Path
) -> None:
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
            books.finish(is_spent=not stop.is_set())
        except (ActorFailed, GameError) as error:
            books.save()  # The learner is sound, and has stopped.
            if isinstance(error, GameError):
                say(f"Saved. The same command with run_dir={folder} resumes the run.")
            raise
    if stop.is_set():
        say(f"Saved. The same command with run_dir={folder} resumes the run.")
        raise KeyboardInterrupt


def _goes_on(settings: TrainSettings, run: Run, doubling: Doubling | None) -> bool:
    """Whether `budget.until=flat` asks for another doubling."""
    budget, progress = settings.budget, run.progress()
    is_at_a_limit = (
        run.plan.budget.minutes == budget.minutes
        or run.plan.budget.share_used(progress._replace(seconds=0)) >= 1
    )
    if not budget.until or is_at_a_limit:
        return False
    if doubling is None:  # A longer stretch has more time for its rating, up to a limit.
        return run.plan.rating.last_seconds(progress.seconds) < LONGEST_RATING
    usual = _LEAST_SOLVE_RATE if run.plan.game.seats == 1 else _LEAST_ELO
    least = usual if budget.least_gain is None else budget.least_gain
    return doubling.duel.gain.value >= least


def _sum_up(run: Run, folder: Path, ladder: Ladder) -> None:
    plan, agent = run.plan, read_checkpoint(folder).progress.steps
    if ranking := ladder.ranking():
        print(f"\nRatings, with networks at {plan.rating.simulations} simulations a move:")
        print_standings(ranking, ladder.order())
    if agent != run.progress().steps:
        print(f"{folder} stands for step {agent}, as no later checkpoint has proved stronger.")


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
            torch.set_num_threads(
                1 if plan.machine.shares_learning else plan.machine.learning_cores
            )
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
