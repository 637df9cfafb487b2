"""Ctrl-C at the moments when Python would lose it, or print a traceback."""

import re
import signal
import socket
import subprocess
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
signal.signal(signal.SIGINT, signal.default_int_handler)  # even if the tests are a background job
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
UNFINISHED_REQUEST = (
    b"POST /api/position HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    b"Content-Length: 2\r\nExpect: 100-continue\r\n\r\n"
)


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


def test_a_second_ctrl_c_ends_a_server_that_waits_for_a_request(tmp_path):
    command = sys.executable, "-m", "pencilzero", "serve", "port=0"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as server:
        try:
            address = "127.0.0.1", int(re.search(r":(\d+)/", server.stdout.readline())[1])
            with (
                socket.create_connection(address) as idle,
                socket.create_connection(address) as busy,
            ):
                busy.sendall(UNFINISHED_REQUEST)
                assert b"100 Continue" in busy.recv(100)
                server.send_signal(signal.SIGINT)
                assert idle.recv(1) == b""  # The server has begun to stop.
                server.send_signal(signal.SIGINT)
                assert (server.communicate()[1], server.returncode) == ("", -signal.SIGINT)
        finally:
            server.kill()
