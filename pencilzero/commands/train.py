"""`pencilzero train`, and `pz.train`."""

import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

from pencilzero.envs.core.game import Game
from pencilzero.settings.schema import from_values
from pencilzero.training.boards import listed, varied_sizes
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.resuming import with_kept_settings
from pencilzero.training.settings import TrainSettings, validate

Settings = TrainSettings


def train(env: str | Game | dict[str, Any] | None = None, **settings: Any) -> Path:
    """Train an agent by self-play, and return its run's folder.

    `env` is a game or its name, and may be left out to resume the run in `run_dir`. The keywords
    are the settings of `pencilzero train`, nested or dotted, as in
    `train("hex", budget={"minutes": 5}, run_dir="runs/hex")`. Raises ValueError for a bad setting.
    """
    return run(
        from_values("train", Settings, settings if env is None else {"env": env, **settings})
    )


def run(settings: Settings) -> Path:
    settings, game, folder = _checked(settings)
    from pencilzero.training.trainer import train_run  # It is slow to load, so check first.

    verdict = train_run(game, settings, folder)
    own_game = [f"game_file={settings.game_file}"] if settings.game_file else []
    own_model = [f"model._target_={settings.model._target_}"] if settings.model._target_ else []
    print("\nTo rate, export or play this agent:")
    for command in (
        ["evaluate", f"agents=[{_as_item(folder)},minimax:4,random]"],
        ["export", f"agent={folder}", f"out={game.name}.onnx", *own_model],
        ["play", f"agent={folder}"],
    ):
        print(f"  {_for_shell(['pencilzero', *command, *own_game])}")
    if verdict:
        print(f"\n{verdict}")
    return folder


def run_many(jobs: list[tuple[Settings, list[str]]]) -> None:
    """One run after another, each in a subfolder named after what sets it apart."""
    parent = _new_folder("multirun")
    for number, (settings, varied) in enumerate(jobs):
        name = re.sub(r"[^\w.=+-]+", "_", "+".join(varied)) or str(number)
        settings.given["run_dir"] = settings.run_dir = str(Path(settings.run_dir or parent, name))
        _checked(settings)  # a mistake in the last job should not wait for the others
    folders = [run(settings) for settings, _ in jobs]
    sweeps = ",".join(dict.fromkeys(_as_item(folder.parent) for folder in folders))
    print(f"\nTo compare the runs:\n  {_for_shell(['pencilzero', 'compare', f'runs={sweeps}'])}")


def _checked(settings: Settings) -> tuple[Settings, Game, Path]:
    folder = Path(settings.run_dir).expanduser() if settings.run_dir else None
    if folder and (config := run_folder.read_config(folder)):
        settings = with_kept_settings(settings, config)
    validate(settings)
    # The run's own board is the last of each list, unless the user names one.
    last = {name: listed(values)[-1] for name, values in settings.vary.items()}
    settings.env = last | settings.env
    game = settings.game()
    varied_sizes(game, settings.vary)
    return settings, game, folder or _new_folder(game.name)


def _new_folder(name: str) -> Path:
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, 10_000))
    return next(Path("runs", name) for name in names if not Path("runs", name).exists())


def _as_item(folder: Path) -> str:
    return f'"{folder}"' if "," in str(folder) else str(folder)


def _for_shell(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
