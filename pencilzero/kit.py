"""Everything that is needed to write a game of your own.

Import it with `from pencilzero import kit`; `docs/your-own-game.md` shows it at work. The names
are those of `pencilzero.envs.kit`, on which the built-in games are written.
"""

from pencilzero.envs.kit import *  # noqa: F403
from pencilzero.envs.kit import __all__ as __all__
