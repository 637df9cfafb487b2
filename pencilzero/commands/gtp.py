"""`pencilzero gtp`: an engine for board GUIs, on standard input and output."""

import contextlib
import functools
import sys
from dataclasses import dataclass

from pencilzero.agents import loading
from pencilzero.agents.base import Agent
from pencilzero.envs.core.game import Game
from pencilzero.protocols.gtp import GtpEngine
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting


@dataclass(kw_only=True)
class Settings(GameSettings):
    """The game is hex, y, gomoku or atari_go."""

    agent: str = setting("best@1s", "a run, as in runs/hex7@600, or any other agent")
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    game = settings.game(loading.stored_game(settings.agent))
    spec = loading.parse_agent(settings.agent)
    # An agent that no clock can hurry has the same spec at any time, and so is kept.
    load_spec = functools.lru_cache(maxsize=1)(loading.load_agent)

    def load(sized: Game, seconds: float | None) -> Agent:
        return load_spec(spec.on_the_clock(seconds) if seconds else spec, sized, settings.seed)

    with contextlib.closing(GtpEngine(game, load)) as engine:
        for answer in engine.answers(line.decode(errors="replace") for line in sys.stdin.buffer):
            sys.stdout.buffer.write(answer.encode())
            sys.stdout.buffer.flush()
