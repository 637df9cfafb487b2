"""What must hold for every game, checked on seeded random games. Each failure says what to mend."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.diagnosis import explain, interpret
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import MAX_SEATS, Ints, Stuck, Table
from pencilzero.envs.core.symmetry import transform


class Broken(Exception):
    """A game does not keep its side of the interface."""


class Visit(NamedTuple):
    """A position in a random game, the moves that led to it, and the action played from it."""

    state: State
    moves: tuple[str, ...]
    action: int

    def __str__(self) -> str:
        return f"after '{' '.join(self.moves)}'" if self.moves else "at the start"


class Result(NamedTuple):
    claim: str
    problem: str | None


Check = Callable[[Game, list[Visit]], None]


def check_game(game: Game, games: int = 30, seed: int = 0) -> Iterator[Result]:
    """Run every check. The others need games that end, so they are left out if none does."""
    visits: list[Visit] = []

    def play(game: Game, visits: list[Visit]) -> None:
        """Random games end within the declared length, and no hook fails in them."""
        visits.extend(random_games(game, games, seed))

    yield (played := _attempt(play, game, visits))
    if played.problem is None:
        for check in CHECKS:
            yield _attempt(check, game, visits)


def random_games(game: Game, games: int, seed: int) -> Iterator[Visit]:
    rng = np.random.default_rng(seed)
    for number in range(games):
        start = game.rules.generate(rng, rng.random()) if number else game.rules.setup()
        with _locating(game, start, NO_ACTION, "at the start"):
            state = State(game, start)
        moves: tuple[str, ...] = ()
        while not state.is_over:
            visit = Visit(state, moves, int(rng.choice(state.legal_actions)))
            if len(moves) == game.longest:
                raise Broken(f"longest() says {game.longest} moves, but the game goes on {visit}")
            yield visit
            moves = (*moves, game.actions[visit.action])
            with _locating(game, state.array, visit.action, f"{visit}, with {moves[-1]} to come"):
                state.observation()
                for seat in range(game.seats):
                    state.heuristic(seat)
                state = State(game, state.array, visit.action)
        yield Visit(state, moves, NO_ACTION)


@contextmanager
def _locating(game: Game, array: Ints, action: int, when: str) -> Iterator[None]:
    """Say when a hook failed and, if it fails alike as plain Python, on which line."""
    try:
        yield
    except (IndexError, RuntimeError, AssertionError) as error:
        cause = error
        try:
            interpret(game, array, action)
        except Exception as again:
            cause = again if isinstance(again, type(error)) else error
        raise Broken(f"{explain(cause, type(game.rules))}, {when}") from error


def _seats_and_returns(game: Game, visits: list[Visit]) -> None:
    """The seats take turns, and returns are of the right kind."""
    _require(1 <= game.seats <= MAX_SEATS, f"seats must be from 1 to {MAX_SEATS}")
    stuck = game.rules.when_stuck()
    needs = {Stuck.LOSES: 2, Stuck.WINS: 2, Stuck.FAILS: 1}.get(stuck, game.seats)
    _require(game.seats == needs, f"Stuck.{stuck.name} is for games with {needs} seat(s)")
    for visit in visits:
        if not visit.state.is_over:
            mover = visit.state.to_move
            _require(0 <= mover < game.seats, f"there is no seat {mover}, the mover {visit}")
            continue
        returns = visit.state.returns
        if game.seats == 1:
            right = returns[0] == 1 or -1 <= returns[0] <= 0
        else:
            right = max(returns) in (0, 1) and math.isclose(sum(returns), 0, abs_tol=1e-9)
        _require(right, f"the returns are {returns} {visit}: call win() with a seat, or tie()")
    _require(len(game.rules.seat_names) >= game.seats, "seat_names must name every seat")
    if game.seats > 1 and max(len(visit.moves) for visit in visits) > game.seats:
        movers = {visit.state.to_move for visit in _unfinished(visits)}
        _require(len(movers) > 1, "only one seat ever moves: call end_turn() in apply")


def _move_names(game: Game, visits: list[Visit]) -> None:
    """Move names are distinct, and read back as the same moves."""
    for action, name in enumerate(game.actions):
        _require(re.fullmatch(r"[^\s,;]+", name), f"{name!r} is empty, or has a space or comma")
        _require(game.action(name) == action, f"two actions are named {name!r}")
    for visit in visits:
        if visit.state.is_over:
            read = tuple(game.rules.split_moves(" ".join(visit.moves)))
            _require(read == visit.moves, f"split_moves reads {visit.moves} as {read}")


def _repeatable(game: Game, visits: list[Visit]) -> None:
    """Only `apply` changes the state, and the same seed gives the same start."""
    _require(game.generate(1, 0.5) == game.generate(1, 0.5), "generate must use only its rng")
    for visit in _unfinished(visits):
        again = State(game, visit.state.array)
        same = again == visit.state and again.legal_moves() == visit.state.legal_moves()
        _require(same, f"legal changes the state, or gives other moves each time, {visit}")
        engine, entry = game._linked
        array, encoding = visit.state.array.copy(), game.encoding
        planes = np.empty((len(encoding.planes), encoding.place_count), np.float32)
        entry.observe(array, engine.words, planes)
        _require(np.array_equal(array, visit.state.array), f"encode changes the state {visit}")
        entry.estimate(array, engine.words, 0)
        _require(np.array_equal(array, visit.state.array), f"heuristic changes the state {visit}")


def _observations(game: Game, visits: list[Visit]) -> None:
    """Positions that differ in what matters have different observations."""
    rng = np.random.default_rng(0)
    seen: dict[bytes, Visit] = {}
    for visit in visits:
        observation = visit.state.observation()
        _require(np.abs(observation).max() <= 16, f"a plane is not finite, or exceeds 16, {visit}")
        if visit.state.is_over:
            continue
        twin = seen.setdefault(observation.tobytes(), visit)
        if twin.state != visit.state:
            _require(
                all(_same_future(twin.state, visit.state, rng) for _ in range(4)),
                f"the network sees the same planes {twin} and {visit}, but the games go on "
                "differently: add a plane for what differs",
            )


def _same_future(first: State, second: State, rng: np.random.Generator) -> bool:
    """Whether one random line plays out alike from both, as each one's mover sees it."""
    game, shift = first.game, second.to_move - first.to_move
    while not (first.is_over or second.is_over):
        same_mover = (first.to_move + shift) % game.seats == second.to_move
        if not same_mover or not np.array_equal(first.legal_actions, second.legal_actions):
            return False
        action = rng.choice(first.legal_actions)
        first, second = State(game, first.array, action), State(game, second.array, action)
    over = first.is_over and second.is_over
    return over and tuple(np.roll(first.returns, shift)) == second.returns


