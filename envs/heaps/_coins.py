"""What Coin Strip and Welter share: coins that move left along a strip of squares."""

from typing import ClassVar, NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.heaps._strip import centre_of

(STRIP,) = kit.fields(1)
"""`state[STRIP + n - 1]` is 1 if square n holds a coin."""
COINS, GAPS = range(2)


class Tables(NamedTuple):
    source: kit.Table  # by action; squares count from 0
    target: kit.Table
    may_pass: int


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    strip = state[STRIP:]
    for source in range(len(strip)):
        if strip[source]:
            first_action = source * (source - 1) // 2
            for target in range(source - 1, -1, -1):
                if not strip[target]:
                    mask[first_action + target] = True
                elif not t.may_pass:
                    break


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    state[STRIP + t.source[action]] = False
    state[STRIP + t.target[action]] = True
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    coin = gap = 0
    for square, held in enumerate(state[STRIP:]):
        planes[COINS, square] = held
        if held and not t.may_pass:
            planes[GAPS + coin, gap] = 1.0
        coin += held
        gap = 0 if held else gap + 1


class CoinGame(kit.LastMoveWins):
    coins: tuple[int, ...] = kit.option(
        (3, 5, 10, 14, 19), "the squares that hold a coin, from 1 at the left", within=(1, 128)
    )

    may_pass: ClassVar[bool]
    """Whether a coin may pass over others."""

    hooks = kit.Hooks(legal, apply, encode)
    samples = ({"coins": [2, 5, 7]}, {"coins": [9, 1, 4, 6], "misere": True})
    notation = "`10-7` moves the coin on square 10 to square 7."
    house_rules = "The starting squares are our own choice."
    seat_names = "First", "Second"
    click_hint = "Choose a coin, then a square with a lower number."

    def __post_init__(self) -> None:
        if len(set(self.coins)) < len(self.coins):
            raise kit.UserError("coins must all be on different squares")
        if max(self.coins, default=0) == len(self.coins):
            raise kit.UserError("coins must include one that has an empty square to its left")

    @cached_property
    def slides(self) -> list[tuple[int, int]]:
        """For each action, the squares that the coin leaves and reaches, from 1."""
        squares = range(1, max(self.coins) + 1)
        return [(source, target) for source in squares for target in range(1, source)]

    def coin_squares(self, state: kit.Ints) -> list[int]:
        """The squares that hold a coin, from 1, in order."""
        return (np.flatnonzero(state[STRIP:]) + 1).tolist()

    def tables(self) -> Tables:
        source, target = np.array(self.slides).T - 1
        return Tables(source, target, self.may_pass)

    def setup(self) -> kit.Ints:
        state = kit.blank(STRIP + max(self.coins))
        state[[STRIP + square - 1 for square in self.coins]] = True
        return state

    def actions(self) -> list[str]:
        return [f"{source}-{target}" for source, target in self.slides]

    def longest(self) -> int:
        return sum(self.coins) - sum(range(len(self.coins) + 1))

    def encoding(self) -> kit.Encoding:
        hemmed_in = 0 if self.may_pass else len(self.coins)
        gaps = [f"how far coin {n + 1} can slide, from 0" for n in range(hemmed_in)]
        return kit.Encoding(["coins", *gaps], (max(self.coins),))

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        (source, target), coins = self.slides[action], self.coin_squares(state)
        if source not in coins:
            return f"there is no coin on square {source}"
        if target in coins:
            return f"square {target} already holds a coin"
        return "a coin may not pass another"

    def board_plan(self) -> kit.BoardPlan | None:
        marks = kit.Mark(0, "empty"), kit.Mark(1, "coin", ink="yellow")
        squares = [kit.Patch(kit.box(centre_of(n))) for n in range(max(self.coins))]
        places = [kit.Place(str(n + 1), STRIP + n, marks, it) for n, it in enumerate(squares)]
        return kit.BoardPlan(places, instead="set env.coins")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.Picture()
        for square in range(1, max(self.coins) + 1):
            x, y = centre_of(square - 1)
            picture.add(kit.Patch(kit.box((x, y)), target=str(square)))
            picture.add(kit.Label((x, y + 0.85), str(square), 0.32, ink="faint"))
        for square in self.coin_squares(state):
            picture.add(kit.Disc(centre_of(square - 1), fill="yellow"))
        picture.clicks = {move: tuple(move.split("-")) for move in self.actions()}
        return picture
