"""The agent of an engine whose board and clock are set by another program."""

from pencilzero.agents.base import Agent
from pencilzero.agents.loading import Spec, load_agent
from pencilzero.envs.core.game import Game


class ClockedAgents:
    """Keeps one agent, which is loaded again only for another game or another limit on memory.

    A new time for a move is given to the agent as it is, so its tree outlasts the move.
    """

    def __init__(self, spec: Spec, seed: int) -> None:
        self._spec, self._seed = spec, seed
        self._key: object = None
        self._agent: Agent | None = None

    def __call__(self, game: Game, seconds: float | None, megabytes: float | None = None) -> Agent:
        """Return the agent for a game. `seconds` replaces its own time, and `megabytes` caps it."""
        spec = self._spec.on_the_clock(seconds) if seconds else self._spec
        cores, own_limit = spec.resources
        spec = spec.using(cores, min(filter(None, (own_limit, megabytes)), default=None))
        key = game, spec.resources, spec.effort.seconds is None
        if self._agent is None or key != self._key:
            agent = load_agent(spec, game, self._seed)
            self.close()
            self._key, self._agent = key, agent
        if self._agent.seconds:
            self._agent.seconds = spec.effort.seconds
        return self._agent

    def close(self) -> None:
        if self._agent:
            self._agent.close()
        self._agent = None
