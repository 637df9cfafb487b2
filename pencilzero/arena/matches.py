"""Play games between agents, on the calling thread."""

import functools
import itertools
import threading
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from pencilzero.agents.base import Agent, ForfeitError
from pencilzero.arena.dice import Dice
from pencilzero.arena.openings import Book, Opening, derive_seed
from pencilzero.arena.records import LOG_FORMAT, Forfeit, LoggedGame
from pencilzero.base.errors import GameError, UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE


class Chooser(Protocol):
    """Anything that can take a seat: an `Agent`, or an object of the user's."""

    def choose(self, state: State) -> str: ...


class Fixture(NamedTuple):
    """A game that is yet to be played."""

    seats: tuple[str, ...]
    opening: Opening
    number: int
    """The opening's number among those of these agents."""
    seed: int
    """The tournament's seed."""
    luck: int
    """The seed of this game's moves."""
    dice: Dice
    """The rolls after the opening, which every seating of it shares."""


def play_match(
    game: Game, agents: Mapping[str, Chooser], openings: int, seed: int = 0
) -> list[LoggedGame]:
    """Play seeded openings, each from every seating of the named agents.

    In a puzzle, each agent tries the same fresh instances. Give each match that is to be rated
    with others a seed of its own.
    """
    places = {name: place for place, name in enumerate(agents)}
    pairings = [{name: places[name]} for name in places] if game.seats == 1 else [places]
    fixtures = [
        fixture
        for pairing in pairings
        for number in range(openings)
        for fixture in fixtures_of(game, Book(seed), pairing, number)
    ]
    return list(play_games(fixtures, agents))


def fixtures_of(game: Game, book: Book, pairing: Mapping[str, int], number: int) -> list[Fixture]:
    """One opening from every seating, each with the same dice.

    `pairing` gives each agent's place in the list of entries. Seeds come from places and not
    from names, so that moving a run to another folder does not change its games.
    """
    names = sorted(pairing, key=pairing.__getitem__)
    places = tuple(pairing[name] for name in names)
    # With one seat each agent plays alone, and they are compared on the same dice.
    sharing = (0, 1) if book.shared or game.seats == 1 else places
    opening = book.opening(game, sharing, number)
    dice = Dice(derive_seed(book.seed, "dice", sharing, number))
    fixtures = []
    for seating in seatings(len(names), game.seats):
        luck = derive_seed(book.seed, places, number, seating)
        seats = tuple(names[i] for i in seating)
        fixtures.append(Fixture(seats, opening, number, book.seed, luck, dice))
    return fixtures


@functools.cache
def seatings(agents: int, seats: int) -> list[tuple[int, ...]]:
    """Every way to fill the seats that leaves no agent out, each followed by its rotations."""
    ways = itertools.product(range(agents), repeat=seats)
    rotated = (way[turn:] + way[:turn] for way in ways for turn in range(seats))
    return [way for way in dict.fromkeys(rotated) if len(set(way)) == agents]


def play_games(
    fixtures: Iterable[Fixture], agents: Mapping[str, Chooser], stop: threading.Event | None = None
) -> Iterator[LoggedGame]:
    """Yield each game as it ends. Games go side by side unless an agent is on the clock."""
    boards = [_Board(fixture) for fixture in fixtures]
    one_at_a_time = any(map(is_timed, agents.values()))
    for playing in [[board] for board in boards] if one_at_a_time else [boards]:
        for name in itertools.cycle(agents):
            yield from (board.record() for board in playing if board.is_over)
            playing = [board for board in playing if not board.is_over]
            if not playing or (stop and stop.is_set()):
                break
            if waiting := [board for board in playing if board.mover == name]:
                _move(agents[name], waiting)


def is_timed(chooser: Chooser) -> bool:
    """Whether it plays one game at a time. An object of the user's may remember its game."""
    return not isinstance(chooser, Agent) or chooser.timed


