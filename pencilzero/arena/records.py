"""The record of one game: a line of `games.jsonl`, and all that the statistics need."""

from collections.abc import Hashable, Iterable
from typing import NotRequired, TypedDict, TypeVar

from pencilzero.agents.base import RESIGNATION

LOG_FORMAT = 3
"""Version 2 has games that start from a position, and version 3 dice, scores and graded returns."""
FEWEST_FOR_A_VERDICT = 10
"""Fewer distinct games than this, or openings in a sequential test, decide nothing."""

Key = TypeVar("Key")
Value = TypeVar("Value")


class Forfeit(TypedDict):
    seat: int
    reason: str


class LoggedGame(TypedDict):
    """One finished game, as a line of `games.jsonl` has it."""

    format_version: int
    game: str
    seed: int
    opening: int
    """The opening's number among those of these agents; in a puzzle, the instance's number."""
    opening_moves: int
    """How many of `moves` the opening gave, its rolls included."""
    seats: list[str]
    moves: list[str]
    """Those of the seats, and the outcomes of the dice."""
    returns: list[float]
    scores: NotRequired[list[float]]
    """By seat, in a game that counts points and was played to its end."""
    graded: NotRequired[bool]
    """Whether the returns say more than who won, as with `payoff=margin`."""
    dice: NotRequired[int]
    """The seed of the rolls after the opening, in a game of chance."""
    instance: NotRequired[tuple[int, float]]
    """The seed and the difficulty that generate a puzzle's start."""
    position: NotRequired[str]
    """The diagram of a start that was set up."""
    to_move: NotRequired[int]
    seconds_per_move: NotRequired[list[float | None]]
    """By seat, for agents that think by the clock. Without them, a seed fixes every byte."""
    forfeit: NotRequired[Forfeit]
    shared_opening: NotRequired[bool]
    """Whether every pairing of the tournament has this opening under this number."""


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def shares(record: LoggedGame) -> list[float]:
    """Return each seat's part of the one point that a game is worth.

    A draw splits it evenly, and a graded return moves it in proportion. Only a seat's lead over
    the mean counts, since a user's returns need not add up to zero.
    """
    seats, returns = len(record["seats"]), record["returns"]
    mean = sum(returns) / seats
    parts = [max((value - mean) * (seats - 1) + 1, 0) for value in returns]
    total = sum(parts)
    return [part / total for part in parts]


def credit(record: LoggedGame) -> float:
    """Return how well a game of one seat went, from 0 to 1. Unless graded, it is solved or not."""
    (value,) = record["returns"]
    return (value + 1) / 2 if record.get("graded") else float(value >= 1)


def points(record: LoggedGame, agent: str) -> float:
    """An agent's part of the point, from all the seats that it filled."""
    return sum(share for name, share in zip(record["seats"], shares(record)) if name == agent)


def failed_agent(record: LoggedGame) -> str | None:
    """Name the agent that forfeited the game, if one did so other than by resigning."""
    forfeit = record.get("forfeit")
    if forfeit is None or forfeit["reason"].endswith(RESIGNATION):
        return None
    return record["seats"][forfeit["seat"]]


def identity_of(record: LoggedGame) -> Hashable:
    """Games are the same if the same agents in the same seats made the same moves.

    Games with separate dice are separate samples even then: to drop them would favour rare rolls.
    A run of format version 1 keeps no moves, so only their openings tell its games apart.
    """
    played = tuple(record["moves"]) or (record["seed"], record["opening"])
    start = tuple(record.get("instance", ())), record.get("position"), record.get("to_move")
    return tuple(record["seats"]), start, played, record.get("dice")


def distinct(records: Iterable[LoggedGame]) -> list[LoggedGame]:
    """Each game once, from the first opening that led to it. A repeat is no fresh evidence."""
    first: dict[Hashable, LoggedGame] = {}
    for games in sets_of(records):
        for record in games:
            first.setdefault(identity_of(record), record)
    return list(first.values())


def pairing_of(record: LoggedGame) -> tuple[str, ...]:
    return tuple(sorted(set(record["seats"])))


def sets_of(records: Iterable[LoggedGame]) -> list[list[LoggedGame]]:
    """The games that the same agents played from the same opening: a pair, with two seats.

    The games of a set are not independent of each other. The order of the sets does not depend on
    the order in which the games ended.
    """
    sets = grouped(((pairing_of(r), r["seed"], r["opening"]), r) for r in records)
    return [sorted(sets[key], key=lambda record: record["seats"]) for key in sorted(sets)]
