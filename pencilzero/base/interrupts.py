"""Ctrl-C in a process that is ours alone: it is never lost, and never prints a traceback."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_RETRY_SECONDS = 0.01


@contextmanager
def answering_ctrl_c() -> Iterator[None]:
    """Have Ctrl-C raise KeyboardInterrupt inside the block, and end the process after it.

    Nothing could catch the exception later, while Python and its libraries clean up.
    """
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a shell's background job
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _interrupt(number: int, frame: FrameType | None) -> None:
    if not any(_drops_exceptions(caller) for caller, _ in traceback.walk_stack(frame)):
        raise KeyboardInterrupt
    threading.Timer(_RETRY_SECONDS, signal.raise_signal, [number]).start()


def _drops_exceptions(frame: FrameType) -> bool:
    """Python ignores an exception in a finaliser, or in a callback from C, as LLVM makes many."""
    module = frame.f_globals.get("__name__", "")
    return frame.f_code.co_name == "__del__" or module.startswith("llvmlite.binding")
