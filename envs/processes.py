"""Work on a game in another process, where its Python code does not wait for this one's lock.

This is not `multiprocessing`, which would run the user's script again, and cannot find a class that
a notebook defines. Only the two processes ever see what is pickled here.
"""

import contextlib
import functools
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any

import psutil
from numba import cloudpickle

from pencilzero.base.errors import GameError, UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.game_files import import_game_file, source_of

_CACHED_FUNCTION = type(functools.cache(len))
_pickling = threading.Lock()


class Remote:
    """An object that `make(game)` makes in a new process. One thread at a time may call it.

    The process ends with `close`, or with this one. It ignores Ctrl-C, which is for this one to
    answer.
    """

    def __init__(self, game: Game, make: Callable[[Game], object]) -> None:
        self._game, self._is_ready = game, False
        self._greeting = pickle.dumps(source_of(type(game.rules))) + self._pickled((make, game))
        path = os.pathsep.join(map(str, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
            process_group=0,  # Ctrl-C in a terminal goes to a group.
        )

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method there, and return its result or raise its error."""
        if not self._is_ready:
            self._exchange(self._greeting)
            self._is_ready = True
        return self._exchange(self._pickled((method, arguments)))

    def kill(self) -> None:
        """End the process now. Any thread may do this, and a call under way then fails."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self._process:  # What was not sent is of no use now.
            pass

    def _exchange(self, message: bytes) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(message)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise GameError(
                f"a process that played {self._game.name} ended with status {process.wait()}: "
                "look for an exit or a crash in the game's code, or for a lack of memory"
            ) from None
        if error:
            raise error
        return result

    def _pickled(self, value: object) -> bytes:
        module = sys.modules.get(type(self._game.rules).__module__)
        is_sent_whole = module and not source_of(type(self._game.rules)) and not _is_found(module)
        with _pickling, contextlib.ExitStack() as stack:
            if is_sent_whole:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                _Pickler(stream := io.BytesIO()).dump(value)
            except (TypeError, pickle.PicklingError) as error:
                raise UserError(
                    f"{self._game.name} cannot be sent to other processes ({error}); define it in "
                    "a game_file, or play it on one core"
                ) from error
        return stream.getvalue()


class _Pickler(cloudpickle.Pickler):
    """Also sends the caches of `functools` that a script's class may use, but empty."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, _CACHED_FUNCTION) and not _is_found(sys.modules.get(value.__module__)):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _is_found(module: Any) -> bool:
    """Return whether another process could import a module by its name."""
    if module is None or module.__name__ == "__main__":
        return False
    return _can_import(module.__name__.partition(".")[0])


@functools.cache
def _can_import(package: str) -> bool:
    return any(finder.find_spec(package, None) for finder in sys.meta_path)


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    served = None
    answer: tuple[Any, Exception | None]

    def begin() -> None:
        nonlocal served
        if source := pickle.load(requests):
            import_game_file(*source)
        make, game = pickle.load(requests)
        served = make(game)

    def go_on() -> Any:
        method, arguments = pickle.load(requests)
        return getattr(served, method)(*arguments)

    while requests.peek():  # type: ignore[attr-defined]
        try:
            answer = (begin if served is None else go_on)(), None
        except Exception as error:
            answer = None, _portable(error)
        pickle.dump(answer, answers)
        answers.flush()


def _portable(error: Exception) -> Exception:
    """Return an error that says the same, and that the other process is sure to unpickle."""
    for kind in GameError, UserError, FloatingPointError:
        if isinstance(error, kind):
            return kind(str(error))
    return RuntimeError("".join(traceback.format_exception(error)))


def leave_with(parent: int) -> None:
    """End this process when another ends, even if that is killed, or this one is in a loop."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    leave_with(int(sys.argv[1]))
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # The game's code may print.
    sys.stdout = sys.stderr
    _serve(sys.stdin.buffer, channel)
