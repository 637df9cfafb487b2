"""Numba decorators, and a disk cache for them that is never stale.

Numba checks only a function's own file for edits, though it inlines helpers from other files.
So each file caches in a folder named after a hash of itself and of all that it imports.
"""

import ast
import functools
import hashlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_cache_setting = threading.Lock()


def compiled(function: Function) -> Function:
    """Compile a function that other compiled functions call, such as a game's hooks."""
    return numba.njit(_nrt=True, **_FLAGS)(function)


def lean(function: Function) -> Function:
    """Like `compiled`, without reference counting: it may neither allocate nor return arrays.

    Counting references to every array in a tuple, at every call, would cost more than the work.
    So would passing the tuple, which is why the function is always inlined.
    """
    return numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_FLAGS)(function)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, always with the same types, and cache it on disk."""
    return cached(function, [function.__module__])


def cached(function: Function, modules: Collection[str]) -> Function:
    """Compile `function`, and keep the result until `modules` or their imports change."""
    dispatcher: Any = compiled(function)
    if not can_cache(modules):
        return dispatcher
    with _cache_setting:
        users_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(cache_root() / fingerprint(modules))
        try:
            dispatcher._cache = _MendingCache(function)
        finally:
            numba.config.CACHE_DIR = users_folder
    return dispatcher


class _MendingCache(FunctionCache):
    """Replaces a file that a full disk or a power cut has damaged, where Numba's own raises."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling may raise anything
            print(f"Compiling again: a file in {self.cache_path} is damaged.", file=sys.stderr)
            self.flush()
            return None


def can_cache(modules: Iterable[str]) -> bool:
    """Return whether what is made from these modules can be kept without going stale.

    A notebook has no source file to show an edit. Without our folder, Numba would use its own.
    """
    return all(map(_source, modules)) and is_writable(cache_root())


def cache_root() -> Path:
    """Where compiled code is kept. It is safe to delete."""
    return Path(os.environ.get("PENCILZERO_CACHE") or platformdirs.user_cache_dir("pencilzero"))


@functools.cache
def is_writable(folder: Path) -> bool:
    """Whether the cache can be kept in this folder. If not, the user is told once."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        print(
            f"Cannot keep compiled code in {folder} ({error.strerror}), so every start compiles. "
            "Set PENCILZERO_CACHE to another folder.",
            file=sys.stderr,
        )
        return False
    return True


def fingerprint(modules: Iterable[str]) -> str:
    """A hash of the compiler's settings, these modules' sources and those that they import."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if name not in digests and (path := _source(name)):
            digests[name], imports = _read(path, path.stat().st_mtime_ns)
            waiting += [other for other in imports if _is_followed(other, path)]
            if "pencilzero" in imports:  # its helpers are then reached as `pencilzero.kit.x`
                waiting.append("pencilzero.kit")
    settings = numba.__version__, os.environ.get("NUMBA_BOUNDSCHECK")
    return hashlib.sha256(repr((settings, sorted(digests.items()))).encode()).hexdigest()[:20]


def _source(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and file.endswith(".py") else None


def _is_followed(module: str, importer: Path) -> bool:
    """Our own modules count, and those beside a user's game file. Libraries do not."""
    path = _source(module)
    return module.startswith("pencilzero.") or (path is not None and path.parent == importer.parent)


@functools.cache
def _read(path: Path, modified: int) -> tuple[str, list[str]]:
    """A file's hash, and every name in its top-level imports that could be a module."""
    source = path.read_bytes()
    imports = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(source).hexdigest(), imports
