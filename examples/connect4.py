"""Connect 4 in plain Python: pencilzero train game_file=examples/connect4.py env=plain_connect4"""

import copy

import numpy as np

from pencilzero import kit


class Connect4(kit.PythonGame, name="plain_connect4"):
    """Drop stones into the columns, and be the first to have four in a line."""

    actions = range(1, 8)

    def __init__(self):
        self.board, self.to_move, self.returns = np.zeros((6, 7), np.int8), 0, (0, 0)

    def legal_moves(self):
        top_row = self.board[0].tolist()
        return [] if any(self.returns) else [col for col in self.actions if not top_row[col - 1]]

    def play(self, move):
        after, col, stone = copy.copy(self), move - 1, self.to_move + 1
        after.board, after.to_move = self.board.copy(), 1 - self.to_move
        cells = self.board.tolist()
        row = sum(not line[col] for line in cells) - 1
        after.board[row, col] = stone
        for down, right in (0, 1), (1, 0), (1, 1), (1, -1):
            run = 1
            for way in 1, -1:
                r, c = row + way * down, col + way * right
                while 0 <= r < 6 and 0 <= c < 7 and cells[r][c] == stone:
                    run, r, c = run + 1, r + way * down, c + way * right
            if run >= 4:
                after.returns = (1, -1) if self.to_move == 0 else (-1, 1)
        return after

    def observation(self):
        return np.array([self.board == self.to_move + 1, self.board == 2 - self.to_move])

    def symmetries(self):
        return [(lambda planes: planes[:, :, ::-1], lambda move: 8 - move)]

    def __str__(self):
        rows = [" ".join(".XO"[cell] for cell in row) for row in self.board]
        return "\n".join([*rows, "1 2 3 4 5 6 7"])
