"""Finding the code that a user's command names. Never call this with a name from a stored file."""

import pkgutil
import sys
from pathlib import Path
from typing import Any


def import_named(name: str) -> Any:
    """Import and return the object called `package.module.name`."""
    # The `pencilzero` command, unlike `python train.py`, does not look in the current folder.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    module, _, attribute = name.rpartition(".")
    return pkgutil.resolve_name(f"{module}:{attribute}")
