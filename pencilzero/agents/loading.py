"""The kinds of agent, and how a description such as `minimax:4` becomes one."""

import copy
import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pencilzero import zoo
from pencilzero.agents.base import Agent, from_recipe
from pencilzero.agents.best import BestAgent
from pencilzero.agents.gtp import GtpAgent
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.agents.networks import is_module, module_agent, trained_agent, untrained_agent
from pencilzero.agents.openspiel import OpenSpielAgent
from pencilzero.agents.outside import OutsideAgent
from pencilzero.agents.perfect import PerfectAgent
from pencilzero.agents.piskvork import PiskvorkAgent
from pencilzero.agents.python import PythonAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.searching import RolloutAgent
from pencilzero.agents.uniform import RandomAgent
from pencilzero.base.errors import UserError, unknown, wrong_type
from pencilzero.envs.core.game import Game, generator_of, require_game
from pencilzero.envs.registry import remake
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint

if TYPE_CHECKING:
    from torch.nn import Module

DEFAULT_SIMULATIONS = 200
MOST_SIMULATIONS = 10_000_000
MOST_DEPTH = 1000
MOST_SECONDS = 3600


class Effort(NamedTuple):
    """How hard to think: an amount (of simulations, or of depth), or a time."""

    amount: int | None = None
    seconds: float | None = None


class Spec(NamedTuple):
    """A parsed description. `kind` is a key of `KINDS`; `source` is a path, command or class."""

    kind: str
    effort: Effort = Effort()
    source: str = ""
    set_up: tuple[str, ...] = ()
    """What an outside engine is told when it has started."""
    checkpoint: Checkpoint | None = None
    """The contents of the file, once they have been read."""
    resources: Resources = ONE_CORE

    @property
    def has_network(self) -> bool:
        return KINDS[self.kind].has_network

    def using(self, cores: int | None, megabytes: float | None = None) -> "Spec":
        """Let an agent on the clock use so many cores, or all for None, and so much memory."""
        return self._replace(resources=Resources.checked(cores, megabytes))

    def on_the_clock(self, seconds: float) -> "Spec":
        """Give the agent this time for a move. A count that it has stays as an upper limit."""
        if not KINDS[self.kind].default_effort or self.effort.amount == 0:
            return self
        return self._replace(effort=Effort(self.effort.amount, min(seconds, MOST_SECONDS)))


class Kind(NamedTuple):
    """All that the rest of the package needs to know about a kind of agent."""

    usage: str
    make: Callable[[Spec, Game, int], Agent]
    pattern: str = ":?"
    """What may follow its name, with groups called `effort`, `source` and `set_up`."""
    default_effort: str = ""
    amounts: range = range(0)
    """The depths or the numbers of simulations that it takes in place of a time."""
    has_network: bool = False
    is_random: bool = False
    """Whether its games against itself differ enough without varied openings."""
    is_external: bool = False
    """Whether it runs the user's own code, which may have changed without leaving a sign."""
    changes_with_version: bool = False
    """Whether its name may stand for another network or method after an upgrade."""


def _trained(spec: Spec, game: Game, seed: int) -> Agent:
    fit = adapt(spec.checkpoint or zoo.agents_for(game)[0], game)
    return trained_agent(fit, *spec.effort, spec.resources)


def _outside(name: str, engine: type[OutsideAgent]) -> Kind:
    """Describe the outside engines of one protocol."""
    return Kind(
        f"{name}:COMMAND, or {name}(SET-UP; SET-UP)@1s:COMMAND",
        lambda spec, game, _: engine(game, spec.source, spec.set_up, spec.effort.seconds),
        # Set-up and time come before the colon, as a command may hold anything, `@1s` included.
        r"(?:\((?P<set_up>.*?)\))?(?:@(?P<effort>[^:]*))?:(?P<source>.+)",
        is_random=True,
        is_external=True,
    )


_AT, _COLON = "(?:@(?P<effort>.*))?", "(?::(?P<effort>.+)?)?"
_NETWORK = _AT, str(DEFAULT_SIMULATIONS), range(MOST_SIMULATIONS + 1), True
NAMED = {
    "best": Kind(
        "best@50ms",
        lambda spec, game, seed: BestAgent(game, seed, spec.effort.seconds or 1, spec.resources),
        "(?:[@:](?P<effort>.+)?)?",
        "1s",
        changes_with_version=True,
    ),
    "random": Kind("random", lambda _, game, seed: RandomAgent(game, seed), is_random=True),
    "perfect": Kind("perfect", lambda _, game, seed: PerfectAgent(game, seed)),
    "minimax": Kind(
        "minimax:2 or minimax:50ms",
        lambda spec, game, seed: MinimaxAgent(game, seed, *spec.effort, spec.resources),
        _COLON,
        "50ms",
        range(1, MOST_DEPTH + 1),
    ),
    "rollout": Kind(
        "rollout:1000 or rollout:50ms",
        lambda spec, game, seed: RolloutAgent(game, seed, *spec.effort, spec.resources),
        _COLON,
        "1000",
        range(1, MOST_SIMULATIONS + 1),
        is_random=True,
    ),
    "openspiel": Kind(
        "openspiel:1000 or openspiel:50ms",
        lambda spec, game, seed: OpenSpielAgent(game, seed, *spec.effort),
        _COLON,
        "1000",
        range(1, MOST_SIMULATIONS + 1),
        is_random=True,
    ),
    "untrained": Kind(
        "untrained@200",
        lambda spec, game, seed: untrained_agent(game, seed, *spec.effort, spec.resources),
        *_NETWORK,
        changes_with_version=True,
    ),
    zoo.NAME: Kind("zoo@200 or zoo@50ms", _trained, *_NETWORK, changes_with_version=True),
    "gtp": _outside("gtp", GtpAgent),
    "piskvork": _outside("piskvork", PiskvorkAgent),
    "py": Kind(
        "py:module.Class",
        lambda spec, game, seed: PythonAgent(game, seed, spec.source),
        r":(?P<source>\w+(\.\w+)+)",
        is_external=True,
    ),
}
KINDS = NAMED | {"file": Kind("runs/hex7@200", _trained, *_NETWORK)}


