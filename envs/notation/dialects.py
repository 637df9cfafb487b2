"""How the programs that speak GTP name a game's points and its swap.

A game of black and white stones on a grid declares one, as its class attribute `gtp`.
"""

from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import MOVER
from pencilzero.envs.geometry.stones import BLACK as BLACK_STONE
from pencilzero.envs.geometry.swap import COUNTDOWN

BLACK, WHITE = range(2)
COLOURS = "black", "white"
SWAP = "swap"
SWAP_WORDS = "swap", "swap-pieces", "swap-sides"
GO_LETTERS = ascii_lowercase.replace("i", "")


@dataclass(frozen=True)
class Dialect:
    board: int
    """Where the board begins in the state."""
    letters: str = ascii_lowercase
    rows_reversed: bool = False
    """Whether their row 1 is our last."""
    slant: int = 0
    """On hexagons, the half cells by which each of their rows lies right of the one before."""
    swap: str | None = None
    """Their word for the swap, which turns the one black stone white."""
    swap_mirrors: bool = False
    """Whether that stone's row and column also trade places."""
    sgf: str = "1"
    """The game's number in an SGF file."""


class Translator:
    """Between one game and its dialect. A vertex is what GTP calls a point's name."""

    def __init__(self, game: Game) -> None:
        rules: Any = game.rules
        if not hasattr(rules, "gtp"):
            raise UserError(f"{game.name} has no GTP dialect; see docs/other-programs.md")
        self.game = game
        self.dialect: Dialect = rules.gtp
        self._grid = rules.grid
        self.size: int = self._grid.rows
        names = set(game.actions)
        self._cells = {name: c for c, name in enumerate(self._grid.names()) if name in names}
        self.vertices = {move: self._vertex(cell) for move, cell in self._cells.items()}
        self.moves = {vertex: move for move, vertex in self.vertices.items()}

    def stones(self, state: State) -> dict[str, int]:
        """The colour of each stone, by the move that placed it."""
        board = state.array[self.dialect.board :].tolist()
        return {move: board[c] - BLACK_STONE for move, c in self._cells.items() if board[c]}

    def turn_of(self, colour: int, state: State, *, may_swap: bool = False) -> State:
        """The same board with this colour to move, since GTP lets either move at any time."""
        array = state.array.copy()
        array[MOVER] = colour
        if self.dialect.swap and not may_swap:
            array[COUNTDOWN] = 0
        return State(self.game, array)

    def vertex_of(self, move: str) -> str:
        """A move as their programs write it: a vertex, or their word for the swap."""
        return str(self.dialect.swap) if move == SWAP else self.vertices[move]

    def after_swap(self, move: str) -> str:
        """Where the first stone stands once the pieces are swapped."""
        if not self.dialect.swap_mirrors:
            return move
        return self._grid.name(int(self._grid.transpose()[self._cells[move]]))

    def _vertex(self, cell: int) -> str:
        col, row = self._grid.coordinates(cell)
        number = self.size - row if self.dialect.rows_reversed else row + 1
        return f"{self.dialect.letters[col]}{number}"
