"""AlphaZero for pencil-and-paper games.

The public API is the names below, and `pencilzero.kit` for those who write games. Each is
imported when it is first used, so importing the package is instant and loads no torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pencilzero.agents.base import Agent as Agent
    from pencilzero.agents.batched import search as search
    from pencilzero.agents.loading import agent as agent
    from pencilzero.agents.networks import load_module as load_module
    from pencilzero.commands.evaluate import tournament as tournament
    from pencilzero.commands.train import train as train
    from pencilzero.envs.core.game import Game as Game
    from pencilzero.envs.core.game import State as State
    from pencilzero.envs.core.layout import CHANCE as CHANCE
    from pencilzero.envs.core.vector import vector_env as vector_env
    from pencilzero.envs.registry import games as games
    from pencilzero.envs.registry import make as make
    from pencilzero.protocols.openspiel import openspiel_bot as openspiel_bot
    from pencilzero.protocols.rl import aec_env as aec_env
    from pencilzero.protocols.rl import gym_env as gym_env
    from pencilzero.solvers.solve import solve as solve

_HOMES = {
    "Agent": "agents.base",
    "CHANCE": "envs.core.layout",
    "Game": "envs.core.game",
    "State": "envs.core.game",
    "aec_env": "protocols.rl",
    "agent": "agents.loading",
    "games": "envs.registry",
    "gym_env": "protocols.rl",
    "load_module": "agents.networks",
    "make": "envs.registry",
    "openspiel_bot": "protocols.openspiel",
    "search": "agents.batched",
    "solve": "solvers.solve",
    "tournament": "commands.evaluate",
    "train": "commands.train",
    "vector_env": "envs.core.vector",
}
__all__ = list(_HOMES)
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    if name == "kit":
        return importlib.import_module("pencilzero.kit")
    if name not in _HOMES:
        raise AttributeError(f"module 'pencilzero' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pencilzero.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "kit"]
