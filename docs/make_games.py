"""Write the reference `games.md`, and a picture of each game, from what the games say.

python docs/make_games.py
"""

from collections.abc import Sequence
from importlib import import_module
from itertools import groupby
from pathlib import Path

import numpy as np

import pencilzero as pz
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation.catalogue import options_of, paragraphs_of, seats_of
from pencilzero.envs.registry import built_in, rules_of
from pencilzero.reports.svg import to_svg

DOCS = Path(__file__).parent
INTRODUCTION = """\
<!-- Written by `python docs/make_games.py` from the games' own files. Edit those. -->

# The games

Choose a game with `env=hex env.size=7` on the command line, or `pz.make("hex", size=7)` in Python.
`pencilzero games env=hex` prints its entry. [Your own game](your-own-game.md) shows how to add one.
"""
CONVENTIONS = """\
## Conventions

- Seats are numbered from 0, and seat 0 moves first.
- A move is one decision: one stone, one line, one kick. A turn may have several.
- A win returns 1, a loss -1 and a draw 0. With three seats, each loser gets -0.5. A puzzle returns
  1 when it is solved, and from -1 to 0 when it is not.
- A roll of [dice](dice.md) is a move too, which chance makes.
- A cell is a column letter from the left (`i` is used) and a row number from the bottom, as in
  `a1`. Letter case does not matter. On hexagonal boards the columns lean to the right.
- With `misere=true`, whoever makes the last move loses.
- A house rule settles a point on which the sources are silent.

## Sources

The games come from the Ludus Association's cards *Pencil and Paper Games* (Carvalho, Santos, Neto
and Silva, 2015), which these pages call *the deck*, and from the MegaMath pages on John Conway's
*On Numbers and Games*. The default sizes are those of the boards in the deck's Portuguese
edition. MegaMath only names Rayles, Welter and the coloured Hackenbushes, so their rules here are
the standard ones. The games with dice are not in either.

Technicolor Hackenbush is also named in Conway's circle. We have no rules for it, and invent none.
"""


def reference() -> str:
    families = {
        heading(family): list(map(rules_of, members))
        for family, members in groupby(built_in(), built_in().__getitem__)
    }
    contents = [
        (family, ", ".join(f"[{rules.title}](#{rules.name})" for rules in members))
        for family, members in families.items()
    ]
    parts = [INTRODUCTION, table(("Family", "Games"), contents), CONVENTIONS]
    for family, members in families.items():
        parts += [f"## {family}", *map(entry, members)]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def heading(family: str) -> str:
    return str(import_module(f"pencilzero.envs.{family}").__doc__).partition(":")[0].rstrip(".")


def entry(rules: type[Rules]) -> str:
    goal, *paragraphs = paragraphs_of(rules)
    options = [(f"`{o.name}`", f"`{o.default}`", o.limits, o.help) for o in options_of(rules)]
    inventor = rules.inventor.rstrip(".") or "not known to us"
    headings = "Option", "Default", "Limits", "Meaning"
    sections = {
        "Goal": goal,
        "Rules": "\n\n".join(paragraphs),
        "House rules": rules.house_rules or "None.",
        "Seats": f"{seats_of(rules)}.",
        "Notation": rules.notation,
        "Inventor": f"{inventor[0].upper()}{inventor[1:]}.",
        "Options": f"\n\n{table(headings, options)}" if options else "None.",
    }
    return "\n\n".join(
        [
            f'### <a id="{rules.name}"></a>{rules.title} (`{rules.name}`)',
            f'<img src="games/{rules.name}.svg" alt="A position in {rules.title}" width="260">',
            *(f"**{name}.** {text}".replace(" \n", "\n") for name, text in sections.items()),
        ]
    )


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', r'&#124;') for c in line)} |" for line in lines)


def picture(name: str) -> str:
    """The default game, a third of the way through a game of random moves."""
    rng, states = np.random.default_rng(0), [pz.make(name).initial()]
    while not states[-1].is_over:
        states.append(states[-1].play(rng.choice(states[-1].legal_moves())))
    states = [state for state in states if state.to_move != pz.CHANCE]
    return to_svg(states[len(states) // 3].picture()) + "\n"


def main() -> None:
    (DOCS / "games.md").write_text(reference(), "utf-8", newline="\n")
    for name in built_in():
        (DOCS / "games" / f"{name}.svg").write_text(picture(name), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
