"""One of our agents as a `pyspiel.Bot`."""

from typing import Any

import pyspiel

from pencilzero.agents.base import Agent
from pencilzero.envs.bridges.openspiel_states import from_pyspiel


class AgentBot(pyspiel.Bot):
    """Asks an agent for the move in any `pyspiel.State` of its game, for whichever seat."""

    def __init__(self, agent: Agent) -> None:
        pyspiel.Bot.__init__(self)
        self._agent = agent

    def step(self, state: Any) -> int:
        """Return the agent's action. Raises ValueError for a state of another game."""
        ours = from_pyspiel(self._agent.game, state)
        return ours.action_of(self._agent.choose(ours))

    def restart(self) -> None:
        """Do nothing, since every state brings its whole history."""

    def restart_at(self, state: Any) -> None:
        """Do nothing, as `restart` does."""
