"""`pencilzero games`: every game with its options, or one game in full. It compiles nothing."""

import shutil
import textwrap
from dataclasses import dataclass
from itertools import groupby

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.notation.catalogue import options_of, paragraphs_of, seats_of
from pencilzero.settings.game import GameSettings


@dataclass(kw_only=True)
class Settings(GameSettings):
    """env=hex shows that game in full. Without it, every game is listed."""


def run(settings: Settings) -> None:
    own = registry.load_game_file(settings.game_file) if settings.game_file else []
    options = dict(settings.env)
    if name := options.pop("name", None):
        print(_in_full(type(registry.configure(str(name), options))))
    elif options:
        raise UserError("name the game that these options are for, as in env=hex")
    else:
        print(_listing(registry.built_in() | dict.fromkeys(own, "your own")))


def _listing(families: dict[str, str]) -> str:
    lines, indent = [], max(map(len, families)) + 4
    for family, names in groupby(families, families.get):
        lines.append(f"{family}:")
        for rules in map(registry.rules_of, names):
            goal = "".join(paragraphs_of(rules)[:1]) or rules.title
            lines.append(_wrap(goal, f"  {rules.name}", indent))
            if options := options_of(rules):
                lines.append(_wrap("  ".join(f"{o.name}={o.default}" for o in options), "", indent))
        lines.append("")
    hint = "Choose one as in `env=hex env.size=7`. `pencilzero games env=hex` has rules and limits."
    puzzles = sum(registry.rules_of(name).seats == 1 for name in families)
    counts = f"These are {len(families) - puzzles} games and {puzzles} puzzles."
    return "\n".join([*lines, _wrap(f"{counts} {hint}")])


def _in_full(rules: type[Rules]) -> str:
    facts = {
        "Seats": seats_of(rules),
        "Notation": rules.notation,
        "House rules": rules.house_rules,
        "Inventor": rules.inventor,
    }
    options = [
        f"  env.{option.name}={option.default}\n"
        + _wrap(f"{option.help} ({option.limits})" if option.limits else option.help, indent=6)
        for option in options_of(rules)
    ]
    parts = [
        f"{rules.title} (env={rules.name})",
        *map(_wrap, paragraphs_of(rules)),
        "\n".join(_wrap(text, f"{label}:", 13) for label, text in facts.items() if text),
        "\n".join(["Options:", *options]) if options else "It has no options.",
    ]
    return "\n\n".join(parts)


def _wrap(text: str, label: str = "", indent: int = 0) -> str:
    width = min(max(shutil.get_terminal_size().columns, indent + 30), 100)
    return textwrap.fill(
        text,
        width,
        initial_indent=label.ljust(indent),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
