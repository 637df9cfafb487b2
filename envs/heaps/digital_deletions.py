"""Digital Deletions."""

import re
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    BoardPlan,
    Encoding,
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
    Table,
    UserError,
    blank,
    box,
    compiled,
    end_turn,
    fields,
    option,
)

(DIGITS,) = fields(1)
MOST_DIGITS = 64
ERASED = -1
PLANES = (*(f"the digit is {digit}" for digit in range(10)), "not erased", "the last digit")
PRESENT, LAST = range(10, len(PLANES))


class Tables(NamedTuple):
    """What each action does."""

    place: Table
    result: Table  # the new digit, or ERASED


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for action in range(len(mask)):
        digit, result = state[DIGITS + t.place[action]], t.result[action]
        mask[action] = digit == 0 if result == ERASED else result < digit


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    first, result = DIGITS + t.place[action], t.result[action]
    for index in range(first, len(state) if result == ERASED else first + 1):
        state[index] = result
    end_turn(state)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    digits = state[DIGITS:]
    for place, digit in enumerate(digits):
        if digit != ERASED:
            planes[digit, place] = planes[PRESENT, place] = 1.0
            planes[LAST, place] = place + 1 == len(digits) or digits[place + 1] == ERASED


class DigitalDeletions(LastMoveWins, name="digital_deletions"):
    """Leave your opponent to erase the last digit.

    On your turn, either lower one digit to any smaller digit, or erase a zero together with all
    the digits to its right.
    """

    misere: bool = option(True, "whoever erases the last digit loses", changes="rules")
    digits: str = option("536042860636053803", f"1 to {MOST_DIGITS} digits; leading zeros count")

    hooks = Hooks(legal, apply, encode)
    samples = ({"digits": "2103"}, {"digits": "00790", "misere": False})
    notation = "`4:2` lowers the fourth digit to 2, and `4:x` erases from the fourth."
    seat_names = "First", "Second"
    click_hint = "Under a digit, choose a smaller one, or x to erase from a zero."

    def __post_init__(self) -> None:
        if not re.fullmatch(f"[0-9]{{1,{MOST_DIGITS}}}", self.digits):
            raise UserError(
                f"digits must be 1 to {MOST_DIGITS} digits, such as 31402, not {self.digits[:80]!r}"
            )

    def changes(self) -> list[tuple[int, int]]:
        tops = enumerate(map(int, self.digits))
        return [(place, result) for place, top in tops for result in range(ERASED, top)]

    def remaining_digits(self, state: Ints) -> list[int]:
        return [digit for digit in state[DIGITS:].tolist() if digit != ERASED]

    def tables(self) -> Tables:
        return Tables(*np.array(self.changes()).T)

    def setup(self) -> Ints:
        state = blank(DIGITS + len(self.digits))
        state[DIGITS:] = list(map(int, self.digits))
        return state

    def actions(self) -> list[str]:
        return [_name(*change) for change in self.changes()]

    def longest(self) -> int:
        return len(self.changes())

    def encoding(self) -> Encoding:
        return Encoding(PLANES, (len(self.digits),))

    def why_illegal(self, state: Ints, action: int) -> str:
        place, result = self.changes()[action]
        digit = state[DIGITS + place]
        if digit == ERASED:
            return "that digit has been erased"
        rule = "only a zero can be erased" if result == ERASED else "it can only be lowered"
        return f"that digit is {digit}, and {rule}"

    def board_plan(self) -> BoardPlan | None:
        marks = Mark(ERASED, "erased"), *(Mark(digit, str(digit)) for digit in range(10))
        places = range(len(self.digits))
        digits = [Place(str(n + 1), DIGITS + n, marks, Patch(box((n, 0)))) for n in places]
        return BoardPlan(digits, instead="set env.digits")

    def draw(self, state: Ints) -> Picture:
        picture = Picture()
        rows = max(1, int(max(self.digits)))
        sheet = box(((len(self.digits) - 1) / 2, (rows + 1) / 2), len(self.digits), rows)
        picture.add(Patch(sheet, ink=None))
        for place in range(len(self.digits)):
            picture.add(Label((place, -0.85), str(place + 1), 0.32, ink="faint"))
            picture.add(Patch(box((place, 0))))
        for place, digit in enumerate(self.remaining_digits(state)):
            picture.add(Label((place, 0), str(digit), 0.75, ink="black"))
            for row, result in enumerate(range(digit)[::-1] or [ERASED], 1):
                move = _name(place, result)
                picture.add(Patch(box((place, row)), ink=None, target=move))
                picture.add(Label((place, row), move[-1], 0.45, ink="blue" if digit else "red"))
        return picture

    def text(self, state: Ints) -> str:
        digits = self.remaining_digits(state)
        rows = ("place", range(1, len(digits) + 1)), ("digit", digits)
        return "\n".join(name + "".join(f"{n:>3}" for n in numbers) for name, numbers in rows)


def _name(place: int, result: int) -> str:
    return f"{place + 1}:{'x' if result == ERASED else result}"
