"""The games that a formula solves at any size, and how to read each one's positions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.heaps.nim import HEAPS
from pencilzero.solvers import grundy

Numbers = Sequence[Any]


class Theory(NamedTuple):
    name: str
    read: Callable[[Any, State], Numbers]
    """A position's heaps, squares, digits or edges, given the game's rules."""
    value: Callable[[Numbers], int]
    """Their Grundy value in normal play."""
    wins_misere: Callable[[Numbers], bool] | None = None
    """Whether the mover wins if the last move loses, where that too has a formula."""

    def grundy(self, state: State) -> int:
        return self.value(self.read(state.game.rules, state))

    def mover_wins(self, state: State) -> bool:
        numbers = self.read(state.game.rules, state)
        if is_misere(state.game) and self.wins_misere:
            return self.wins_misere(numbers)
        return self.value(numbers) != 0


def theory_of(game: Game) -> Theory | None:
    """The theory that holds for a game with these options, if there is one."""
    rules: Any = game.rules
    theory = _THEORIES.get(game.name)
    if theory is None or (is_misere(game) and theory.wins_misere is None):
        return None
    if game.name == "hackenbush":
        is_green = all(edge.colour == "green" for edge in rules.all_edges)
        return theory if is_green and not game.has_random_starts else None
    return theory


def is_misere(game: Game) -> bool:
    return getattr(game.rules, "misere", False)


def _heaps(rules: Any, state: State) -> Numbers:
    return state.array[HEAPS:].tolist()


def _regions(rules: Any, state: State) -> Numbers:
    return rules.region_sizes(state.array)


def _squares(rules: Any, state: State) -> Numbers:
    return [square - 1 for square in rules.coin_squares(state.array)]


def _gaps(rules: Any, state: State) -> Numbers:
    return grundy.coin_strip_heaps(_squares(rules, state))


def _digits(rules: Any, state: State) -> Numbers:
    return rules.remaining_digits(state.array)


def _edges(rules: Any, state: State) -> Numbers:
    return [(edge.start, edge.end) for edge in rules.remaining_edges(state.array).values()]


def _wins_misere_nim(heaps: Numbers) -> bool:
    """As in normal play, until no heap holds more than one."""
    return grundy.nim_sum(heaps) != (max(heaps) <= 1)


def _kayles_sum(sizes: Numbers) -> int:
    return grundy.nim_sum(map(grundy.kayles, sizes))


def _wins_misere_kayles(sizes: Numbers) -> bool:
    return (_kayles_sum(sizes) != 0) != grundy.misere_kayles_differs(sizes)


def _wins_misere_welter(squares: Numbers) -> bool:
    """As in normal play, until n coins hold one square of each pair {i, 2n - 1 - i}."""
    pairs = {min(square, 2 * len(squares) - 1 - square) for square in squares}
    return grundy.welter(squares) != (pairs == set(range(len(squares))))


def _wins_misere_digits(digits: Numbers) -> bool:
    """Nobody willingly erases the first digit, so it is a Nim heap beside the rest."""
    return digits[0] != grundy.digit_string(digits[1:])


_THEORIES = {
    "nim": Theory("the nim-sum of the heaps", _heaps, grundy.nim_sum, _wins_misere_nim),
    "rim": Theory("the nim-sum of the regions", _regions, grundy.nim_sum, _wins_misere_nim),
    "rayles": Theory("the values of Kayles", _regions, _kayles_sum, _wins_misere_kayles),
    "coin_strip": Theory("the nim-sum of alternate gaps", _gaps, grundy.nim_sum, _wins_misere_nim),
    "welter": Theory("Welter's function", _squares, grundy.welter, _wins_misere_welter),
    "digital_deletions": Theory(
        "a table of digits before Nim heaps", _digits, grundy.digit_string, _wins_misere_digits
    ),
    "hackenbush": Theory("the colon and fusion principles", _edges, grundy.green_hackenbush),
}
