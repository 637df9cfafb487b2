"""The game interface: all that a game's file needs besides geometry and shapes."""

from pencilzero.base.compiler import compiled, kernel
from pencilzero.base.errors import UserError
from pencilzero.envs.core.board_plan import BoardPlan, Mark, Place, end_by_margin, end_if_won
from pencilzero.envs.core.encoding import Encoding, Reflection, one_per_place
from pencilzero.envs.core.layout import (
    MOVER,
    Ints,
    Mask,
    Planes,
    Stuck,
    Table,
    blank,
    end_turn,
    fail,
    fields,
    squash,
    tie,
    win,
    win_by_margin,
)
from pencilzero.envs.core.options import file_option, option
from pencilzero.envs.core.picture import (
    Disc,
    Ending,
    Ink,
    Label,
    Patch,
    Picture,
    Point,
    Stroke,
    box,
    pointing_at,
)
from pencilzero.envs.core.rules import Hooks, LastMoveWins, Rules
from pencilzero.envs.core.symmetry import Symmetry

__all__ = [
    "MOVER", "BoardPlan", "Disc", "Encoding", "Ending", "Hooks", "Ink", "Ints", "Label",
    "LastMoveWins", "Mark", "Mask", "Patch", "Picture", "Place", "Planes", "Point", "Reflection",
    "Rules", "Stroke", "Stuck", "Symmetry", "Table", "UserError", "blank", "box", "compiled",
    "end_by_margin", "end_if_won", "end_turn", "fail", "fields", "file_option", "kernel",
    "one_per_place", "option", "pointing_at", "squash", "tie", "win", "win_by_margin",
]  # fmt: skip
