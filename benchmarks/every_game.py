"""Train a residual network for each game, put its agent in the zoo, and write docs/strength.md.

    python benchmarks/every_game.py FOLDER [GAME ...] --processor "an AMD EPYC (Zen 3)"

It takes hours, and can be stopped. Runs and matches are kept in FOLDER, and the figures in
table/figures.json. To make a game's agent again, delete its figures and its subfolder.
"""

import argparse
import json
import platform
from pathlib import Path
from typing import Any

from playing import train_quietly
from table import measures
from table.packing import packed
from table.page import page

import pencilzero as pz
from pencilzero import zoo
from pencilzero.storage import write_atomically

FIGURES = Path(__file__).parent / "table/figures.json"
PAGE = Path(__file__).parents[1] / "docs/strength.md"

MINUTES = 5
LONGER = {
    "atari_go": 10,
    "cats_and_dogs": 10,
    "domineering": 15,
    "dots_and_boxes": 10,
    "gomoku": 15,
    "hex": 20,
    "pen_halma": 10,
    "pen_soccer": 30,
    "product": 10,
    "stop_gate": 10,
}
"""The minutes for large boards, of 60 cells or lines and more, where five may be too few."""
SETTLED = {
    *("nim", "rim", "rayles", "coin_strip", "welter", "hackenbush"),
    *("col", "sim", "election", "traffic_lights", "sprouts"),
}
"""By theory or the solver."""
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {"sprouts spots=4": ("sprouts", {"spots": 4})}
"""Rows of the table whose agents are not shipped."""


def train_and_measure(row: str, folder: Path) -> measures.Figures:
    name, options = VARIANTS.get(row, (row, {}))
    game, minutes = pz.make(name, **options), LONGER.get(row, MINUTES)
    settings = {"model": "residual", "grow": False, "budget.minutes": minutes, "seed": 0}
    run = train_quietly(game, folder / "run", **settings)
    agent = str(run)
    if row not in VARIANTS:
        flags = " ".join(f"{key}={value}".lower() for key, value in settings.items())
        command = f"pencilzero train env={name} {flags}"
        write_atomically(zoo.FOLDER / f"{name}{zoo.SUFFIX}", packed(game, run, command))
        agent = zoo.NAME
    if game.seats == 1:
        return {"minutes": minutes, "solve_rates": measures.solve_rates(game, agent)}
    figures = {"minutes": minutes, "matches": measures.matches(game, agent, folder)}
    return figures | ({"grades": measures.grades(game, agent)} if name in SETTLED else {})


def main() -> None:
    rows = sorted([*pz.games(), *VARIANTS])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=rows)
    parser.add_argument("--processor", default=f"an {platform.machine()} processor")
    given = parser.parse_args()
    for row in set(given.games) - set(rows):
        parser.error(f"there is no game {row!r}")
    results = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
    for row in given.games:
        if row not in results:
            figures = train_and_measure(row, given.folder / row)
            results[row] = figures | {"processor": given.processor}
            write_atomically(FIGURES, json.dumps(results, indent=1, sort_keys=True) + "\n")
            print(row, json.dumps(figures), flush=True)
        write_atomically(PAGE, page(results, [row for row in rows if row not in results]))


if __name__ == "__main__":
    main()
