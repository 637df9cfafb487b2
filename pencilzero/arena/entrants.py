"""From the agents that a user names to those that play."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from pencilzero.agents.base import Agent
from pencilzero.agents.loading import KINDS, Spec, load_agent, names_a_file, parse_agent
from pencilzero.arena.matches import Chooser
from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import Misfit
from pencilzero.models.checkpoint import (
    CHECKPOINTS,
    Progress,
    checkpoint_file,
    checkpoints_of,
    read_checkpoint,
)

Entry = str | os.PathLike[str] | Chooser
"""An agent as a user gives it: a description such as `minimax:4`, or an object."""

MOST_AGENTS = 64
_NETWORK_BATCH = 64
_OTHER_BATCH = 8
_NAMED_ENTRY = re.compile(r"""(?P<name>\w[\w .+-]*?)\s*=\s*(["']?)(?P<description>.+)\2""", re.S)


@dataclass(frozen=True)
class Listing:
    """What a tournament stores about an agent, to know it again."""

    name: str
    entry: str
    """The name of its entry, which a sweep's runs or a run's checkpoints share."""
    network: str | None = None
    """The name of the copy of its checkpoint, which is a hash of the contents."""
    effort: str = ""
    training: Progress | None = None
    alias_of: str | None = None
    """What a short name stood for. If it names code, it is only compared, and never loaded."""


@dataclass(frozen=True, kw_only=True)
class Entrant(Listing):
    """An agent that is ready to be loaded."""

    spec: Spec
    chooser: Chooser | None = None
    """The user's own object, which plays in place of `spec`, and counts as a `py:` agent."""

    @property
    def batch(self) -> int:
        """How many games it likes to play side by side. Only a network gains from many."""
        if isinstance(self.chooser, Agent):
            return _NETWORK_BATCH
        if self.spec.effort.seconds or KINDS[self.spec.kind].is_external:
            return 1
        return _NETWORK_BATCH if self.spec.has_network else _OTHER_BATCH

    def listing(self) -> Listing:
        return Listing(*(getattr(self, field.name) for field in fields(Listing)))

    def with_copy(self, original: Path, folder: Path) -> Self:
        """Let it play from a copy of its checkpoint, which training or an upgrade may replace."""
        training, (amount, seconds) = read_checkpoint(original).progress, self.spec.effort
        try:
            data = original.read_bytes()
        except OSError as error:
            raise UserError(f"cannot read {original}: {error.strerror}") from None
        copy = folder / (hashlib.sha256(data).hexdigest()[:16] + original.suffix)
        write_atomically(copy, data)
        effort = f"@{seconds:f}s" if seconds else f"@{amount}"
        spec = Spec("file", self.spec.effort, str(copy))
        return type(self)(self.name, self.entry, copy.name, effort, training, spec=spec)

    def load(self, game: Game, seed: int) -> Chooser:
        return load_agent(self.spec, game, seed) if self.chooser is None else self.chooser

    def release(self, loaded: Chooser) -> None:
        """Close what `load` made. An object of the user's stays theirs."""
        if isinstance(loaded, Agent) and self.chooser is None:
            loaded.close()


def enter(
    entries: Sequence[Entry] | Mapping[str, Entry], copies: Path, checkpoints: bool = False
) -> list[Entrant]:
    """Make entrants with names that differ, and copy their checkpoints into the folder `copies`.

    A sweep's folder enters each of its runs. With `checkpoints`, a run enters all of its own.
    """
    require_few_enough(len(entries))
    entrants: list[Entrant] = []
    for name, entry in (
        entries.items() if isinstance(entries, Mapping) else map(_with_name, entries)
    ):
        entrant = _entrant(str(name), entry, _unused(str(name), (e.entry for e in entrants)))
        for each in _copies_of(entrant, copies, checkpoints):
            entrants.append(replace(each, name=_unused(each.name, (e.name for e in entrants))))
        require_few_enough(len(entrants))
    if checkpoints and all(entrant.name == entrant.entry for entrant in entrants):
        raise UserError("checkpoints=true needs a run folder among the agents")
    return entrants


def require_playable(game: Game, entrants: Iterable[Entrant]) -> None:
    """Refuse now a game that has no move, or an agent that cannot play it."""
    if game.initial().is_over:
        raise UserError(f"{game} is over before the first move")
    for entrant in entrants:
        reason = None
        if isinstance(entrant.chooser, Agent):
            reason = game.difference(entrant.chooser.game.identity(), instance=True)
        try:
            entrant.release(entrant.load(game, 0))
        except Misfit as misfit:
            reason = misfit.reason
        if reason:
            raise UserError(f"{entrant.name} does not fit {game}: {reason}")


def require_few_enough(agents: int) -> None:
    """Refuse a tournament that would have more agents than the limit."""
    if agents > MOST_AGENTS:
        raise UserError(f"agents: {agents:,} are more than a tournament's limit of {MOST_AGENTS}")


def first_stored_game(entrants: Iterable[Entrant]) -> dict[str, Any] | None:
    for entrant in entrants:
        if isinstance(entrant.chooser, Agent):
            return entrant.chooser.game.identity()
        if entrant.network:
            return read_checkpoint(Path(entrant.spec.source)).game
    return None


def _with_name(entry: Entry) -> tuple[str, Entry]:
    """`NAME=AGENT` gives an agent a name, unless it is a path, as a sweep's folder `seed=1` is."""
    if not isinstance(entry, str | os.PathLike):
        return str(getattr(entry, "name", type(entry).__name__)), entry
    text = os.fspath(entry).strip()
    named = isinstance(entry, str) and _NAMED_ENTRY.fullmatch(text)
    if named and not names_a_file(text):
        return named["name"], named["description"]
    return text, entry


def _unused(name: str, names: Iterable[str]) -> str:
    """An agent may be entered twice, to play itself."""
    taken = set(names)
    candidates = [name, *(f"{name} #{number}" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)


def _entrant(typed_name: str, entry: Entry, name: str) -> Entrant:
    if isinstance(entry, str | os.PathLike):
        text = os.fspath(entry).strip()
        alias_of = None if text == typed_name else text
        return Entrant(name, name, alias_of=alias_of, spec=parse_agent(text))
    if isinstance(entry, type) or not callable(getattr(entry, "choose", None)):
        raise UserError(f"an agent is a description or an object with choose(state): {entry!r}")
    return Entrant(name, name, alias_of="a Python object", spec=Spec("py"), chooser=entry)


def _copies_of(entrant: Entrant, folder: Path, checkpoints: bool) -> Iterator[Entrant]:
    if entrant.spec.kind != "file":
        yield entrant
        return
    path = Path(entrant.spec.source).expanduser()
    runs = [] if checkpoints_of(path) else _runs_in(path)
    require_few_enough(len(runs))
    for run in runs or [path]:
        name = f"{entrant.name} {run.relative_to(path).as_posix()}" if runs else entrant.name
        yield from _copies_of_run(replace(entrant, name=name), run, folder, checkpoints)


def _runs_in(sweep: Path) -> list[Path]:
    """Find the runs below a folder that have a checkpoint, at any depth."""
    return sorted(each.parent for each in sweep.rglob(CHECKPOINTS) if checkpoints_of(each.parent))


def _copies_of_run(
    entrant: Entrant, path: Path, folder: Path, checkpoints: bool
) -> Iterator[Entrant]:
    if not (files := checkpoints_of(path) if checkpoints else []):
        yield entrant.with_copy(checkpoint_file(path), folder)
    require_few_enough(len(files))
    for file in files:
        try:
            copy = entrant.with_copy(file, folder)
            yield replace(copy, name=f"{copy.name} step {copy.training and copy.training.steps}")
        except UserError:
            if file.exists():  # If not, the run has just thinned it out.
                raise
