"""How much of the machine an agent on the clock may use."""

from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import wrong_type
from pencilzero.base.machine import usable_cores
from pencilzero.envs.core.game import Game

MOST_CORES = 256
LEAST_MEGABYTES = 8
MOST_MEGABYTES = 65_536


class Resources(NamedTuple):
    """The threads of an agent's search, and the memory for its tree and its tables."""

    cores: int = 1
    megabytes: float | None = None
    """None leaves the amount to the agent."""

    @classmethod
    def checked(cls, cores: int | None, megabytes: float | None) -> "Resources":
        """Take a user's limits, where `cores=None` means all. Raises UserError if one is wrong."""
        cores = min(usable_cores(), MOST_CORES) if cores is None else cores
        is_whole = isinstance(cores, int | np.integer) and not isinstance(cores, bool)
        if not (is_whole and 1 <= cores <= MOST_CORES):
            raise wrong_type("cores", f"from 1 to {MOST_CORES}, or None for all", cores)
        if megabytes is not None and not (
            isinstance(megabytes, int | float | np.integer)
            and LEAST_MEGABYTES <= megabytes <= MOST_MEGABYTES
        ):
            raise wrong_type("megabytes", f"from {LEAST_MEGABYTES} to {MOST_MEGABYTES}", megabytes)
        return cls(int(cores), None if megabytes is None else float(megabytes))

    def threads_for(self, game: Game) -> int:
        """Return how many threads help. Rules in plain Python hold its lock, so there one does."""
        return self.cores if game.rules.is_compiled else 1

    def with_share(self, share: float) -> "Resources":
        """Return the same cores, with this share of the memory."""
        return self._replace(megabytes=self.megabytes and share * self.megabytes)


ONE_CORE = Resources()
