"""`tournament.json`: what must stay the same for a tournament to go on.

Beside it, `networks/` has a copy of each network, so a run may train on while it is rated.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pencilzero import __version__, zoo
from pencilzero.agents.loading import KINDS, parse_agent
from pencilzero.arena.entrants import Entrant, Listing, require_few_enough
from pencilzero.arena.openings import BALANCED, Book
from pencilzero.base.errors import UserError
from pencilzero.base.storage import check_format, write_atomically
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Progress

MANIFEST = "tournament.json"
NETWORKS = "networks"
FORMAT_VERSION = 3
"""Version 3 says whether the pairings share their openings, and how the last command played."""
_REMEMBERED = "format", "games", "anchor", "sprt.elo0", "sprt.elo1", "sprt.alpha", "sprt.beta"
"""No other setting is read from a folder, and above all no `game_file`, which would be run."""


@dataclass
class Manifest:
    """The game, the openings and the agents of the tournament in a folder."""

    game: dict[str, Any]
    title: str
    openings: dict[str, Any]
    """The settings that choose the openings, by the names that users know."""
    agents: list[Listing] = field(default_factory=list)
    version: str | None = __version__
    """The version of pencilzero that last played here. Those before 0.2.0 did not store it."""
    shared_openings: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    """The last command's values of `_REMEMBERED`, which hold until another command gives others."""
    first: str | None = None
    """The entry that came first in that command, as the challenger does in a gauntlet."""

    @classmethod
    def new(cls, game: Game, book: Book) -> Self:
        openings = {
            "seed": book.seed,
            "opening_moves": BALANCED if book.balanced else book.length,
            "openings": [list(line) for line in book.lines],
            "difficulty": book.difficulty,
            "position": [list(position) for position in book.positions] or None,
        }
        return cls(game.identity(), repr(game), openings, shared_openings=book.shared)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / MANIFEST
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            check_format(stored.get("format_version"), FORMAT_VERSION, path)
            agents = [_listing(**agent) for agent in stored["agents"]]
            return cls(
                stored["game"],
                stored["title"],
                stored["openings"],
                agents,
                stored.get("version"),
                stored.get("shared_openings", False),
                {
                    key: value
                    for key, value in stored.get("settings", {}).items()
                    if key in _REMEMBERED
                },
                stored.get("first"),
            )
        except (OSError, UnicodeError, json.JSONDecodeError, AttributeError, KeyError, TypeError):
            raise UserError(f"{path} is damaged; delete it to rate the log as it is") from None

    def write(self, folder: Path) -> None:
        stored: dict[str, Any] = {"format_version": FORMAT_VERSION, **asdict(self)}
        for agent in stored["agents"]:
            agent["training"] = agent["training"] and agent["training"]._asdict()
        write_atomically(folder / MANIFEST, json.dumps(stored, indent=2) + "\n")

    def book(self, seed: int) -> Book:
        """Return the tournament's supply of openings, with this seed."""
        stored = self.openings
        lines, positions = (
            tuple(map(tuple, stored.get(k) or ())) for k in ("openings", "position")
        )
        balanced = stored.get("opening_moves") == BALANCED
        length = None if balanced else stored.get("opening_moves")
        return Book(seed, length, lines, stored.get("difficulty"), positions, balanced=balanced)

    def absent(self, folder: Path, entrants: Sequence[Entrant]) -> list[Entrant]:
        """Recall the tournament's agents that are not among `entrants`.

        Raises UserError if one of them runs code, since only a command may name that.
        """
        named = {entrant.name for entrant in entrants}
        return [_recalled(agent, folder) for agent in self.agents if agent.name not in named]

    def difference(self, game: Game, book: Book, entrants: Sequence[Entrant]) -> str | None:
        """Why games with these settings would not belong with those played so far."""
        if difference := game.difference(self.game, instance=True):
            return difference
        for key, value in Manifest.new(game, book).openings.items():
            if (earlier := self.openings.get(key)) != value:
                exact = f"it has {key}={json.dumps(earlier)}, not {json.dumps(value)}"
                return "it has other openings" if key in ("openings", "position") else exact
        admitted = {agent.name: agent for agent in self.agents}
        for entrant in entrants:
            if entrant.name in admitted and (was := _other_agent(admitted[entrant.name], entrant)):
                return f"its {entrant.name} is {was}"
        return None

    def admit(self, folder: Path, entrants: Sequence[Entrant]) -> list[Entrant]:
        """Add those who are new, and return all who play, with each network as it was admitted.

        Newcomers go last, since seeds depend on places in the list.
        """
        known, given = {agent.name for agent in self.agents}, {e.name: e for e in entrants}
        if newcomers := [entrant for entrant in entrants if entrant.name not in known]:
            require_few_enough(len(known) + len(newcomers))
        for new in newcomers:
            if new.network:
                data = Path(new.spec.source).read_bytes()
                write_atomically(folder / NETWORKS / new.network, data)
            self.agents.append(new.listing())
        return [_recalled(a, folder) if a.network else given[a.name] for a in self.agents]


def _recalled(agent: Listing, folder: Path) -> Entrant:
    """Make an entrant from what is stored, if it is a network's copy or a built-in agent."""
    if agent.network:
        copy = folder / NETWORKS / agent.network
        # Only the effort is parsed, so that no stored text can pass for a command.
        spec = parse_agent(f"{zoo.NAME}{agent.effort}")._replace(kind="file", source=str(copy))
        return Entrant(**vars(agent), spec=spec)
    description = agent.alias_of or re.sub(r" #\d+$", "", agent.name)
    with suppress(UserError):  # A Python object has no description.
        spec = parse_agent(description)
        if spec.kind != "file" and not KINDS[spec.kind].is_external:
            return Entrant(**vars(agent), spec=spec)
    raise UserError(
        f"the agents in {folder} include {agent.name}, and code is run only if you name it; "
        "add it to agents, with unchanged=true to keep its games"
    )


def _listing(training: dict[str, Any] | None = None, **stored: Any) -> Listing:
    return Listing(**stored, training=Progress(**training) if training else None)


def _other_agent(admitted: Listing, entrant: Entrant) -> str | None:
    """Who had this name, if it was someone else. A network may have trained on."""
    if admitted.network:
        return None if entrant.effort == admitted.effort else f"a network at {admitted.effort}"
    if admitted.alias_of is None:
        return "not a network" if entrant.network else None
    return None if admitted.alias_of == entrant.alias_of else admitted.alias_of
