"""What this process may use of the machine."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from pencilzero.base.errors import UserError

# For cgroup v2 and v1: the controller, its two files, and the prefix of its statistics.
_MEMORY_CONTROLLERS = (
    ("", "memory.max", "memory.current", ""),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def usable_cores() -> int:
    """The cores that affinity and, in a container, the CPU quota allow."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # no such file, or a quota of "max"
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


def resident_megabytes() -> float:
    """Of this process and those that it started."""
    total = 0
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):  # it has just ended
            total += process.memory_info().rss
    return total / 2**20


def available_memory(root: Path = Path("/")) -> int:
    """Return the bytes that are free, on the machine and under each limit of its control groups."""
    free = [psutil.virtual_memory().available]
    for controller, limit_file, usage_file, prefix in _MEMORY_CONTROLLERS:
        for folder in _control_groups(root, controller):
            with contextlib.suppress(OSError, ValueError):  # no such file, or a limit of "max"
                limit, usage = (int((folder / f).read_text()) for f in (limit_file, usage_file))
                free.append(limit - usage + _file_cache(folder, prefix))
    return max(0, min(free))


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """Yield this process's group and those above it. A container may see only the topmost."""
    with contextlib.suppress(OSError):  # only Linux has them
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                for each in group, *group.parents:
                    yield root / "sys/fs/cgroup" / controller / each


def _file_cache(folder: Path, prefix: str) -> int:
    """Return the bytes of cached files, which count as used but are given up when needed."""
    with contextlib.suppress(OSError):  # some sandboxes have a limit but no statistics
        counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
        return sum(int(counts.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
    return 0


def require_memory(needs: dict[str, int]) -> None:
    """Refuse work that cannot fit. `needs` has the bytes that each setting is to blame for."""
    available, total = available_memory(), sum(needs.values())
    if total > available:
        raise UserError(
            f"this needs about {total / 2**30:.1f} GB of memory, and {available / 2**30:.1f} GB "
            f"is free; lower {max(needs, key=needs.__getitem__)}"
        )
