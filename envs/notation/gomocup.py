"""How Gomocup's programs name the points and the rules of Gomoku."""

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.notation.dialects import Translator

GOMOKU = "gomoku"
RULE_CODES = {"freestyle": 0, "standard": 1}
"""The numbers that the Piskvork protocol has for our rules."""
OWN, OPPONENTS = 1, 2
"""The protocol's numbers for the stones of the engine that is to move, and for the others."""
UNLIMITED_MILLISECONDS = 2**31 - 1

Point = tuple[int, int]
"""A column and a row, counted from 0 at the top left."""


class Points(Translator):
    """Translates between the moves of a game of Gomoku and Gomocup's points."""

    def __init__(self, game: Game) -> None:
        if game.name != GOMOKU:
            raise UserError(f"the Piskvork protocol is for {GOMOKU} only, not {game.name}")
        super().__init__(game)
        self.point_of: dict[str, Point] = {
            move: (self.dialect.letters.index(vertex[0]), self.size - int(vertex[1:]))
            for move, vertex in self.vertices.items()
        }
        self.move_at = {point: move for move, point in self.point_of.items()}

    def written(self, move: str) -> str:
        """Return a move as the protocol writes it, such as `7,7`."""
        return "{},{}".format(*self.point_of[move])
