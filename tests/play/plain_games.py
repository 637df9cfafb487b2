"""Two small games with dice and no drawing, whose odds can be worked out by hand."""

import copy

from pencilzero import kit


class Wager(kit.PythonGame, name="wager"):
    """Each seat takes 2 points, or tries for 3 with odds of one in four."""

    seats = 2
    actions = ["Take 2", "Try, for <3>"]
    outcomes = ["hit", "miss"]

    def __init__(self, graded=False):
        self.graded, self.points, self.to_move = graded, (), 0

    def legal_moves(self):
        if self.to_move == kit.CHANCE:
            return self.outcomes
        return self.actions if len(self.points) < 2 else []

    def chances(self):
        return {"hit": 0.25, "miss": 0.75}

    def play(self, move):
        after = copy.copy(self)
        after.to_move = kit.CHANCE
        if (won := {"Take 2": 2, "hit": 3, "miss": 0}.get(move)) is not None:
            after.points = (*self.points, won)
            after.to_move = len(after.points) % 2
        return after

    @property
    def scores(self):
        return self.points

    @property
    def returns(self):
        lead = self.points[0] - self.points[1]
        value = lead / 4 if self.graded else (lead > 0) - (lead < 0)
        return value, -value

    def observation(self):
        return [len(self.points), sum(self.points)]

    def __str__(self):
        return f"<b>points</b>\n  {list(self.points)}"


class Door(kit.PythonGame, name="door"):
    """A coin may win at once. Otherwise, take the left door."""

    seats = 1
    actions = ["left", "right"]
    outcomes = ["heads", "tails"]

    def __init__(self):
        self.last, self.to_move = None, kit.CHANCE

    def legal_moves(self):
        return {None: self.outcomes, "tails": self.actions}.get(self.last, [])

    def chances(self):
        return {"heads": 0.5, "tails": 0.5}

    def play(self, move):
        after = copy.copy(self)
        after.last, after.to_move = move, 0
        return after

    @property
    def returns(self):
        return (-1,) if self.last == "right" else (1,)

    def observation(self):
        return [1.0]