def parse_agent(text: str) -> Spec:
    """Parse an agent's description without loading the agent. Raises UserError if it is wrong."""
    text = text.strip()
    name = re.split("[(@:]", text)[0].lower()
    found = name in NAMED and re.fullmatch(NAMED[name].pattern, text[len(name) :], re.S)
    # A run's folder may well be called `best`, or have an @ in its name.
    if found and not (names_a_file(text) if name == "best" else "@" in text and _exists(text)):
        parts = found.groupdict("")
        set_up = filter(None, map(str.strip, re.split(r"[;\n]", parts.get("set_up", ""))))
        effort = _effort(name, text, found.groupdict().get("effort"))
        return Spec(name, effort, parts.get("source", ""), tuple(set_up))
    path, at, typed = (text, "", "") if _exists(text) else text.rpartition("@")
    if _exists(path := path if at else text):
        return Spec("file", _effort("file", text, typed if at else None), path)
    if name in NAMED:
        raise UserError(f"write {NAMED[name].usage}, not {text!r}")
    if re.search(r"[/\\.]", path):
        raise UserError(f"there is no run, checkpoint or ONNX file at {path}")
    raise unknown("agent", path.partition(":")[0], NAMED)


def names_a_file(text: str) -> bool:
    """Tell whether this is a path that exists, with or without an effort after it."""
    return _exists(text) or _exists(text.rpartition("@")[0])


def stored_game(text: str) -> dict[str, Any] | None:
    """Return the identity of the game in an agent's checkpoint, or None if it has no file."""
    spec = parse_agent(text)
    return read_checkpoint(Path(spec.source)).game if spec.kind == "file" else None


def checked_simulations(count: object, least: int) -> int:
    if not isinstance(count, int | np.integer) or not least <= count <= MOST_SIMULATIONS:
        raise wrong_type("simulations", f"from {least} to {MOST_SIMULATIONS:,}", count)
    return int(count)


def agent(
    description: "str | os.PathLike[str] | Module",
    game: Game | None = None,
    seed: int = 0,
    *,
    simulations: int | None = None,
    cores: int | None = 1,
    megabytes: float | None = None,
) -> Agent:
    """Load the agent that a description names, and return it as an `Agent`.

    `description` is text such as "minimax:4", "zoo@50ms" or "runs/hex7@600", or the path of a run,
    a checkpoint or an ONNX file. It may also be a torch module, which is copied as it is now and
    searches `simulations` times a move (200 by default). `game` may be left out when the agent's
    files name it. `seed` fixes the agent's random choices.

    An agent on the clock searches one tree on `cores` threads, or on all cores for None, and keeps
    that tree and its tables within `megabytes`. An agent with a count ignores both.

    Raises ValueError if the description is wrong, if a file is missing or damaged, or if the agent
    does not fit the game.
    """
    generator_of(seed)
    resources = Resources.checked(cores, megabytes)
    if is_module(description):
        count = checked_simulations(DEFAULT_SIMULATIONS if simulations is None else simulations, 0)
        # An agent remembers its network's answers, which further learning would make stale.
        module = copy.deepcopy(description)
        return from_recipe(functools.partial(module_agent, module, require_game(game), count))
    if not isinstance(description, str | os.PathLike):
        wanted = "text such as 'minimax:4', a path or a torch module"
        raise wrong_type("an agent's description", wanted, description)
    if simulations is not None:
        raise UserError("simulations is for a module; a description has its own, as in zoo@600")
    text = os.fspath(description)
    if game is None:
        if (identity := stored_game(text)) is None:
            raise UserError(f"name a game for the agent {text}")
        game = remake(identity)
    return load_agent(parse_agent(text)._replace(resources=resources), require_game(game), seed)


def load_agent(spec: Spec, game: Game, seed: int) -> Agent:
    """Build the agent of a parsed description. It may be copied and pickled."""
    if spec.kind == "file":
        # Copies are made from the contents, since a run that trains on may delete the file.
        spec = spec._replace(checkpoint=read_checkpoint(Path(spec.source)))
    return from_recipe(functools.partial(_make, spec, game, seed))


def _make(spec: Spec, game: Game, seed: int) -> Agent:
    return KINDS[spec.kind].make(spec, game, seed)


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (these never raise)


def _effort(name: str, description: str, typed: str | None) -> Effort:
    kind = KINDS[name]
    if typed is None and not kind.default_effort:
        return Effort()
    text = kind.default_effort if typed is None else typed
    if time := re.fullmatch(r"(\d+(?:\.\d+)?)(ms|s)", text.lower()):
        seconds = float(time[1]) / (1000 if time[2] == "ms" else 1)
        if 0.001 <= seconds <= MOST_SECONDS:
            return Effort(seconds=seconds)
    if text.isdecimal() and int(text) in kind.amounts:
        return Effort(amount=int(text))
    times = f"a time from 1ms to {MOST_SECONDS}s, not {text!r}"
    if not kind.amounts:
        raise UserError(f"{name} takes {times}; write {kind.usage}")
    numbers = f"a number from {kind.amounts[0]} to {kind.amounts[-1]:,}"
    raise UserError(f"agent {description}: expected {numbers}, or {times}")
