"""Train each game's agent, measure it, put it in the zoo, and write docs/strength.md.

    python benchmarks/every_game.py FOLDER SUDOKUS [GAME ...]

SUDOKUS is a file of puzzles with 17 clues, one on each line, such as Gordon Royle's collection.
It takes hours, and can be stopped. Runs and matches are kept in FOLDER, and the figures in
table/figures.json. To make a game's agent again, delete its figures and its subfolder.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from playing import first_released
from table import measures
from table.packing import packed
from table.page import page
from table.recipes import RECIPES, Recipe, settings_of

import pencilzero as pz
from pencilzero import zoo
from pencilzero.base.storage import write_atomically
from pencilzero.envs.sizes import in_words

ROOT = Path(__file__).parents[1]
FIGURES, PAGE = ROOT / "benchmarks/table/figures.json", ROOT / "docs/strength.md"
SETTLED = {
    *("nim", "rim", "rayles", "coin_strip", "welter", "digital_deletions"),
    *("hackenbush", "col", "sim", "election", "traffic_lights", "sprouts"),
}
"""By theory or the solver."""


def trained(game: pz.Game, folder: Path) -> Path:
    """The agent as it is shipped. A run that has spent its budget is left as it is."""
    file, settings = folder / f"agent{zoo.SUFFIX}", settings_of(game.name, game.options)
    if not file.exists():
        train = [
            sys.executable,
            "-m",
            "pencilzero",
            "train",
            *settings,
            f"run_dir={folder / 'run'}",
        ]
        subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
        write_atomically(file, packed(folder / "run", f"pencilzero train {shlex.join(settings)}"))
    return file


def measured(game: pz.Game, agent: Path, folder: Path, sudokus: Path) -> measures.Figures:
    name, recipe = game.name, RECIPES.get(game.name, Recipe())
    if game.seats == 1:
        sets = {"generated": measures.hardest_generated(game)}
        sets |= {"sparse": measures.sparse_sudokus(sudokus)} if name == "sudoku" else {}
        return {"puzzles": {kind: measures.solve_rates(s, agent) for kind, s in sets.items()}}
    minimax, figures = f"minimax:{measures.TIME_A_MOVE}", {}
    if name in SETTLED:
        figures["grades"] = {"its default": measures.grades(game, agent)}
        if (fixed := zoo.file_for(game)) != zoo.file_of(name):
            figures["grades"]["its default, by the second agent"] = measures.grades(game, fixed)
    else:
        released = f"{first_released(name, folder)}@{measures.TIME_A_MOVE}"
        figures["released"] = measures.match(game, agent, released, folder / "released")
        figures["minimax"] = {"default": measures.match(game, agent, minimax, folder / "default")}
    for options in recipe.boards:
        board, words = pz.make(name, **options), in_words(options)
        figures.setdefault("minimax", {})[words] = measures.match(
            board, agent, minimax, folder / words
        )
    if recipe.any_instance:
        figures.setdefault("grades", {}).update(measures.unseen_grades(name, agent))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sudokus", type=Path)
    parser.add_argument("games", nargs="*", default=pz.games())
    given = parser.parse_args()
    results = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
    for game in map(pz.make, given.games):
        if game.name not in results:
            agent = trained(game, folder := given.folder / game.name)
            results[game.name] = measured(game, agent, folder, given.sudokus)
            write_atomically(zoo.FOLDER / f"{game.name}{zoo.SUFFIX}", agent.read_bytes())
            write_atomically(FIGURES, json.dumps(dict(sorted(results.items())), indent=1) + "\n")
            print(game.name, json.dumps(results[game.name]), flush=True)
    write_atomically(PAGE, page(results))


if __name__ == "__main__":
    main()
