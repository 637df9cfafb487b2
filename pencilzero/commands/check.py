"""`pencilzero check`: the conformance tests, for a game's author.

They run in a second process, so that Numba's bounds checks are on from its start, and so that a
hook which crashes or never returns can be reported.
"""

import multiprocessing
import os
import signal
import sys
import textwrap
import time
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock

import numpy as np

from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.errors import GameError, UserError
from pencilzero.envs import registry
from pencilzero.envs.checking.conformance import Result, check_class, check_game
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.notation.catalogue import as_typed
from pencilzero.envs.plain.positions import Positions
from pencilzero.envs.plain.rules import PlainRules
from pencilzero.models.families import default_family
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting

Case = tuple[str, dict[str, Any]]
"""A game's name, and its options."""
BUILDS = "The game builds, and its hooks compile."
RETURNS = "The game's code always returns."
_SIMULATIONS, _TIMED_SECONDS, _MOST_MOVES = 200, 0.5, 1000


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
            print(report)
        elif report.problem is None:
            print(f"  ok    {report.claim}")
            passed += 1
        else:
            print(f"  FAIL  {report.claim}\n{textwrap.indent(report.problem, 8 * ' ')}")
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
    has_hooks = any(registry.rules_of(name).is_compiled for name, _ in cases)
    with mock.patch.dict(os.environ, {"NUMBA_BOUNDSCHECK": "1"} if has_hooks else {}):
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
            for report in _reports(name, options, settings):
                sender.send(report)
        except (UserError, GameError) as error:
            sender.send(Result(BUILDS, str(error)))
    sender.send(None)


def _reports(name: str, options: dict[str, Any], settings: Settings) -> Iterator[str | Result]:
    if settings.game_file:
        registry.load_game_file(settings.game_file)
    rules = registry.configure(name, options)
    if isinstance(rules, PlainRules):
        for result in check_class(rules, settings.games, settings.seed):
            yield result
            if result.problem:
                return
    game, has_passed = registry.build(rules, screened=False), True
    for result in check_game(game, settings.games, settings.seed):
        has_passed &= result.problem is None
        yield result
    if has_passed and isinstance(rules, PlainRules):
        yield _time_in_rules(game, rules.parts.positions)


def _time_in_rules(game: Game, positions: Positions) -> str:
    """Search with an untrained network for a moment, and say how much of that was the rules."""
    network, rng = default_family(game).sized_for(game), np.random.default_rng(0)
    weights = network.new_weights(game, seed=0)
    evaluator = network.evaluator(game, weights, network.graph(game, weights))
    agent, state = NetworkAgent(game, evaluator, _SIMULATIONS), game.initial()
    searches: list[tuple[float, float]] = []  # The first may compile, and does not count.
    for _ in range(_MOST_MOVES):
        if len(state.legal_actions) > 1 and state.to_move != CHANCE:
            positions.forget()
            before, began = positions.seconds, time.perf_counter()
            agent.choose(state)
            searches.append((positions.seconds - before, time.perf_counter() - began))
            if sum(seconds for _, seconds in searches[1:]) > _TIMED_SECONDS:
                break
        state = game.initial() if state.is_over else state.play(state.random_move(rng))
    if len(searches) < 2:
        return "  time  No seat has a choice, so there is no search to time."
    share = float(np.divide(*np.sum(searches[1:], axis=0)))
    return (
        f"  time  The rules take {share:.0%} of a search with the default network. Compiled, the "
        f"search could be up to {1 / (1 - share):.1f} times as fast."
    )
