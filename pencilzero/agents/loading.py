"""From what a user types, such as `minimax:4` or `runs/hex7@600`, to an agent.

Each kind of agent is imported only when it is asked for, so that baselines start quickly.
"""

import copy
import functools
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

from pencilzero.agents.base import Agent, require_seed, with_recipe
from pencilzero.base.errors import UserError, unknown, wrong_type
from pencilzero.envs.core.game import Game, require_game
from pencilzero.envs.registry import remake

if TYPE_CHECKING:
    from torch.nn import Module

    from pencilzero.models.checkpoint import Checkpoint

NAMED = "best", "random", "minimax", "rollout", "perfect", "untrained", "zoo", "gtp", "py"
_NAMED_NETWORKS = "untrained", "zoo"
DEFAULT_SIMULATIONS = 200
MOST_SIMULATIONS = 10_000_000
MOST_DEPTH = 1000
MOST_SECONDS = 3600
# Set-up and time come before the colon, as a command may itself hold anything, `@1s` included.
_ENGINE = re.compile(
    r"gtp(?:\((?P<set_up>.*?)\))?(?:@(?P<time>[^:]*))?:(?P<command>.+)", re.I | re.S
)


class Effort(NamedTuple):
    """How hard to think: an amount (of simulations, or of depth), or a time."""

    amount: int | None = None
    seconds: float | None = None


class Spec(NamedTuple):
    """A parsed agent. `kind` is one of NAMED, or "file"; `source` is a path, command or class."""

    kind: str
    effort: Effort = Effort()
    source: str = ""
    set_up: tuple[str, ...] = ()
    """What an outside engine is told when it has started."""
    checkpoint: "Checkpoint | None" = None
    """The contents of the file, once they have been read."""

    @property
    def has_network(self) -> bool:
        return self.kind == "file" or self.kind in _NAMED_NETWORKS

    def on_the_clock(self, seconds: float) -> "Spec":
        """With this time in place of its own. A count stays, as the most that it may search."""
        searches = self.has_network or self.kind in ("minimax", "rollout", "best")
        if not searches or self.effort.amount == 0:
            return self
        return self._replace(effort=Effort(self.effort.amount, min(seconds, MOST_SECONDS)))


def parse_agent(text: str) -> Spec:
    """Check an agent's description, without loading it."""
    text = text.strip()
    if engine := _ENGINE.fullmatch(text):
        return _engine_spec(**engine.groupdict())
    if (best := re.fullmatch(r"best(?:[@:](.*))?", text, re.I)) and not names_a_file(text):
        if not (seconds := _seconds(best[1] or "1s")):
            raise UserError(f"best takes a time from 1ms to {MOST_SECONDS}s, as in best@50ms")
        return Spec("best", Effort(seconds=seconds))
    name, _, argument = text.partition(":")
    match name.lower():
        case "random" | "perfect" if not argument:
            return Spec(name.lower())
        case "py" if re.fullmatch(r"\w+(\.\w+)+", argument):
            return Spec("py", source=argument)
        case "minimax":
            return Spec("minimax", _effort(text, argument or "50ms", 1, MOST_DEPTH))
        case "rollout":
            return Spec("rollout", _effort(text, argument or "1000", 1, MOST_SIMULATIONS))
    source, at, argument = text.rpartition("@")
    if not at or _exists(text):
        source, argument = text, str(DEFAULT_SIMULATIONS)
    if source.lower() not in _NAMED_NETWORKS and not _exists(source):
        if re.match(r"gtp([(@:]|$)", text, re.I):
            raise UserError(f"write gtp:COMMAND, or gtp(SET-UP; SET-UP)@1s:COMMAND, not {text!r}")
        if name.lower() == "py":
            raise UserError(f"write py:module.Class, not {text!r}")
        if re.search(r"[/\\.]", source):
            raise UserError(f"there is no run, checkpoint or ONNX file at {source}")
        if source.lower() in ("minimax", "rollout"):
            raise UserError(f"write {source}:{argument}; @ is for networks")
        raise unknown("agent", source.partition(":")[0], NAMED)
    effort = _effort(text, argument, 0, MOST_SIMULATIONS)
    if source.lower() in _NAMED_NETWORKS:
        return Spec(source.lower(), effort)
    return Spec("file", effort, source)


def names_a_file(text: str) -> bool:
    """Whether this is a path that exists, with or without an effort after it."""
    return _exists(text) or _exists(text.rpartition("@")[0])


def stored_game(text: str) -> dict[str, Any] | None:
    """The identity of the game that an agent's files name, if it has files."""
    spec = parse_agent(text)
    if spec.kind != "file":
        return None
    from pencilzero.models.checkpoint import read_checkpoint

    return read_checkpoint(Path(spec.source)).game


