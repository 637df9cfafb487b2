"""Show a run's progress: a live bar in a terminal, and plain lines anywhere else."""

import math
from collections.abc import Mapping
from types import TracebackType
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

_SECONDS_BETWEEN_LINES = 14


class Display:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._last_line = -math.inf

    def __enter__(self) -> "Display":
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._live.stop()

    def say(self, message: str) -> None:
        self._console.print(message)

    def show(self, row: Mapping[str, Any], share: float) -> None:
        line = describe(row, share)
        if self._console.is_terminal:
            bar = ProgressBar(total=1, completed=share, width=60)
            self._live.update(Group(bar, Text(), Text(line)), refresh=True)
        elif row["seconds"] - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = row["seconds"]
            self.say(line)


def as_minutes(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"


def describe(row: Mapping[str, Any], share: float) -> str:
    parts = [
        f"{min(share, 1):4.0%} {as_minutes(row['seconds'])}",
        f"{row['games']:,} games",
        f"{row['simulations_per_second']:,.0f} simulations/s",
        f"{row['steps']:,} steps",
    ]
    if "loss" in row:
        parts.append(f"policy loss {row['loss']['policy']:.3f}, value {row['loss']['value']:.3f}")
    return " | ".join(parts)
