"""`tournament.json`: what must stay the same for a tournament to go on.

Beside it, `networks/` has a copy of each network, so a run may train on while it is rated.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pencilzero.arena.entrants import Entrant, require_few_enough
from pencilzero.arena.openings import Book
from pencilzero.arena.records import LOG_FORMAT
from pencilzero.base.errors import UserError
from pencilzero.base.formats import check_format
from pencilzero.base.storage import write_atomically
from pencilzero.envs.core.game import Game

MANIFEST = "tournament.json"
NETWORKS = "networks"


@dataclass(frozen=True)
class Admitted:
    """An agent of the tournament."""

    name: str
    entry: str
    network: str | None = None
    """Its file in `networks/`."""
    effort: str = ""
    training: dict[str, float] | None = None
    """The seconds, games and steps that its network had trained for."""
    alias_of: str | None = None
    """What a short name stood for. It is only compared, and never loaded."""


@dataclass
class Manifest:
    game: dict[str, Any]
    title: str
    openings: dict[str, Any]
    """The settings that choose the openings, by the names that users know."""
    agents: list[Admitted] = field(default_factory=list)

    @classmethod
    def new(cls, game: Game, book: Book) -> Self:
        openings = {
            "seed": book.seed,
            "opening_moves": book.length,
            "openings": [list(line) for line in book.lines],
            "difficulty": book.difficulty,
            "position": [list(position) for position in book.positions] or None,
        }
        return cls(game.identity(), repr(game), openings)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / MANIFEST
        if not path.is_file():
            return None
        try:
            stored = json.loads(path.read_bytes())
            check_format(stored.get("format_version"), LOG_FORMAT, path)
            agents = [Admitted(**agent) for agent in stored["agents"]]
            return cls(stored["game"], stored["title"], stored["openings"], agents)
        except (OSError, UnicodeError, json.JSONDecodeError, AttributeError, KeyError, TypeError):
            raise UserError(f"{path} is damaged; delete it to rate the log as it is") from None

    def write(self, folder: Path) -> None:
        stored = {"format_version": LOG_FORMAT, **asdict(self)}
        write_atomically(folder / MANIFEST, json.dumps(stored, indent=2) + "\n")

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
        entries = {entrant.entry for entrant in entrants}
        missing = [agent.entry for agent in self.agents if agent.entry not in entries]
        return f"its agents include {missing[0]}" if missing else None

    def admit(self, folder: Path, entrants: Sequence[Entrant]) -> None:
        """Add those who are new. They go last, since seeds depend on places in the list."""
        known = {agent.name for agent in self.agents}
        if newcomers := [entrant for entrant in entrants if entrant.name not in known]:
            require_few_enough(len(known) + len(newcomers))
            self.agents += [_admit(folder, newcomer) for newcomer in newcomers]

    def lineup(self, folder: Path, entrants: Sequence[Entrant]) -> list[Entrant]:
        """Who plays: everyone admitted, each network as it was then."""
        given = {entrant.name: entrant for entrant in entrants}
        return [
            Entrant(agent.name, agent.entry, f"{folder / NETWORKS / agent.network}{agent.effort}")
            if agent.network
            else given[agent.name]
            for agent in self.agents
        ]

    def changed(self, entrants: Iterable[Entrant]) -> list[str]:
        """The names whose network is no longer the one that plays here."""
        kept = {agent.name: agent.network for agent in self.agents}
        return [e.name for e in entrants if e.network and e.network.file.name != kept[e.name]]


def _other_agent(admitted: Admitted, entrant: Entrant) -> str | None:
    """Who had this name, if it was someone else. A network may have trained on."""
    if admitted.network:
        is_same = entrant.network is not None and entrant.network.effort == admitted.effort
        return None if is_same else f"a network at {admitted.effort}"
    if admitted.alias_of is None:
        return "not a network" if entrant.network else None
    return None if admitted.alias_of == entrant.alias_of else admitted.alias_of


def _admit(folder: Path, entrant: Entrant) -> Admitted:
    if (network := entrant.network) is None:
        return Admitted(entrant.name, entrant.entry, alias_of=entrant.alias_of)
    name = network.file.name
    write_atomically(folder / NETWORKS / name, network.file.read_bytes())
    return Admitted(entrant.name, entrant.entry, name, network.effort, network.training)
