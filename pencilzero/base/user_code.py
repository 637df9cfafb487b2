"""Finding the code that a user's command names. Never call this with a name from a stored file."""

import pkgutil
import sys
from pathlib import Path
from typing import Any


def look_in_current_folder() -> None:
    """The `pencilzero` command, unlike `python train.py`, does not import from there by itself."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def import_named(name: str) -> Any:
    """The object called `package.module.name`."""
    look_in_current_folder()
    module, _, attribute = name.rpartition(".")
    return pkgutil.resolve_name(f"{module}:{attribute}")
