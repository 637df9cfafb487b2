"""Write docs/strength.md from the measured figures, and from nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import fill

from common.reporting import Row, markdown
from table.measures import (
    FEW_SIMULATIONS,
    GAMES,
    GRADED_SIMULATIONS,
    MILLISECONDS,
    PIG_GAMES,
    SECONDS_A_PUZZLE,
    Figures,
)

Zoo = dict[str, Figures]
"""Each agent's figures, by its name."""

_FEWEST_POSITIONS = 100
"""With fewer, a row would say next to nothing, and is left out."""
_MANY_ERRORS = 0.01

_INTRODUCTION = """\
# Strength

*The zoo* is the set of trained agents that come with the package. To play against one:

```sh
pencilzero play env=hex agent=zoo
```

This page says how strong each agent is, on which boards, and where it is weak. Every game has an
agent of its own name. A few have a second, such as `nim-fixed`, which learned only the default map
or start; `zoo` takes [the one that fits best](boards.md#the-zoos-agents). Where a game can be
worked out, [`best`](boards.md#best) plays it perfectly, and is the better choice."""
_METHOD = """\
Each agent taught itself for the minutes that are shown, on one or two CPU cores of a busy machine.
The processors were not all alike, so do not compare the minutes closely. Brackets hold 95%
intervals, which cover the luck of the test and not that of the training run."""
_ELECTION = """\
The figures of `election` are optimistic, because the length of its random openings in training was
chosen with the graded positions in view."""
_MINIMAX = f"""\
`minimax` is a classical search with a rule of thumb for each game. Both sides have
{MILLISECONDS} ms a move, in {GAMES} games. Each random opening is played from both seats, as a
*pair*. Where the opening decides most games, the score stays near 50% whoever is stronger, so the
pairs that were won and lost are shown too. In Triskelion the agent plays alone against two, so a
third is even."""
_GRADES = f"""\
These are the shares of moves that turn a win into a draw or a loss, or a draw into a loss, as
[`grade`](solvers.md#grading) finds them. Only positions where such a move exists are counted. The
search is of {GRADED_SIMULATIONS} simulations, and the last column shows it with a network that has
not trained."""
_PIG = f"""\
These are the points of winning chance, out of 100, that the agent's choices give away in a game
against [the exact optimum](dice.md#strength). They are means of {PIG_GAMES} games, and the search
is of {GRADED_SIMULATIONS} simulations."""
_PUZZLES = f"""\
These are the shares that an agent solves of instances that it has not seen. They are the hardest
that we generate, or Sudokus from Gordon Royle's collection of those with 17 clues, with up to five
clues added. Against the clock, the agent begins with {FEW_SIMULATIONS} simulations a move, and
after each failure it starts again with four times as many."""
_REMAKING = """\
## Measuring again, and replacing an agent

```sh
python benchmarks/every_game.py measure runs/zoo hex      # renew the figures of one agent
python benchmarks/every_game.py challenge runs/zoo hex    # train anew, and keep the better agent
python benchmarks/every_game.py page                      # only write this page
```

All three write this page from `benchmarks/table/figures.json`. Without a name they take every
agent, which needs hours. A challenger trains by the command that is stored in the agent's file, or
by `--command`. It replaces the agent if it wins their match beyond the interval. Where a game is
graded against perfect play, or is a puzzle, it must make fewer errors on the tests of this page,
so the figures of the one that is kept lean a little to the good side."""


def page(zoo: Zoo) -> str:
    zoo = dict(sorted(zoo.items()))
    weaknesses = (fill(f"- {text}", 100, subsequent_indent="  ") for text in _weaknesses(zoo))
    parts = [_INTRODUCTION, fill(f"{_METHOD} {_provenance(zoo)}", 100, break_on_hyphens=False)]
    parts += ["## Where they are weak", "\n".join(weaknesses)]
    for title, method, rows_of in (
        ("Against minimax", _MINIMAX, _minimax_rows),
        ("Against perfect play", _GRADES, _grade_rows),
        ("Against the optimum of Pig", _PIG, _pig_rows),
        ("Puzzles", _PUZZLES, _puzzle_rows),
    ):
        if rows := list(_rows(zoo, rows_of)):
            parts += [f"## {title}", fill(method, 100), markdown(rows)]
    return "\n\n".join([*parts, _REMAKING]) + "\n"