def _policy_layout(game: Game, visits: list[Visit]) -> None:
    """The encoding gives each action its own place on the policy map."""
    encoding, reflection = game.encoding, game.encoding.reflection
    named = [encoding.focus, None if reflection is None else reflection.plane]
    for plane in filter(None, named):
        _require(plane in encoding.planes, f"the encoding names {plane!r}, which is not a plane")
    if reflection is not None:
        ways = ["mirror", "flip", *["transpose"] * (len(set(encoding.places)) == 1)]
        _require(
            len(encoding.places) == 2 and reflection.how in ways,
            "a reflection can mirror or flip a grid, or transpose a square grid",
        )
        _require(_is_shuffle(reflection.actions), "the reflection's actions are not one to one")
    if encoding.spots is None:
        return
    _require(len(encoding.spots) == len(game.actions), "spots needs one entry for each action")
    places = [place for spots in encoding.spots for _, place in spots]
    _require(all(0 <= place < encoding.place_count for place in places), "a spot is off the board")
    for visit in _unfinished(visits):
        legal = [tuple(encoding.spots[action]) for action in visit.state.legal_actions]
        placed = [spots for spots in legal if spots]
        _require(len(set(placed)) == len(placed), f"two legal moves share their spots {visit}")


def _symmetries(game: Game, visits: list[Visit]) -> None:
    """Symmetries commute with moves."""
    tables = game.symmetries

    def image(symmetry: int, state: State) -> State:
        array = np.zeros(game.state_size, np.int16)
        transform(tables, symmetry, state.array.copy(), array)
        return State(game, array)

    for index, (actions, entries) in enumerate(zip(tables.actions, tables.entries)):
        name = f"symmetry {index - 1}"
        for table in actions, entries:
            _require(_is_shuffle(table), f"{name} is not one to one")
        for visit in _unfinished(visits):
            mirrored = image(index, visit.state)
            legal = sorted(actions[visit.state.legal_actions])
            _require(legal == list(mirrored.legal_actions), f"{name} changes what is legal {visit}")
            _require(
                State(game, mirrored.array, actions[visit.action])
                == image(index, State(game, visit.state.array, visit.action)),
                f"{name} does not commute with {game.actions[visit.action]} {visit}",
            )


def _heuristic(game: Game, visits: list[Visit]) -> None:
    """The heuristic never claims as much as a win or a loss."""
    for visit in _unfinished(visits):
        for seat in range(game.seats):
            value = visit.state.heuristic(seat)
            _require(-1 < value < 1, f"the heuristic is {value} {visit}: pass it through squash()")


def _pictures(game: Game, visits: list[Visit]) -> None:
    """Every position has a picture, on which clicks tell the legal moves apart."""
    for visit in visits[: 3 * game.longest]:
        picture = visit.state.picture()
        _require(picture.shapes, f"the picture is empty {visit}")
        text = game.rules.text(visit.state.array.copy())
        _require(isinstance(text, str | None), f"text() must give a string or None {visit}")
        targets = {shape.target for shape in picture.shapes}
        clicks = [c for c in picture.clicks_for(visit.state.legal_moves()).values() if c]
        for missing in {target for sequence in clicks for target in sequence} - targets:
            raise Broken(f"no shape has the target {missing!r} {visit}")
        clicks.sort()
        for shorter, longer in itertools.pairwise(clicks):
            _require(longer[: len(shorter)] != shorter, f"{shorter} begins two moves {visit}")


CHECKS: tuple[Check, ...] = (
    _seats_and_returns,
    _move_names,
    _repeatable,
    _observations,
    _policy_layout,
    _symmetries,
    _heuristic,
    _pictures,
)


def _unfinished(visits: list[Visit]) -> list[Visit]:
    return [visit for visit in visits if not visit.state.is_over]


def _is_shuffle(table: Table) -> bool:
    return sorted(table) == list(range(len(table)))


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise Broken(problem)


def _attempt(check: Check, game: Game, visits: list[Visit]) -> Result:
    claim = str(check.__doc__)
    try:
        check(game, visits)
    except Broken as broken:
        return Result(claim, str(broken))
    except Exception as error:  # the game's own code, which may raise anything
        return Result(claim, explain(error, type(game.rules)))
    return Result(claim, None)
