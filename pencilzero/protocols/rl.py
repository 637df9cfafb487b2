"""Games as environments for other libraries, which are imported only on request."""

import importlib.util
from typing import TYPE_CHECKING, Any

from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game

if TYPE_CHECKING:
    from pencilzero.protocols.aec import GameEnv
    from pencilzero.protocols.gym import PuzzleEnv


def aec_env(
    game: str | Game,
    /,
    *,
    difficulty: float | None = None,
    render_mode: str | None = None,
    **options: Any,
) -> "GameEnv":
    """Return a game as a PettingZoo environment, in which the agents act one after another.

    `game` is a `Game`, or a name with the `options` of `pz.make`. With a `difficulty` from 0 to 1,
    each reset of a puzzle deals a fresh instance. `render_mode` is "ansi" or "human".

    Raises ValueError for a bad argument, and ImportError if PettingZoo is not installed.
    """
    made = _game(game, options, "pettingzoo")
    from pencilzero.protocols.aec import GameEnv

    return GameEnv(made, difficulty, render_mode)


def gym_env(
    puzzle: str | Game,
    /,
    *,
    difficulty: float | None = None,
    render_mode: str | None = None,
    **options: Any,
) -> "PuzzleEnv":
    """Return a puzzle as a Gymnasium environment. It takes the arguments of `pz.aec_env`.

    Raises ValueError for a bad argument or a game of several seats, and ImportError if Gymnasium is
    not installed.
    """
    made = _game(puzzle, options, "gymnasium")
    from pencilzero.protocols.gym import PuzzleEnv

    return PuzzleEnv(made, difficulty, render_mode)


def _game(game: str | Game, options: dict[str, Any], library: str) -> Game:
    if importlib.util.find_spec(library) is None:
        raise ImportError(f"this needs {library}: pip install 'pencilzero[rl]'", name=library)
    if not isinstance(game, Game):
        return registry.make(game, **options)
    if options:
        raise UserError(f"{game} has its options already; give {', '.join(options)} to `make`")
    return game
