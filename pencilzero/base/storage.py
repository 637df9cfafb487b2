"""Stored files: atomic writes, one writer for a folder, and the check of a format's version."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from pencilzero.base.errors import UserError

_LOCK = ".lock"
_PARTIAL = ".partial"
_RETRY_PAUSES = tuple(0.01 * 2**attempt for attempt in range(9))  # Five seconds in all.


def replace(source: Path, target: Path) -> None:
    """Rename a file over another, and wait for a few seconds if either is in use.

    Windows refuses the rename while a reader, a virus scanner or a backup has one of them open.
    """
    for pause in *_RETRY_PAUSES, 0:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not pause:
                remedy = "close any program that has it open"
                raise UserError(f"cannot replace {target}: {error.strerror}; {remedy}") from None
            time.sleep(pause)


def write_atomically(path: Path, data: bytes | str) -> None:
    """Readers see the old contents or the new, never a part."""
    partial = path.with_name(f".{path.name}{_PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def own_folder(folder: Path, marker: str, kind: str) -> Iterator[None]:
    """Be the only writer of a folder that is new, empty, or known by its file `marker`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        visible = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
        if visible and not (folder / marker).exists():
            raise UserError(f"{folder} holds something other than a {kind}; name a new folder")
        lock = filelock.FileLock(folder / _LOCK, blocking=False)
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"another process is writing to the {kind} in {folder}") from None
    except OSError as error:
        raise UserError(f"cannot use {folder} for a {kind}: {error.strerror}") from None
    try:
        for leftover in folder.rglob(f".*{_PARTIAL}"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def check_format(found: object, newest: int, file: object) -> None:
    """Refuse a file that has no version, or one from a later release."""
    if not isinstance(found, int) or found < 1:
        raise UserError(f"{file} has no pencilzero format version")
    if found > newest:
        raise UserError(
            f"{file} has format version {found}, but we read up to {newest}; upgrade pencilzero"
        )
