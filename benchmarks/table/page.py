"""docs/strength.md, from the measured figures."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from table.measures import (
    FEW_CLUES,
    FEW_SIMULATIONS,
    GAMES,
    GRADED_SIMULATIONS,
    INSTANCES,
    SECONDS_A_PUZZLE,
    TIME_A_MOVE,
    Figures,
)
from table.recipes import RECIPES, Recipe
from table.remarks import REMARKS

import pencilzero as pz
from pencilzero import zoo
from pencilzero.envs.sizes import in_words
from pencilzero.models.adapt import fit_of

Row = dict[str, str]

INTRODUCTION = """\
# Strength

*The zoo* is the set of trained agents that come with the package, one for each game. Name one as
`zoo`, as in `pencilzero play env=hex agent=zoo`. This page says how strong each is, on which
boards, and where it is weak. Where a game can be worked out, [`best`](boards.md#best) plays it
perfectly, and does not ask the zoo.

Each agent taught itself for the minutes that are shown, on two cores of an AMD EPYC or an Intel
Xeon that other work shared. None was picked from several runs. Brackets hold 95% intervals.
`python benchmarks/every_game.py` trains and measures them, and writes this page."""
MINIMAX = f"""\
`minimax` is a classical search with a rule of thumb for each game. Both sides have {TIME_A_MOVE} a
move, in {GAMES} games. Each random opening is played from both seats, as a *pair*. Where the
opening decides most games, the score stays near 50% whoever is stronger, so the pairs that were won
and lost are shown too. In Triskelion the agent plays alone against two, so 33% is even."""
RELEASED = """\
The same match, on the default board, against the agent that the first release had."""
GRADES = f"""\
The share of moves that turn a win into a draw or a loss, or a draw into a loss, as
[`grade`](solvers.md#grading) finds it, among the positions where a move can. The search is of
{GRADED_SIMULATIONS} simulations. The last column shows that search without any training."""
PUZZLES = f"""\
The share that is solved, of {INSTANCES} instances that the agent has not seen: the hardest that we
generate, or Sudokus from Gordon Royle's collection with 17 clues and up to five more. Against the
clock, it begins again after each failure with four times the simulations."""
_NOTHING_TO_SHOW = {"sprouts", "pie"}
"""Their remarks say why."""


def page(results: dict[str, Figures]) -> str:
    remarks = (fill(f"- {text}", 100, subsequent_indent="  ") for text in REMARKS)
    parts = [INTRODUCTION, "## Where they are weak", "\n".join(remarks)]
    sections = (
        ("Against minimax", MINIMAX, _minimax_rows),
        ("Against perfect play", GRADES, _grade_rows),
        ("Puzzles", PUZZLES, _puzzle_rows),
        ("Against the first release", RELEASED, _released_rows),
    )
    shown = {name: results[name] for name in sorted(results.keys() - _NOTHING_TO_SHOW)}
    for title, method, rows_of in sections:
        rows = [row for name in shown for row in _named(name, rows_of(name, shown[name]))]
        parts += [f"## {title}", fill(method, 100), _table(rows)] if rows else []
    return "\n\n".join(parts) + "\n"


def _named(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    seconds = zoo.description(zoo.file_of(name))["progress"]["seconds"]
    head = {"Game": f"`{name}`", "Minutes": str(round(seconds / 60))}
    for row in rows:
        yield head | row
        head = dict.fromkeys(head, "")


def _minimax_rows(name: str, figures: Figures) -> Iterator[Row]:
    recipe, defaults = RECIPES.get(name, Recipe()), pz.make(name).options
    boards = {in_words(board): board for board in recipe.boards}
    for words, match in figures.get("minimax", {}).items():
        board = boards.get(words) or {side: defaults[side] for side in recipe.vary}
        is_new = fit_of(zoo.description(zoo.file_of(name)), pz.make(name, **board)).warning
        note = "default" if words == "default" else "not practised" if is_new else ""
        label = ", ".join(filter(None, [f"`{in_words(board)}`" if board else "", note]))
        yield {"Board": label} | _result(match)


def _released_rows(name: str, figures: Figures) -> Iterator[Row]:
    yield from [_result(figures["released"])] if "released" in figures else []


def _result(match: Figures) -> Row:
    is_by_opening = len(match["by_seat"]) == 2 and match["won"] + match["lost"] < GAMES / 4
    pairs = f"{match['won']} won, {match['lost']} lost" if is_by_opening else ""
    return {"Score": _percent(match["score"]), "Pairs": pairs}


def _grade_rows(name: str, figures: Figures) -> Iterator[Row]:
    for kind, grades in figures.get("grades", {}).items():
        yield {
            "On": kind,
            "Positions": f"{grades['positions']:,}",
            "With search": _percent(grades["trained"]["search"], 1),
            "Network alone": _percent(grades["trained"]["alone"], 1),
            "Untrained": f"{grades['untrained']['search'][0]:.1%}",
        }


def _puzzle_rows(name: str, figures: Figures) -> Iterator[Row]:
    for kind, rates in figures.get("puzzles", {}).items():
        yield {
            "Instances": f"{FEW_CLUES[0]} to {FEW_CLUES[-1]} clues" if kind == "sparse" else kind,
            f"Within {SECONDS_A_PUZZLE:g} s": _percent(rates["in_time"]),
            f"One attempt at {FEW_SIMULATIONS} simulations": _percent(rates["trained"]),
            "The same, untrained": _percent(rates["untrained"]),
        }


def _percent(estimate: Sequence[float], digits: int = 0) -> str:
    value, low, high = (f"{100 * number:.{digits}f}" for number in estimate)
    return f"{value}% ({low} to {high})"


def _table(rows: list[Row]) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    head, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])
