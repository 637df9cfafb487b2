"""Conway's values of games in which the last move wins, in canonical form.

Equal games are the same object, so a sum of many small parts is one short value.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction

LEFT, RIGHT = SIDES = range(2)


class Value:
    __slots__ = "number", "options"

    def __init__(self, left: Iterable["Value"], right: Iterable["Value"]) -> None:
        self.options = tuple(left), tuple(right)
        self.number: Fraction | None = None


class Values:
    """The values met so far. `spend` is called for each new piece of work, and may raise."""

    def __init__(self, spend: Callable[[], None]) -> None:
        self._spend = spend
        self._numbers: dict[Fraction | int, Value] = {}
        self._forms: dict[tuple[frozenset[Value], ...], Value] = {}
        self._at_most: dict[tuple[Value, Value], bool] = {}
        self._sums: dict[tuple[Value, Value], Value] = {}
        self.zero = self.number(0)

    def __len__(self) -> int:
        return len(self._at_most) + len(self._sums) + len(self._forms)

    def number(self, x: Fraction | int) -> Value:
        """Its denominator is a power of two."""
        if x not in self._numbers:
            step, is_whole = Fraction(1, x.denominator), x.denominator == 1
            left = [] if is_whole and x <= 0 else [self.number(x - step)]
            right = [] if is_whole and x >= 0 else [self.number(x + step)]
            value = Value(left, right)
            self._numbers[x] = self._forms[frozenset(left), frozenset(right)] = value
            value.number = Fraction(x)
        return self._numbers[x]

    def wins(self, value: Value, side: int) -> bool:
        """Whether that side wins if it moves first."""
        lesser, greater = (value, self.zero) if side == LEFT else (self.zero, value)
        return not self.is_at_most(lesser, greater)

    def is_at_most(self, g: Value, h: Value) -> bool:
        if (known := self._at_most.get((g, h))) is None:
            if g.number is not None and h.number is not None:
                known = g.number <= h.number
            else:
                known = not (
                    any(self.is_at_most(h, option) for option in g.options[LEFT])
                    or any(self.is_at_most(option, g) for option in h.options[RIGHT])
                )
            self._at_most[g, h] = known
        return known

    def add(self, g: Value, h: Value) -> Value:
        if g is self.zero or h is self.zero:
            return h if g is self.zero else g
        if (total := self._sums.get((g, h))) is None:
            if g.number is not None and h.number is not None:
                total = self.number(g.number + h.number)
            else:  # Nobody moves in a number while there is anything else.
                pairs = [(part, other) for part, other in ((g, h), (h, g)) if part.number is None]
                total = self.make(
                    *(
                        [self.add(o, other) for part, other in pairs for o in part.options[side]]
                        for side in SIDES
                    )
                )
            self._sums[g, h] = self._sums[h, g] = total
        return total

    def make(self, left: Iterable[Value], right: Iterable[Value]) -> Value:
        """The game with these options, without the dominated and the reversible ones."""
        options = self._undominated(left, LEFT), self._undominated(right, RIGHT)
        if (key := tuple(map(frozenset, options))) not in self._forms:
            self._spend()
            self._forms[key] = self._simplified(Value(*options))
        return self._forms[key]

    def _simplified(self, game: Value) -> Value:
        for side in SIDES:
            for option in game.options[side]:
                for reply in option.options[1 - side]:
                    if self._is_no_better(reply, game, side):
                        options = [list(own) for own in game.options]
                        options[side].remove(option)
                        options[side] += reply.options[side]
                        return self.make(*options)
        numbers = [[o.number for o in own if o.number is not None] for own in game.options]
        if list(map(len, numbers)) == list(map(len, game.options)):
            left, right = numbers
            if not left or not right:
                return self.number(left[0] + 1 if left else right[0] - 1)
            if left[0] < right[0]:
                return self.number((left[0] + right[0]) / 2)
        return game

    def _undominated(self, options: Iterable[Value], side: int) -> list[Value]:
        distinct = dict.fromkeys(options)
        return [
            option
            for option in distinct
            if not any(o is not option and self._is_no_better(option, o, side) for o in distinct)
        ]

    def _is_no_better(self, g: Value, h: Value, side: int) -> bool:
        return self.is_at_most(g, h) if side == LEFT else self.is_at_most(h, g)
