"""Digital Deletions."""

import functools
import re
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.heaps._strip import ROW_HEIGHT, centre_of

(DIGITS,) = kit.fields(1)
MOST_DIGITS = 64
ERASED = -1
PLANES = (*(f"the digit is {digit}" for digit in range(10)), "not erased", "the last digit")
PRESENT, LAST = range(10, len(PLANES))


class Tables(NamedTuple):
    """What each action does."""

    place: kit.Table
    result: kit.Table  # the new digit, or ERASED


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(mask)):
        digit, result = state[DIGITS + t.place[action]], t.result[action]
        mask[action] = digit == 0 if result == ERASED else result < digit


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    first, result = DIGITS + t.place[action], t.result[action]
    for index in range(first, len(state) if result == ERASED else first + 1):
        state[index] = result
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    digits = state[DIGITS:]
    for place, digit in enumerate(digits):
        if digit != ERASED:
            planes[digit, place] = planes[PRESENT, place] = 1.0
            planes[LAST, place] = place + 1 == len(digits) or digits[place + 1] == ERASED


class DigitalDeletions(kit.LastMoveWins, name="digital_deletions"):
    """Leave your opponent to erase the last digit.

    On your turn, either lower one digit to any smaller digit, or erase a zero together with all
    the digits to its right.
    """

    misere: bool = kit.option(True, "whoever erases the last digit loses", changes="rules")
    digits: str = kit.option(
        "536042860636053803", f"1 to {MOST_DIGITS} digits; leading zeros count"
    )

    hooks = kit.Hooks(legal, apply, encode)
    samples = ({"digits": "2103"}, {"digits": "00790", "misere": False})
    notation = "`4:2` lowers the fourth digit to 2, and `4:x` erases from the fourth."
    seat_names = "First", "Second"
    click_hint = "Choose a digit, and then a smaller one in blue, or x to erase from a zero."

    def __post_init__(self) -> None:
        if not re.fullmatch(f"[0-9]{{1,{MOST_DIGITS}}}", self.digits):
            raise kit.UserError(
                f"digits must be 1 to {MOST_DIGITS} digits, such as 31402, not {self.digits[:80]!r}"
            )

    def changes(self) -> list[tuple[int, int]]:
        tops = enumerate(map(int, self.digits))
        return [(place, result) for place, top in tops for result in range(ERASED, top)]

    def remaining_digits(self, state: kit.Ints) -> list[int]:
        return [digit for digit in state[DIGITS:].tolist() if digit != ERASED]

    def tables(self) -> Tables:
        return Tables(*np.array(self.changes()).T)

    def setup(self) -> kit.Ints:
        state = kit.blank(DIGITS + len(self.digits))
        state[DIGITS:] = list(map(int, self.digits))
        return state

    def actions(self) -> list[str]:
        return [f"{place + 1}:{'x' if new == ERASED else new}" for place, new in self.changes()]

    def longest(self) -> int:
        return len(self.changes())

    def encoding(self) -> kit.Encoding:
        return kit.Encoding(PLANES, (len(self.digits),))

    def theory(self) -> kit.Theory:
        def wins_misere(state: kit.Ints) -> bool:
            """Nobody willingly erases the first digit, so it is a Nim heap beside the rest."""
            first, *rest = self.remaining_digits(state)
            return first != _grundy(rest)

        name = "a table of digits before Nim heaps"
        return kit.Formula(name, lambda state: _grundy(self.remaining_digits(state)), wins_misere)

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        place, result = self.changes()[action]
        digit = state[DIGITS + place]
        if digit == ERASED:
            return "that digit has been erased"
        rule = "only a zero can be erased" if result == ERASED else "it can only be lowered"
        return f"that digit is {digit}, and {rule}"

    def board_plan(self) -> kit.BoardPlan | None:
        marks = kit.Mark(ERASED, "erased"), *(kit.Mark(digit, str(digit)) for digit in range(10))
        squares = [kit.Patch(kit.box(centre_of(n))) for n in range(len(self.digits))]
        digits = [kit.Place(str(n + 1), DIGITS + n, marks, it) for n, it in enumerate(squares)]
        return kit.BoardPlan(digits, instead="set env.digits")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.Picture()
        for place in range(len(self.digits)):
            x, y = centre_of(place)
            picture.add(kit.Patch(kit.box((x, y)), target=f"place {place + 1}"))
            picture.add(kit.Label((x, y + 0.85), str(place + 1), 0.32, ink="faint"))
        for place, digit in enumerate(self.remaining_digits(state)):
            picture.add(kit.Label(centre_of(place), str(digit), 0.75, ink="black"))
        for col, key in enumerate(["x", *map(str, range(int(max(self.digits))))]):
            at = col, centre_of(len(self.digits) - 1)[1] + ROW_HEIGHT
            picture.add(kit.Patch(kit.box(at, 0.9, 0.9), ink="faint", target=key))
            picture.add(kit.Label(at, key, 0.5, ink="red" if key == "x" else "blue"))
        picture.clicks = {move: (f"place {move[:-2]}", move[-1]) for move in self.actions()}
        return picture

    def text(self, state: kit.Ints) -> str:
        digits = self.remaining_digits(state)
        rows = ("place", range(1, len(digits) + 1)), ("digit", digits)
        return "\n".join(name + "".join(f"{n:>3}" for n in numbers) for name, numbers in rows)


def _grundy(digits: list[int]) -> int:
    """What follows a digit acts as a Nim heap, so the value is found from the right."""
    value = 0
    for digit in reversed(digits):
        value = _digit_before(digit, value)
    return value


@functools.cache
def _digit_before(digit: int, heap: int) -> int:
    """Return the Grundy value of a digit that stands before a string whose value is `heap`."""
    lowered_or_erased = [_digit_before(lower, heap) for lower in range(digit)] or [0]
    return kit.mex([*lowered_or_erased, *(_digit_before(digit, less) for less in range(heap))])
