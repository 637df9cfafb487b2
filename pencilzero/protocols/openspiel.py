"""Our agents as bots for OpenSpiel, which is imported only on request."""

from typing import TYPE_CHECKING

from pencilzero.agents.base import Agent
from pencilzero.base.errors import UserError, wrong_type

if TYPE_CHECKING:
    from pencilzero.protocols.openspiel_bot import AgentBot


def openspiel_bot(agent: Agent) -> "AgentBot":
    """Return an agent of `env=openspiel` as a `pyspiel.Bot`, which can play any seat.

    Raises ValueError for an agent of another game.
    """
    if not isinstance(agent, Agent):
        raise wrong_type("agent", "an Agent, from pz.agent", agent)
    if agent.game.name != "openspiel":
        raise UserError(f"an OpenSpiel bot needs an agent for env=openspiel, not {agent.game}")
    from pencilzero.protocols.openspiel_bot import AgentBot

    return AgentBot(agent)
