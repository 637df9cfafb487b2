"""All that a game of your own needs: the helpers that the built-in games are made of.

These names are public, and stay. `docs/your-own-game.md` shows them at work.
"""

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Encoding,
    Ending,
    Hooks,
    Ints,
    Label,
    LastMoveWins,
    Mark,
    Mask,
    Patch,
    Picture,
    Place,
    Planes,
    Reflection,
    Rules,
    Stroke,
    Stuck,
    Symmetry,
    Table,
    UserError,
    blank,
    box,
    compiled,
    end_turn,
    fail,
    fields,
    one_per_place,
    option,
    squash,
    tie,
    win,
    win_by_margin,
)
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, ORTHOGONAL, Grid
from pencilzero.envs.geometry.groups import label_groups
from pencilzero.envs.geometry.hexagons import HEX_STEPS, Hexagon, HexGrid
from pencilzero.envs.geometry.lines import longest_run
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    WHITE,
    draw_stones,
    encode_stones,
    fill,
    grid_plan,
    mark_empty,
    opposite,
    stone_of,
)

__all__ = [
    "BLACK", "EMPTY", "HEX_STEPS", "KING", "MOVER", "OFF_BOARD", "ORTHOGONAL", "WHITE", "BoardPlan",
    "Disc", "Encoding", "Ending", "Grid", "HexGrid", "Hexagon", "Hooks", "Ints", "Label",
    "LastMoveWins", "Mark", "Mask", "Patch", "Picture", "Place", "Planes", "Reflection", "Rules",
    "Stroke", "Stuck", "Symmetry", "Table", "UserError", "blank", "box", "compiled", "draw_stones",
    "encode_stones", "end_turn", "fail", "fields", "fill", "grid_plan", "label_groups",
    "longest_run", "mark_empty", "one_per_place", "opposite", "option", "squash", "stone_of", "tie",
    "win", "win_by_margin",
]  # fmt: skip
