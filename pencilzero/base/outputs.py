"""The files that commands write where a user points. None may replace a file of another kind."""

import csv
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically

Recogniser = Callable[[Path], bool]
"""Tells whether we wrote a file, in any release. It may raise on a file that we did not write."""


@dataclass(frozen=True)
class Output:
    """A file that a command is going to write.

    Making one raises UserError if the file could not be written, so make it before the work begins.
    """

    path: Path
    kind: str
    """What the file holds, in the words of an error message, such as "a review"."""
    is_ours: Recogniser

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Raise UserError unless the path is free, or has an empty file or one of this kind."""
        path = self.path
        try:
            folder = next(filter(Path.exists, path.absolute().parents), path)
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise UserError(
                    f"cannot write {path}: {folder} is not a folder that you may change"
                )
            if path.exists() and not (path.is_file() and self._is_replaceable()):
                raise UserError(
                    f"{path} exists and is not {self.kind}; choose another name, or delete it"
                )
        except OSError as error:
            raise UserError(f"cannot write {path}: {error.strerror or error}") from None

    def _is_replaceable(self) -> bool:
        try:
            return not self.path.stat().st_size or self.is_ours(self.path)
        except OSError:
            raise
        except Exception:  # Each format's library has errors of its own for a foreign file.
            return False


def write_outputs(contents: Mapping[Output, bytes | str]) -> None:
    """Write a command's files, or none of them if a foreign file has since taken one's place."""
    for output in contents:
        output.check()
    for output, data in contents.items():
        write_atomically(output.path, data)


def json_with(*keys: str) -> Recogniser:
    """Recognise a JSON object that has all of these keys."""
    return lambda file: json.loads(file.read_bytes()).keys() >= set(keys)


def csv_with(*columns: str) -> Recogniser:
    """Recognise a CSV file that has all of these columns."""

    def is_ours(file: Path) -> bool:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            return set(next(csv.reader(lines))) >= set(columns)

    return is_ours
