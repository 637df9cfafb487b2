"""From the agents that a user names to those that play."""

import hashlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pencilzero import zoo
from pencilzero.agents.base import Agent
from pencilzero.agents.loading import Spec, agent, names_a_file, parse_agent, stored_game
from pencilzero.arena.matches import Chooser
from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import Misfit, adapt
from pencilzero.models.checkpoint import checkpoint_file, checkpoints_of, read_checkpoint

Entry = str | os.PathLike[str] | Chooser
"""An agent as a user gives it: a description such as `minimax:4`, or an object."""

MOST_AGENTS = 64
_NETWORK_BATCH = 64
_OTHER_BATCH = 8
_NAMED_ENTRY = re.compile(r"""(?P<name>\w[\w .+-]*?)\s*=\s*(["']?)(?P<description>.+)\2""", re.S)


@dataclass(frozen=True)
class Network:
    """A copy of a network's file, as a run in training may delete the original at any moment."""

    file: Path
    """Named after its contents. It lasts as long as this object."""
    effort: str
    training: dict[str, Any] | None
    """The seconds, games and steps that it had trained for."""

    @classmethod
    def copy_of(cls, original: Path, effort: str) -> Self:
        training = read_checkpoint(original).progress._asdict()
        try:
            data = original.read_bytes()
        except OSError as error:
            raise UserError(f"cannot read {original}: {error.strerror}") from None
        name = hashlib.sha256(data).hexdigest()[:16] + original.suffix
        network = cls(Path(tempfile.mkdtemp(prefix="pencilzero-"), name), effort, training)
        weakref.finalize(network, shutil.rmtree, network.file.parent, ignore_errors=True)
        write_atomically(network.file, data)
        return network


@dataclass(frozen=True)
class Entrant:
    name: str
    entry: str
    """The name of the entry that it came from, which a run's checkpoints share."""
    source: str | Chooser
    """A description to load, or the user's own object."""
    network: Network | None = None

    @property
    def is_object(self) -> bool:
        return not isinstance(self.source, str)

    @property
    def is_external(self) -> bool:
        """Whether it runs the user's own code, which may have changed without leaving a sign."""
        return not isinstance(self.source, str) or parse_agent(self.source).kind in ("gtp", "py")

    @property
    def alias_of(self) -> str | None:
        """What a short name stands for, unless the agent has a network's file."""
        if not isinstance(self.source, str):
            return "a Python object"
        is_own_name = re.sub(r" #\d+$", "", self.name) == self.source
        return None if self.network or is_own_name else self.source

    @property
    def batch(self) -> int:
        """How many games it likes to play side by side. Only a network gains from many."""
        if not isinstance(self.source, str):
            return _NETWORK_BATCH if isinstance(self.source, Agent) else 1
        spec = parse_agent(self.source)
        if spec.effort.seconds or spec.kind in ("gtp", "py"):
            return 1
        return _NETWORK_BATCH if spec.has_network else _OTHER_BATCH

    @property
    def is_zoo(self) -> bool:
        return isinstance(self.source, str) and parse_agent(self.source).kind == zoo.NAME

    def with_zoos_copy(self, game: Game) -> Self:
        """An upgrade may replace the zoo's agent, so a tournament keeps it like any network."""
        effort = _effort_of(parse_agent(str(self.source)))
        network = Network.copy_of(zoo.agents_for(game)[0].file, effort)
        return replace(self, source=f"{network.file}{effort}", network=network)

    def load(self, game: Game, seed: int) -> Chooser:
        return agent(self.source, game, seed) if isinstance(self.source, str) else self.source

    def release(self, player: Chooser) -> None:
        """Close what `load` made. An object of the user's stays theirs."""
        if isinstance(player, Agent) and not self.is_object:
            player.close()

    def stored_game(self) -> dict[str, Any] | None:
        if isinstance(self.source, str):
            return stored_game(self.source)
        return self.source.game.identity() if isinstance(self.source, Agent) else None

    def check(self, game: Game) -> None:
        """Refuse now an agent that cannot play this game."""
        difference = None
        if isinstance(self.source, Agent):
            difference = game.difference(self.source.game.identity(), instance=True)
        elif self.network:
            try:
                adapt(read_checkpoint(self.network.file), game)
            except Misfit as misfit:
                difference = misfit.reason
        if difference:
            raise UserError(f"{self.name} does not fit {game}: {difference}")
        self.release(self.load(game, 0))