class _Board:
    """A game in progress. It rolls its own dice, so a seat is to move until it is over."""

    def __init__(self, fixture: Fixture) -> None:
        self.fixture = fixture
        self.state = fixture.opening.state
        self.moves = list(fixture.opening.moves)
        self.clocks: list[list[float]] = [[] for _ in fixture.seats]
        self.forfeit: Forfeit | None = None
        self._rolls = 0
        self._roll()

    @property
    def is_over(self) -> bool:
        return self.forfeit is not None or self.state.is_over

    @property
    def mover(self) -> str:
        return self.fixture.seats[self.state.to_move]

    def play(self, move: str) -> None:
        try:
            self._advance(move)
        except UserError as error:
            self.give_up(error)
        self._roll()

    def _advance(self, move: str) -> None:
        after = self.state.play(move)
        self.moves.append(self.state.spelling(move))
        self.state = after

    def _roll(self) -> None:
        while self.state.to_move == CHANCE:
            self._advance(self.fixture.dice.roll(self.state, self._rolls))
            self._rolls += 1

    def give_up(self, error: UserError) -> None:
        """Forfeit the game, unless it is itself at fault for outlasting its `longest`."""
        if len(self.moves) >= self.state.game.longest:
            raise error
        self.forfeit = Forfeit(seat=self.state.to_move, reason=" ".join(str(error).split())[:300])

    def record(self) -> LoggedGame:
        fixture = self.fixture
        record = LoggedGame(
            format_version=LOG_FORMAT,
            game=self.state.game.name,
            seed=fixture.seed,
            opening=fixture.number,
            opening_moves=len(fixture.opening.moves),
            seats=list(fixture.seats),
            moves=self.moves,
            returns=self._returns(),
        )
        if (scores := self.state.scores) is not None:
            record["scores"] = list(scores)
        if self.state.game.is_graded or _is_unbalanced(record["returns"]):
            record["graded"] = True
        if self.state.game.has_chance:
            record["dice"] = fixture.dice.seed
        if fixture.opening.instance:
            record["instance"] = fixture.opening.instance
        if fixture.opening.position:
            record["position"], record["to_move"] = fixture.opening.position
        if any(self.clocks):
            record["seconds_per_move"] = [round(fmean(c), 6) if c else None for c in self.clocks]
        if self.forfeit:
            record["forfeit"] = self.forfeit
        return record

    def _returns(self) -> list[float]:
        """The seat that forfeits loses, and the others share the win."""
        if self.forfeit is None:
            return [float(value) for value in self.state.returns]
        others = max(len(self.fixture.seats) - 1, 1)
        returns = [1 / others**2] * len(self.fixture.seats)
        returns[self.forfeit["seat"]] = -1 / others
        return returns


def _is_unbalanced(returns: Sequence[float]) -> bool:
    """Tell whether returns do not add up to 0. In plain Python, a rare ending may be graded."""
    return len(returns) > 1 and abs(sum(returns)) >= 1e-6


def _move(chooser: Chooser, boards: Sequence[_Board]) -> None:
    """Make one move on each board, as one batch.

    An error other than a forfeit stops the match. It says nothing of the agent's strength, so
    both counting the game as lost and leaving it out would bias the ratings.
    """
    states = [board.state for board in boards]
    seeds = (derive_seed(board.fixture.luck, len(board.moves)) for board in boards)
    start = time.perf_counter()
    try:
        if isinstance(chooser, Agent):
            moves = chooser.choose_many(states, seeds)
        else:
            moves = [chooser.choose(state) for state in states]
    except GameError:
        raise
    except Exception as error:
        if not isinstance(error, ForfeitError) or len(boards) > 1:
            raise UserError(_error_in_words(boards[0], error)) from error
        boards[0].give_up(error)
        return
    for board, move in zip(boards, moves, strict=True):
        if is_timed(chooser):
            board.clocks[board.state.to_move].append(time.perf_counter() - start)
        board.play(move)


def _error_in_words(board: _Board, error: Exception) -> str:
    frame, cause = traceback.extract_tb(error.__traceback__)[-1], " ".join(str(error).split())
    return (
        f"{board.mover} cannot play {board.state.game}: {type(error).__name__}: {cause[:300]} "
        f"({frame.filename}, line {frame.lineno}). An error is not counted as a lost game; "
        "fix it, and repeat the command."
    )
