"""Ctrl-C at the moments when Python would lose it, or print a traceback."""

import signal
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

PROGRAM = """
import atexit, signal, threading, time
from pencilzero import cli

def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)

def command(*_):
    print("result")
{body}

cli._run = command
"""
ENDINGS = {
    "pass": "",
    "raise cli.UserError('a mistake')": "error: a mistake\n",
    "ctrl_c()": "interrupted\n",
}
WHILE_EXITING = {
    "clean-up": "atexit.register(ctrl_c)",
    "threads": "threading.Thread(target=lambda: ctrl_c(threading.main_thread().join())).start()",
}
IN_A_FINALISER = """
class Garbage:
    def __del__(self):
        ctrl_c()
Garbage()
"""
IN_THE_COMPILER = """
import llvmlite.binding as llvm
llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
machine = llvm.Target.from_default_triple().create_target_machine()
engine = llvm.create_mcjit_compiler(llvm.parse_assembly("define void @f() { ret void }"), machine)
engine.set_object_cache(ctrl_c)
engine.finalize_object()
"""


@pytest.fixture
def ending_of(spawn):
    """Run lines as a command, and return its output, its errors and its status."""

    def run(*lines, before=""):
        program = PROGRAM.format(body=textwrap.indent("\n".join(lines), "    "))
        # With -E, PYTHONUNBUFFERED cannot hide a line that was never flushed.
        ended = spawn("-E", "-c", f"{program}\n{before}\ncli.main(['games'])")
        return ended.stdout, ended.stderr, ended.returncode

    return run


@pytest.mark.parametrize("moment", WHILE_EXITING)
@pytest.mark.parametrize(("ending", "message"), ENDINGS.items())
def test_ctrl_c_ends_an_exiting_process_quietly(ending_of, ending, message, moment):
    assert ending_of(WHILE_EXITING[moment], ending) == ("result\n", message, -signal.SIGINT)


@pytest.mark.parametrize("moment", [IN_A_FINALISER, IN_THE_COMPILER], ids=["finaliser", "compiler"])
def test_ctrl_c_is_not_lost_where_python_ignores_exceptions(ending_of, moment):
    work = "for _ in range(1000): time.sleep(0.01)"
    assert ending_of(moment, work) == ("result\n", "interrupted\n", 130)


def test_a_job_that_ignores_ctrl_c_does_so_to_its_end(ending_of):
    ignoring = "signal.signal(signal.SIGINT, signal.SIG_IGN)"
    assert ending_of("ctrl_c()", WHILE_EXITING["clean-up"], before=ignoring) == ("result\n", "", 0)
