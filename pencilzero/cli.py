"""The `pencilzero` command.

A command is a module in `commands/` with a dataclass `Settings` and a function `run(settings)`.
"""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pencilzero import __version__
from pencilzero.base.errors import GameError, UserError, unknown
from pencilzero.base.interrupts import answering_ctrl_c

COMMANDS = {
    "train": "train an agent by self-play",
    "evaluate": "play a tournament and rate the agents in Elo",
    "compare": "find a sweep's strongest setting, and draw its curves",
    "grade": "measure an agent's mistakes against perfect play",
    "solve": "find the exact value of a position",
    "balance": "find out whether a game is fair",
    "export": "write an agent for a web page, or as an ONNX file",
    "analyze": "show the best moves in a position",
    "review": "annotate a game, with its mistakes",
    "play": "play in the terminal",
    "serve": "play in the browser",
    "gtp": "be an engine for board GUIs",
    "piskvork": "be an engine of Gomoku for Gomocup's managers",
    "games": "list the games and their options",
    "check": "run the conformance tests on a game",
}


def main(argv: list[str] | None = None) -> None:
    """Run a command as the whole work of this process. Ctrl-C exits with status 130."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An accent must not crash an ASCII terminal, and a sudden end must lose no line.
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        with answering_ctrl_c():
            run_command(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        sys.exit(130)


def pbrain() -> None:
    """Run `pencilzero piskvork` as `pbrain-pencilzero`. Managers require that prefix of a name."""
    main(["piskvork", *sys.argv[1:]])


def run_command(argv: list[str]) -> None:
    """Run a command. A user's mistake exits with status 2 and a message, not a traceback."""
    if not argv or argv[0] in ("-h", "--help", "help"):
        print("usage: pencilzero COMMAND [key=value ...] [--help]\n")
        print("\n".join(f"  {name:<10}{purpose}" for name, purpose in COMMANDS.items()))
        return
    if argv[0] == "--version":
        print(f"pencilzero {__version__}")
        return
    try:
        if argv[0] not in COMMANDS:
            raise unknown("command", argv[0], COMMANDS)
        with _saying_what_is_read():
            _run(argv[0], argv[1:])
    except (UserError, GameError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:  # such as a full disk, under a library's own files
        where = f": {error.filename}" if error.filename else ""
        print(f"error: {error.strerror or error}{where}", file=sys.stderr)
        sys.exit(2)


def _run(command: str, argv: list[str]) -> None:
    from pencilzero.settings import files, overrides
    from pencilzero.settings.arguments import from_arguments
    from pencilzero.settings.text import config_text, help_text

    module = importlib.import_module(f"pencilzero.commands.{command}")
    flags = _parser(command, help_text(module.Settings)).parse_intermixed_args(argv)
    config = flags.config_name and files.find(flags.config_dir or ".", flags.config_name)
    is_sweep = getattr(flags, "multirun", False)
    jobs = [
        (from_arguments(command, module.Settings, job, config, flags.config_dir), varied)
        for job, varied in (overrides.sweep(flags.settings) if is_sweep else [(flags.settings, [])])
    ]
    if flags.cfg:
        print("---\n".join(config_text(settings) for settings, _ in jobs), end="")
    elif is_sweep:
        module.run_many(jobs)
    else:
        module.run(jobs[0][0])


def _parser(command: str, settings_help: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"pencilzero {command}",
        usage="%(prog)s [key=value ...]",
        description=f"{COMMANDS[command].capitalize()}.",
        epilog=settings_help,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("settings", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--config-name", "-cn", metavar="FILE", help="a YAML file of settings")
    parser.add_argument(
        "--config-dir", "--config-path", "-cd", "-cp", metavar="DIR", help="its folder, or groups"
    )
    parser.add_argument("--cfg", choices=["job"], help="print the settings, and run nothing")
    parser.add_argument("--resolve", action="store_true", help="as in Hydra; it is always on")
    if command == "train":
        purpose = "one run for each combination, as in seed=1,2,3"
        parser.add_argument("--multirun", "-m", action="store_true", help=purpose)
    return parser


class _ToStandardError(logging.Handler):
    """Prints to standard error as it is at the time, since a command may redirect it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


@contextmanager
def _saying_what_is_read() -> Iterator[None]:
    """Show each notice once, as of what a file held. Standard output may be a protocol's."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        is_said = (message := record.getMessage()) in said
        said.add(message)
        return not is_said

    log, handler = logging.getLogger("pencilzero"), _ToStandardError()
    handler.addFilter(is_new)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
