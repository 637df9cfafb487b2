"""Measure the zoo's agents, replace them with better ones, and write docs/strength.md.

    python benchmarks/every_game.py page
    python benchmarks/every_game.py measure FOLDER [AGENT ...]
    python benchmarks/every_game.py challenge FOLDER [AGENT ...]

An AGENT is a file of the zoo without its suffix, such as `hex` or `nim-fixed`. The default is all
of them, which takes hours. `measure` renews their figures in table/figures.json. `challenge` trains
a new agent by the command that is stored in the old one, and ships it only if it is better. Runs
and matches are kept in FOLDER, so the same command goes on where it stopped.
"""

import contextlib
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from common.reporting import Results, new_parser
from table import measures
from table.measures import Figures
from table.packing import packed
from table.page import page

from pencilzero import cli, zoo
from pencilzero.base.storage import write_atomically
from pencilzero.models.checkpoint import read_checkpoint

ROOT = Path(__file__).parents[1]
ZOO = ROOT / "pencilzero/zoo"
FIGURES = ROOT / "benchmarks/table/figures.json"
PAGE = ROOT / "docs/strength.md"


def trained(command: str, folder: Path) -> Path:
    """Run a training command, and return its agent in the form in which the zoo keeps one."""
    file, run = folder / f"challenger{zoo.SUFFIX}", folder / "run"
    if not file.exists():
        with contextlib.redirect_stdout(sys.stderr):
            cli.run_command([*shlex.split(command)[1:], f"run_dir={run}"])
        write_atomically(file, packed(run, command))
    return file


def challenge(
    shipped: Path, command: str, folder: Path, sudokus: Path | None, before: Figures
) -> Figures:
    """Train a challenger, ship the better agent, and return that one's figures."""
    challenger, runs = trained(command, folder), before.get("runs", 0) + 1
    if shipped.exists() and not measures.is_better(challenger, shipped, folder, sudokus):
        print(f"{shipped.stem} stays: the new agent is no better.")
        return before | {"runs": runs}
    figures = measures.measured(challenger, folder, sudokus)
    write_atomically(shipped, challenger.read_bytes())
    print(f"{shipped.stem} is now the new agent.")
    return figures | {"runs": runs}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("task", choices=["page", "measure", "challenge"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("agents", nargs="*")
    parser.add_argument("--sudokus", type=Path, help="Sudokus with 17 clues, one on each line")
    parser.add_argument(
        "--command", help='how to train one agent in a new way: "pencilzero train env=..."'
    )
    given = parser.parse_args(arguments)

    known = sorted(file.stem for file in ZOO.glob(f"*{zoo.SUFFIX}"))
    names = [] if given.task == "page" else given.agents or known
    if names and not given.folder:
        parser.error(f"{given.task} needs a FOLDER")
    if given.command and (given.task != "challenge" or len(names) != 1):
        parser.error("--command is for a challenge to one AGENT")
    if not given.command and (unknown := set(names) - set(known)):
        parser.error(f"the zoo has no {min(unknown)}; challenge it with a --command")
    if "sudoku" in names and not given.sudokus:
        parser.error("sudoku needs --sudokus, such as Gordon Royle's collection")

    figures = json.loads(FIGURES.read_text())
    for name in names:
        shipped, folder = ZOO / f"{name}{zoo.SUFFIX}", given.folder / name
        before, rest = figures.get(name, {}), (folder, given.sudokus)
        if given.task == "measure":
            results = Results(folder / f"figures-{measures.digest(shipped)}.json", {})
            new = results.once(name, measures.measured, shipped, *rest)
            figures[name] = new | {"runs": before.get("runs", 1)}
        else:
            command = given.command or read_checkpoint(shipped).notes["command"]
            results = Results(folder / "challenge.json", {"command": command})
            figures[name] = results.once(name, challenge, shipped, command, *rest, before)
        write_atomically(FIGURES, json.dumps(dict(sorted(figures.items())), indent=1) + "\n")
        write_atomically(PAGE, page(figures))
    write_atomically(PAGE, page(figures))


if __name__ == "__main__":
    main()
