"""Which network suits a game and a budget."""

from collections.abc import Mapping
from typing import Any, Literal

from pencilzero.configs import preset
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.game import Game

TYPICAL_MINUTES = 5.0
GPU_MINUTE = 30
"""The minutes of a laptop's CPU that one on CUDA is taken for. It is a guess."""
TABLES, RESIDUAL = "tables", "residual"
BY_PLACE = "trunk.position"
"""The one weight of a residual network whose shape depends on the board's size."""
FAMILIES = "auto", TABLES, RESIDUAL


def trunk_kind(encoding: Encoding) -> Literal["board", "graph", "dense"]:
    if encoding.spots is None:
        return "dense"
    has_links = encoding.links is not None or encoding.link_kinds > 0
    return "graph" if has_links or len(encoding.places) == 1 else "board"


def is_tables(network: Mapping[str, Any]) -> bool:
    """Whether a stored description is that of a table network."""
    return network["target"] is None and network["shape"].get("family") == TABLES


def default_family(game: Game) -> str:
    """Tables need a grid, and there they nearly always learn more in a minute."""
    return TABLES if trunk_kind(game.encoding) == "board" else RESIDUAL


def table_blocks(game: Game) -> int:
    return 2 if game.encoding.place_count < 100 else 3


def residual_shape(game: Game, minutes: float = TYPICAL_MINUTES) -> dict[str, int]:
    """Blocks and width. A larger network plays fewer games, so it pays only in a longer run."""
    growth = (minutes > 30) + (minutes > 180)
    match trunk_kind(game.encoding):
        case "dense":
            blocks, more_blocks, width = 2, 1, 128
        case "graph":
            blocks, more_blocks, width = 3, 2, 32
        case "board":
            # Each block sees two cells further, and the middle should see the edges.
            reach = max(3, (max(game.encoding.places) - 2) // 2)
            blocks, more_blocks, width = min(reach, 6), 2, 32
    own = preset(game.name, "model")
    return {
        "blocks": own.get("blocks", blocks) + more_blocks * growth,
        "width": own.get("width", width) * (1 + growth),
    }


def spot_indices(encoding: Encoding) -> list[list[int]]:
    """For each action, indices into [the policy map, actions with no spot, a padding zero]."""
    assert encoding.spots is not None
    layers = 1 + max((layer for spots in encoding.spots for layer, _ in spots), default=0)
    indices, after_map = [], layers * encoding.place_count
    for spots in encoding.spots:
        indices.append([layer * encoding.place_count + at for layer, at in spots] or [after_map])
        after_map += not spots
    most = max(map(len, indices))
    return [row + [after_map] * (most - len(row)) for row in indices]