def enter(entries: Sequence[Entry] | Mapping[str, Entry], checkpoints: bool) -> list[Entrant]:
    """The entrants, with names that differ. With `checkpoints`, a run enters all of its own."""
    require_few_enough(len(entries))
    if isinstance(entries, Mapping):
        named = [(str(name), entry) for name, entry in entries.items()]
    else:
        named = [_with_name(entry) for entry in entries]
    entrants: list[Entrant] = []
    for name, entry in named:
        name = _unused(name, (entrant.entry for entrant in entrants))
        for entrant in _entrants_of(name, entry, checkpoints):
            entrants.append(
                replace(entrant, name=_unused(entrant.name, (e.name for e in entrants)))
            )
        require_few_enough(len(entrants))
    if checkpoints and all(entrant.name == entrant.entry for entrant in entrants):
        raise UserError("checkpoints=true needs a run folder among the agents")
    return entrants


def require_few_enough(agents: int) -> None:
    """Refuse a tournament that would have more agents than the limit."""
    if agents > MOST_AGENTS:
        raise UserError(f"agents: {agents:,} are more than a tournament's limit of {MOST_AGENTS}")


def first_stored_game(entrants: Iterable[Entrant]) -> dict[str, Any] | None:
    return next(filter(None, (entrant.stored_game() for entrant in entrants)), None)


def _with_name(entry: Entry) -> tuple[str, Entry]:
    """`NAME=AGENT` gives an agent a name, unless it is a path, as a sweep's folder `seed=1` is."""
    if not isinstance(entry, str | os.PathLike):
        return str(getattr(entry, "name", type(entry).__name__)), entry
    text = os.fspath(entry).strip()
    if (
        isinstance(entry, str)
        and (named := _NAMED_ENTRY.fullmatch(text))
        and not names_a_file(text)
    ):
        return named["name"], named["description"]
    return text, entry


def _unused(name: str, names: Iterable[str]) -> str:
    """An agent may be entered twice, to play itself."""
    taken = set(names)
    candidates = [name, *(f"{name} #{number}" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)


def _effort_of(spec: Spec) -> str:
    return f"@{spec.effort.seconds:f}s" if spec.effort.seconds else f"@{spec.effort.amount}"


def _entrants_of(name: str, entry: Entry, checkpoints: bool) -> list[Entrant]:
    if not isinstance(entry, str | os.PathLike):
        if isinstance(entry, type) or not callable(getattr(entry, "choose", None)):
            raise UserError(f"an agent is a description or an object with choose(state): {entry!r}")
        return [Entrant(name, name, entry)]
    spec = parse_agent(text := os.fspath(entry).strip())
    if spec.kind != "file":
        return [Entrant(name, name, text)]
    path = Path(spec.source).expanduser()
    enters_all = checkpoints and path.is_dir()
    effort = _effort_of(spec)
    files = (checkpoints_of(path) if enters_all else []) or [checkpoint_file(path)]
    require_few_enough(len(files))
    entrants = []
    for file in files:
        try:
            network = Network.copy_of(file, effort)
        except UserError:
            if enters_all and not file.exists():  # the run has just thinned it out
                continue
            raise
        step = f" step {network.training['steps']}" if enters_all and network.training else ""
        entrants.append(Entrant(name + step, name, f"{network.file}{effort}", network))
    return entrants
