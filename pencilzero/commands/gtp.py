"""`pencilzero gtp`: an engine for board GUIs, on standard input and output."""

import contextlib
import sys
from dataclasses import dataclass

from pencilzero.agents import loading
from pencilzero.agents.clocked import ClockedAgents
from pencilzero.commands.thinking import ThinkingSettings, ponder_setting
from pencilzero.protocols.gtp import GtpEngine
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting


@dataclass(kw_only=True)
class Settings(ThinkingSettings, GameSettings):
    """The game is hex, y, gomoku or atari_go."""

    agent: str = setting("best@1s", "a run, as in runs/hex7@600, or any other agent")
    ponder: bool = ponder_setting()
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    game = settings.game(loading.stored_game(settings.agent))
    spec = loading.parse_agent(settings.agent).using(settings.cores, settings.megabytes)
    engine = GtpEngine(game, ClockedAgents(spec, settings.seed), ponders=settings.ponder)
    # Python cannot exit while a thread waits on its own `sys.stdin`, as one does in `lz-analyze`.
    commands = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    with contextlib.closing(engine):
        for answer in engine.answers(line.decode(errors="replace") for line in commands):
            sys.stdout.buffer.write(answer.encode())
            sys.stdout.buffer.flush()
