"""`pencilzero check`: the conformance tests, for a game's author.

They run in a second process, so that Numba's bounds checks are on from its start, and so that a
hook which crashes or never returns can be reported.
"""

import multiprocessing
import os
import signal
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.checking.conformance import Result, check_game
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting

Case = tuple[str, dict[str, Any]]
"""A game's name, and its options."""
BUILDS = "The game builds, and its hooks compile."
RETURNS = "The game's code always returns."


@dataclass(kw_only=True)
class Settings(GameSettings):
    """Without `env`, every game in `game_file` is checked.

    Options, such as env.size=5, take the place of the game's samples.
    """

    games: int = setting(30, "random games to play for each set of options", 1, 100_000)
    seed: int = seed_setting()
    seconds: float = setting(
        120, "a step that takes longer, compiling included, counts as an endless loop", 1, 86_400
    )


def run(settings: Settings) -> None:
    passed = failed = 0
    for report in _supervise(_cases(settings), settings):
        if isinstance(report, str):
            print(report, flush=True)
        elif report.problem is None:
            print(f"  ok    {report.claim}", flush=True)
            passed += 1
        else:
            print(f"  FAIL  {report.claim}\n{textwrap.indent(report.problem, 8 * ' ')}", flush=True)
            failed += 1
    print(f"{failed} failed, {passed} passed." if failed else f"All {passed} checks passed.")
    if failed:
        sys.exit(1)


def _cases(settings: Settings) -> list[Case]:
    """The options that the user gave or, failing those, each game's samples and its defaults."""
    names = registry.load_game_file(settings.game_file) if settings.game_file else []
    given = dict(settings.env)
    if name := given.pop("name", None):
        names = [str(name)]
    if not names:
        raise UserError("name a game to check, as in game_file=mine.py or env=hex")
    cases = []
    for rules in map(registry.rules_of, names):
        if given:
            registry.configure(rules.name, given)  # a mistyped option is no fault of the game
        samples = [*filter(None, rules.samples), {}]
        cases += [(rules.name, dict(options)) for options in ([given] if given else samples)]
    return cases


def _supervise(cases: list[Case], settings: Settings) -> Iterator[str | Result]:
    """Each case's heading and then its results, as the second process sends them."""
    context = multiprocessing.get_context("spawn")
    reports, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_work, args=(cases, settings, sender), daemon=True)
    with mock.patch.dict(os.environ, NUMBA_BOUNDSCHECK="1"):
        worker.start()
    sender.close()
    try:
        while reports.poll(settings.seconds):
            if (report := reports.recv()) is None:
                return
            yield report
        problem = f"no answer in seconds={settings.seconds:g}: look for a loop that never ends"
    except (EOFError, BrokenPipeError):
        worker.join()
        problem = f"it ended the process with status {worker.exitcode}: look for endless recursion"
    finally:
        worker.kill()
        worker.join()
        reports.close()
    yield Result(RETURNS, problem)


def _work(cases: list[Case], settings: Settings, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process answers Ctrl-C, and ends this
    for name, options in cases:
        shown = " ".join(f"{key}={as_typed(value)}" for key, value in options.items())
        sender.send(f"{name} with {' '.join(shown.split()) or 'its defaults'}")
        try:
            if settings.game_file:
                registry.load_game_file(settings.game_file)
            game = registry.build(registry.configure(name, options), screened=False)
        except UserError as error:
            sender.send(Result(BUILDS, str(error)))
            continue
        for result in check_game(game, settings.games, settings.seed):
            sender.send(result)
    sender.send(None)