def checked_simulations(count: object, least: int) -> int:
    if not isinstance(count, int | np.integer) or not least <= count <= MOST_SIMULATIONS:
        raise wrong_type("simulations", f"from {least} to {MOST_SIMULATIONS:,}", count)
    return int(count)


def is_module(value: object) -> "TypeGuard[Module]":
    """Nobody holds a torch module before torch is imported, so this need not import it."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def agent(
    description: "str | os.PathLike[str] | Module",
    game: Game | None = None,
    seed: int = 0,
    *,
    simulations: int | None = None,
) -> Agent:
    """Load an agent, or make one of a torch module as it is now, with so many `simulations`.

    `game` may be left out when the agent's files name it.
    """
    require_seed(seed)
    if is_module(description):
        return _agent_of_module(description, game, simulations)
    if not isinstance(description, str | os.PathLike):
        wanted = "text such as 'minimax:4', a path or a torch module"
        raise wrong_type("an agent's description", wanted, description)
    if simulations is not None:
        raise UserError("simulations is for a module; a description has its own, as in zoo@600")
    if game is not None:
        require_game(game)
    text = os.fspath(description)
    identity = stored_game(text)
    if game is None:
        if identity is None:
            raise UserError(f"name a game for the agent {text}")
        game = remake(identity)
    return load_agent(parse_agent(text), game, seed)


def load_agent(spec: Spec, game: Game, seed: int) -> Agent:
    """Build the agent of a parsed description. It may be copied and pickled."""
    if spec.kind == "file":
        from pencilzero.models.checkpoint import read_checkpoint

        # Copies are made from the contents, since a run that trains on may delete the file.
        spec = spec._replace(checkpoint=read_checkpoint(Path(spec.source)))
    recipe = functools.partial(_build, spec, game, seed)
    return with_recipe(recipe(), recipe)


def _agent_of_module(module: "Module", game: Any, simulations: int | None) -> Agent:
    from pencilzero.agents.networks import module_agent

    require_game(game)
    count = DEFAULT_SIMULATIONS if simulations is None else checked_simulations(simulations, 0)
    # An agent remembers its network's answers, which further learning would make stale.
    recipe = functools.partial(module_agent, copy.deepcopy(module), game, count)
    return with_recipe(recipe(), recipe)


def _build(spec: Spec, game: Game, seed: int) -> Agent:
    match spec.kind:
        case "random":
            from pencilzero.agents.uniform import RandomAgent

            return RandomAgent(game, seed)
        case "minimax":
            from pencilzero.agents.minimax import MinimaxAgent

            return MinimaxAgent(game, seed, depth=spec.effort.amount, seconds=spec.effort.seconds)
        case "perfect":
            from pencilzero.agents.perfect import PerfectAgent

            return PerfectAgent(game, seed)
        case "best":
            from pencilzero.agents.best import BestAgent

            return BestAgent(game, seed, spec.effort.seconds or 1)
        case "gtp":
            from pencilzero.agents.gtp import GtpAgent

            return GtpAgent(game, spec.source, spec.set_up, spec.effort.seconds)
        case "py":
            from pencilzero.agents.python import PythonAgent

            return PythonAgent(game, seed, spec.source)
        case "rollout":
            from pencilzero.agents.searching import RolloutAgent

            return RolloutAgent(game, seed, *spec.effort)
    from pencilzero import zoo
    from pencilzero.agents.networks import trained_agent, untrained_agent
    from pencilzero.models.adapt import adapt

    if spec.kind == "untrained":
        return untrained_agent(game, seed, *spec.effort)
    checkpoint = spec.checkpoint or zoo.resolve(spec.kind, game)
    return trained_agent(adapt(checkpoint, game), *spec.effort)


def _engine_spec(set_up: str | None, time: str | None, command: str) -> Spec:
    seconds = None if time is None else _seconds(time)
    if time is not None and seconds is None:
        raise UserError(f"gtp@ takes a time a move from 1ms to {MOST_SECONDS}s, not {time!r}")
    lines = filter(None, map(str.strip, re.split(r"[;\n]", set_up or "")))
    return Spec("gtp", Effort(seconds=seconds), command, tuple(lines))


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111 (these never raise)


def _seconds(text: str) -> float | None:
    if not (time := re.fullmatch(r"(\d+(?:\.\d+)?)(ms|s)", text.lower())):
        return None
    seconds = float(time[1]) / (1000 if time[2] == "ms" else 1)
    return seconds if 0.001 <= seconds <= MOST_SECONDS else None


def _effort(agent: str, text: str, least: int, most: int) -> Effort:
    if seconds := _seconds(text):
        return Effort(seconds=seconds)
    if text.isdecimal() and least <= int(text) <= most:
        return Effort(amount=int(text))
    raise UserError(
        f"agent {agent}: expected a number from {least} to {most:,}, "
        f"or a time from 1ms to {MOST_SECONDS}s, not {text!r}"
    )