def _provenance(zoo: Zoo) -> str:
    """Say which versions measured the agents, and which were picked from several runs."""
    by_version, by_runs = defaultdict(list), defaultdict(list)
    for name, figures in zoo.items():
        by_version[figures["measured_by"]].append(f"`{name}`")
        by_runs[figures["runs"]].append(f"`{name}`")
    usual, *others = sorted(by_version, key=lambda version: -len(by_version[version]))
    sentences = [f"Version {usual} of pencilzero measured the figures."]
    sentences += [f"Those of {_listed(by_version[v])} are from version {v}." for v in others]
    sentences += [
        f"For {_listed(names)}, the zoo keeps the best of {runs} runs."
        for runs, names in sorted(by_runs.items())
        if runs > 1
    ]
    return " ".join(sentences)


def _weaknesses(zoo: Zoo) -> Iterator[str]:
    level = [
        f"`{name}` with `{match['board']}`" if match["board"] else f"`{name}`"
        for name, figures in zoo.items()
        for match in figures.get("minimax", [])
        if match["score"][1] <= 1 / match["seats"]
    ]
    if level:
        yield f"These are not clearly ahead of minimax: {_listed(level)}."
    for name, figures in zoo.items():
        errors = [
            f"{grades['trained']['search'][0]:.1%} on {kind}"
            for kind, grades in figures.get("grades", {}).items()
            if grades["trained"]["search"][0] > _MANY_ERRORS
        ]
        if errors:
            yield f"Even with search, the error rate of `{name}` is {_listed(errors)}."
    if "election" in zoo:
        yield _ELECTION
    kinds = _minimax_rows, _grade_rows, _pig_rows, _puzzle_rows
    if unshown := [f"`{n}`" for n, f in zoo.items() if not any(any(rows(f)) for rows in kinds)]:
        yield f"There are too few positions or instances to measure {_listed(unshown)}."


def _rows(zoo: Zoo, rows_of: Callable[[Figures], Iterable[Row]]) -> Iterator[Row]:
    for name, figures in zoo.items():
        head = {"Agent": f"`{name}`", "Minutes": str(figures["minutes"])}
        for row in rows_of(figures):
            yield head | row
            head = dict.fromkeys(head, "")


def _minimax_rows(figures: Figures) -> Iterator[Row]:
    for match in figures.get("minimax", []):
        labels = [
            f"`{match['board']}`" if match["board"] else "",
            "default" if match["is_default"] else "",
            "" if match["is_practised"] else "not practised",
        ]
        is_by_opening = match["seats"] == 2 and match["won"] + match["lost"] < GAMES / 4
        yield {
            "Board": ", ".join(filter(None, labels)),
            "Score": _percent(match["score"]),
            "Pairs": f"{match['won']} won, {match['lost']} lost" if is_by_opening else "",
        }


def _grade_rows(figures: Figures) -> Iterator[Row]:
    for kind, grades in figures.get("grades", {}).items():
        if grades["positions"] >= _FEWEST_POSITIONS:
            yield {
                "On": kind,
                "Positions": f"{grades['positions']:,}",
                "With search": _percent(grades["trained"]["search"], 1),
                "Network alone": _percent(grades["trained"]["alone"], 1),
                "Untrained": f"{grades['untrained']['search'][0]:.1%}",
            }


def _pig_rows(figures: Figures) -> Iterator[Row]:
    if lost := figures.get("points_lost"):
        search, alone = ("{:.2f} ({:.2f} to {:.2f})".format(*lost[k]) for k in ("search", "alone"))
        yield {"With search": search, "Network alone": alone}


def _puzzle_rows(figures: Figures) -> Iterator[Row]:
    for kind, rates in figures.get("puzzles", {}).items():
        if rates["instances"] >= _FEWEST_POSITIONS:
            yield {
                "Instances": kind,
                "How many": str(rates["instances"]),
                f"Within {SECONDS_A_PUZZLE:g} s": _percent(rates["in_time"]),
                f"One attempt at {FEW_SIMULATIONS} simulations": _percent(rates["trained"]),
                "The same, untrained": _percent(rates["untrained"]),
            }


def _percent(estimate: Sequence[float], digits: int = 0) -> str:
    value, low, high = (f"{100 * number:.{digits}f}" for number in estimate)
    return f"{value}% ({low} to {high})"


def _listed(items: Sequence[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
