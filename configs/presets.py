"""The few games for which a default that follows from the game's size is a poor one."""

from typing import NamedTuple


class Preset(NamedTuple):
    """What is 0 follows the general rule. A setting that the user gives wins over both."""

    opening_moves: int = 0
    blocks: int = 0
    width: int = 0


_PRESETS = {
    # Its hard positions lie half way through a short game, and far from good play.
    "election": Preset(opening_moves=7),
    # Its planes already look across the pitch, and a game is 150 kicks for one result.
    "pen_soccer": Preset(blocks=4, width=16),
}


def preset(game_name: str) -> Preset:
    return _PRESETS.get(game_name, Preset())
