"""The settings of the commands whose agent has the machine to itself."""

from dataclasses import dataclass
from typing import Any

from pencilzero.agents.resources import LEAST_MEGABYTES, MOST_CORES, MOST_MEGABYTES
from pencilzero.settings.schema import setting


@dataclass(kw_only=True)
class ThinkingSettings:
    cores: int | None = setting(None, "the threads of an agent on the clock: all", 1, MOST_CORES)
    megabytes: int | None = setting(
        None,
        "the memory for its tree and tables: up to 1280",
        LEAST_MEGABYTES,
        MOST_MEGABYTES,
    )


def ponder_setting() -> Any:
    return setting(True, "let an agent on the clock think on its opponent's time")
