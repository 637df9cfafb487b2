"""How soon a default run begins to learn, for each two-seat game at its largest size.

    python benchmarks/first_step.py [GAME ...]

The time is on the run's own clock, which leaves out compiling.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

from playing import train_quietly

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.registry import rules_of
from pencilzero.training.bookkeeping.keeper import Bookkeeper

PATIENCE_SECONDS = 60
LARGEST: dict[str, dict[str, Any]] = {
    "coin_strip": {"coins": [16, 32, 48, 64, 80, 96, 112, 128]},
    "digital_deletions": {"digits": "9876543210" * 4},
    "nim": {"heaps": [255] * 8},
    "welter": {"coins": [16, 32, 48, 64, 80, 96, 112, 128]},
}
"""Games whose size is a list or a text, which has no one largest value."""


class Stop(Exception):
    pass


def largest(name: str) -> pz.Game:
    limits = {
        key: option.high
        for key, option in declared_options(rules_of(name)).items()
        if option.changes == "shape" and option.high and type(option.default) is int
    }
    return pz.make(name, **LARGEST.get(name, limits))


def seconds_to_first_step(game: pz.Game) -> float | None:
    def look(books: Bookkeeper, share: float) -> None:
        progress = books._run.progress()
        if progress["steps"] or progress["seconds"] > PATIENCE_SECONDS:
            raise Stop(progress["seconds"] if progress["steps"] else None)

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(Bookkeeper, "do_what_is_due", look),
    ):
        try:
            train_quietly(game, Path(folder))
        except Stop as stop:
            return stop.args[0]
    return None


if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in pz.games() if rules_of(name).seats == 2]:
        try:
            seconds = seconds_to_first_step(game := largest(name))
            print(f"{game}: {'none' if seconds is None else f'{seconds:.1f} s'}", flush=True)
        except UserError as error:
            print(f"{name}: {error}", flush=True)
