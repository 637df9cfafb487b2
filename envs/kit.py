"""Everything that is needed to write a game. The built-in games are written on it too.

Users import it as `pencilzero.kit`, so these names are public, and must stay.
"""

from pencilzero.base.compiler import compiled, kernel
from pencilzero.base.errors import UserError
from pencilzero.envs.core.board_plan import BoardPlan, Mark, Place, end_by_margin, end_if_won
from pencilzero.envs.core.encoding import Encoding, Reflection, one_per_place
from pencilzero.envs.core.layout import (
    CHANCE,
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
    Shape,
    Stroke,
    box,
    pointing_at,
)
from pencilzero.envs.core.rules import Hooks, LastMoveWins, MostPointsWin, Rules
from pencilzero.envs.core.symmetry import Symmetry
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, ORTHOGONAL, Grid
from pencilzero.envs.geometry.grid_game import GridGame
from pencilzero.envs.geometry.groups import NO_GROUP, flood, groups_of, label_groups
from pencilzero.envs.geometry.hexagons import HEX_STEPS, Hexagon, HexGrid, Triangle
from pencilzero.envs.geometry.lines import (
    longest_run,
    open_lines,
    run_length,
    runs_of,
    struck_through,
    windows,
)
from pencilzero.envs.geometry.segments import Segments
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    STONES,
    WHITE,
    by_turns,
    colours,
    count_beside,
    count_of,
    draw_stones,
    encode_stones,
    fill,
    go_board,
    grid_plan,
    keep_only,
    mark_empty,
    opposite,
    stone_of,
)
from pencilzero.envs.plain.game import PythonGame
from pencilzero.envs.theory.grundy import like_nim, mex, nim_sum
from pencilzero.envs.theory.kinds import Formula, PuzzleMethod, Theory
from pencilzero.envs.theory.placements import Placements, colourings
from pencilzero.envs.theory.sums import Parts

__all__ = [
    "BLACK", "CHANCE", "EMPTY", "HEX_STEPS", "KING", "MOVER", "NO_GROUP", "OFF_BOARD", "ORTHOGONAL",
    "STONES", "WHITE", "BoardPlan", "Disc", "Encoding", "Ending", "Formula", "Grid", "GridGame",
    "HexGrid", "Hexagon", "Hooks", "Ink", "Ints", "Label", "LastMoveWins", "Mark", "Mask",
    "MostPointsWin", "Parts", "Patch", "Picture", "Place", "Placements", "Planes", "Point",
    "PuzzleMethod", "PythonGame", "Reflection", "Rules", "Segments", "Shape", "Stroke", "Stuck",
    "Symmetry", "Table", "Theory", "Triangle", "UserError", "blank", "box", "by_turns",
    "colourings", "colours", "compiled", "count_beside", "count_of", "draw_stones", "encode_stones",
    "end_by_margin", "end_if_won", "end_turn", "fail", "fields", "file_option", "fill", "flood",
    "go_board", "grid_plan", "groups_of", "keep_only", "kernel", "label_groups", "like_nim",
    "longest_run", "mark_empty", "mex", "nim_sum", "one_per_place", "open_lines", "opposite",
    "option", "pointing_at", "run_length", "runs_of", "squash", "stone_of", "struck_through", "tie",
    "win", "win_by_margin", "windows",
]  # fmt: skip
