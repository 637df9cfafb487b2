"""The share of training's CPU time that only one thread can spend, and the speed-up that it allows.

    python benchmarks/serial.py

A default run is planned for 16 cores, on any machine. A timer interrupts whichever thread is
working, and notes whether it holds Python's lock. The optimiser's step is timed too: only one is
made at a time, by a few threads. This needs Linux or macOS.
"""

import contextlib
import ctypes
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import Any
from unittest import mock

import numba
import numpy as np
from common.reporting import Row, new_parser, print_table
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

import pencilzero as pz
from pencilzero.training import loop
from pencilzero.training.run import Run

GAMES = {"Connect 4": "connect4", "Hex 11x11": "hex"}
CORES = 16
_TICK = 0.002


@intrinsic
def _counts_at(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], cgutils.intp_t.as_pointer())

    return numba.types.CPointer(numba.intp)(numba.intp), generate


@contextlib.contextmanager
def sampling_the_lock() -> Iterator[NDArray[np.intp]]:
    """Count the ticks of CPU time that are spent without Python's lock, and those with it."""
    counts, libc = np.zeros(2, np.intp), ctypes.CDLL(None)
    address, holds_lock = (
        counts.ctypes.data,
        ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", libc)),
    )

    @numba.cfunc("void(int32)")  # A handler in Python would wait for the lock.
    def tick(number: int) -> None:
        _counts_at(address)[holds_lock()] += 1  # type: ignore[call-arg]

    libc.signal(signal.SIGPROF, tick.ctypes)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    try:
        yield counts
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, signal.SIG_IGN)


def serial_shares(game: str, minutes: float) -> tuple[float, float]:
    """Return the shares of a run's CPU time in Python's lock, and in its optimiser's steps."""
    train, shares = loop.train, []

    def measured(run: Run, *others: Any) -> None:
        update, seconds = run.learner._update, []

        def timed(*arguments: Any) -> float:
            began, result = time.thread_time(), update(*arguments)
            seconds.append(time.thread_time() - began)
            return result

        with mock.patch.object(run.learner, "_update", timed), sampling_the_lock() as counts:
            began = time.process_time()
            train(run, *others)
            in_steps = sum(seconds) / (time.process_time() - began)
        shares.extend([counts[1] / counts.sum(), in_steps / run.learner._parts])

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(loop, "train", measured),
        contextlib.redirect_stdout(sys.stderr),
    ):
        pz.train(game, run_dir=folder, cores=CORES, grow=False, budget={"minutes": minutes})
    return shares[0], shares[1]


def row_of(title: str, in_lock: float, in_steps: float) -> Row:
    serial = in_lock + in_steps
    return {
        "Training": title,
        "Python's lock": f"{in_lock:.1%}",
        "Steps": f"{in_steps:.1%}",
        "Serial in all": f"{serial:.1%}",
        f"Speed-up on {CORES} cores": f"{1 / (serial + (1 - serial) / CORES):.1f}",
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="of training, in each game")
    minutes = parser.parse_args(arguments).minutes
    print_table([row_of(title, *serial_shares(game, minutes)) for title, game in GAMES.items()])


if __name__ == "__main__":
    main()
