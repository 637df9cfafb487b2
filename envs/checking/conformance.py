"""What must hold for every game, checked on seeded random games. Each failure says what to mend."""

import contextlib
import itertools
import math
import random
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pencilzero.base.errors import GameError, UserError
from pencilzero.envs.checking import plain
from pencilzero.envs.checking.diagnosis import DETERMINISM, explain, quote
from pencilzero.envs.checking.off_board import stays_on_board
from pencilzero.envs.checking.playouts import Broken, Endless, Visit, random_games, stall
from pencilzero.envs.checking.references import references
from pencilzero.envs.checking.theory import theory_holds
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE, MAX_SEATS, Stuck, Table
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.core.symmetry import transform
from pencilzero.envs.plain.faults import place_of
from pencilzero.envs.plain.rules import PlainRules

_QUICK_GAMES, _QUICK_MOVES = 100, 3000
_TRIES_A_GAME = 500
_CHANCE = {id(f) for module in (np.random, random) for f in vars(module).values() if callable(f)}


class Result(NamedTuple):
    claim: str
    problem: str | None


Check = Callable[[Game, list[Visit]], None]


def check_game(game: Game, games: int = 30, seed: int = 0) -> Iterator[Result]:
    """Run every check. A failure among the first three leaves out the rest, which rely on them."""

    def play(game: Game, visits: list[Visit]) -> None:
        """Random games end within the declared length, and no hook fails in them."""
        visits.extend(random_games(game, games, seed))

    visits: list[Visit] = []
    is_compiled = game.rules.is_compiled
    first = _foundations(game, play, visits) if is_compiled else [_attempt(play, game, visits)]
    for result in first:
        yield result
        if result.problem:
            return
    for check in CHECKS if is_compiled else _PLAIN_CHECKS:
        yield _attempt(check, game, visits)


def check_class(
    rules: PlainRules, games: int, seed: int, moves: float = math.inf, is_quick: bool = False
) -> Iterator[Result]:
    """Check a `PythonGame` on its own objects, up to its first failure. `check_game` does the rest.

    With `is_quick`, only the faults that would make an answer wrong are looked for.
    """
    sample = plain.Sample(rules.members, range(seed, seed + games), moves)
    checks = [plain.keeps_to_the_interface, plain.tells_positions_apart]
    for check in checks if is_quick else [*checks, plain.always_ends, plain.symmetries_hold]:
        try:
            check(sample)
        except (Broken, GameError, UserError) as error:
            yield Result(str(check.__doc__), str(error))
            return
        yield Result(str(check.__doc__), None)


def grave_fault(game: Game) -> str | None:
    """The first fault, in a few games, that could corrupt memory or make an answer wrong.

    A game without an end is not among those, since whatever plays it stops at `longest()`.
    """

    def play(game: Game, visits: list[Visit]) -> None:
        for seed in range(_QUICK_GAMES // 2):
            with contextlib.suppress(Endless):
                room = _QUICK_MOVES - len(visits)
                visits.extend(itertools.islice(random_games(game, 2, seed), room))

    visits: list[Visit] = []
    problems = (result.problem for result in _foundations(game, play, visits))
    return next(filter(None, problems), None) or _attempt(theory_holds, game, visits).problem


def _foundations(game: Game, play: Check, visits: list[Visit]) -> Iterator[Result]:
    played = _attempt(play, game, visits)
    yield _attempt(_deterministic, game, visits)  # first, since chance looks like any other fault
    yield played
    yield _attempt(_indices, game, visits)


def _deterministic(game: Game, visits: list[Visit]) -> None:
    """The rules are deterministic: a move always has the same result."""
    # Search and the solver take a move to have one result, so chance would make them wrong.
    hooks = game.rules.hooks
    drawn = [use for use in references([hooks.legal, hooks.apply]) if id(use.value) in _CHANCE]
    # A hook that seeds the generator from its state may well be deterministic.
    if drawn and not any(use.value in (np.random.seed, random.seed) for use in drawn):
        raise Broken(f"{quote(drawn[0].place)}: this draws a random number, but {DETERMINISM}")
    for before, after in itertools.pairwise(visits):
        if after.moves:
            again = State(game, before.state.array, before.action)
            if again != after.state or again.legal_moves() != after.state.legal_moves():
                raise Broken(f"apply or legal gives two results {before.with_move}: {DETERMINISM}")


def _no_cycle(game: Game, visits: list[Visit]) -> None:
    """Games also end within that length when the seats try to make them last."""
    if (counter := game.rules.tie_counter) is not None:
        for visit in visits:
            counted = visit.state.array[counter] == len(visit.moves)
            _require(counted, f"the tie_counter is wrong {visit}: no hook or start may change it")
    starts = [visit.state for visit in _unfinished(visits) if not visit.moves]
    rng, tries = np.random.default_rng(0), _TRIES_A_GAME * len(starts)
    for start in starts:
        tries = stall(start, rng, tries)


def _indices(game: Game, visits: list[Visit]) -> None:
    """The mover is a seat or chance, OFF_BOARD is no index, and each symmetry is one to one."""
    _require(1 <= game.seats <= MAX_SEATS, f"seats must be from 1 to {MAX_SEATS}")
    for visit in _unfinished(visits):
        mover = visit.state.to_move
        _require(CHANCE <= mover < game.seats, f"there is no seat {mover}, the mover {visit}")
        if mover == CHANCE:
            unlisted = set(visit.state.legal_moves()) - set(game.outcomes)
            problem = f"chance plays {min(unlisted, default='')!r} {visit}"
            _require(not unlisted, f"{problem}: list its moves in outcomes(), or name a seat")
    stays_on_board(game, _choices(visits))
    tables = game.symmetries
    for index, images in enumerate(zip(tables.actions, tables.entries), -1):
        _require(all(map(_is_shuffle, images)), f"symmetry {index} is not one to one")
    for symmetry, visit in zip(itertools.cycle(range(len(tables.actions))), visits):
        transform(tables, symmetry, visit.state.array.copy(), np.empty_like(visit.state.array))


def _seats_and_returns(game: Game, visits: list[Visit]) -> None:
    """The seats take turns, and returns are of the right kind."""
    stuck = game.rules.when_stuck()
    needs = {Stuck.LOSES: 2, Stuck.WINS: 2, Stuck.FAILS: 1}.get(stuck, game.seats)
    _require(game.seats == needs, f"Stuck.{stuck.name} is for games with {needs} seat(s)")
    for visit in visits:
        if not visit.state.is_over:
            continue
        returns = visit.state.returns
        if game.is_graded:
            right = visit.state.winner is None or returns[visit.state.winner] == max(returns)
        elif game.seats == 1:
            right = returns[0] == 1 or -1 <= returns[0] <= 0
        else:
            right = max(returns) in (0, 1) and math.isclose(sum(returns), 0, abs_tol=1e-9)
        _require(right, f"the returns are {returns} {visit}: call win() with a seat, or tie()")
    _require(len(game.rules.seat_names) >= game.seats, "seat_names must name every seat")
    if game.seats > 1 and max(len(visit.moves) for visit in visits) > game.seats:
        movers = {visit.state.to_move for visit in _choices(visits)}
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
    for name, method in ("setup", game.rules.setup), ("tables", game.rules.tables):
        _require(_equal(method(), method()), f"{name}() varies, but {DETERMINISM}")
    _require(game.generate(1, 0.5) == game.generate(1, 0.5), "generate must use only its rng")
    for visit in _unfinished(visits):
        again = State(game, visit.state.array)
        same = again == visit.state and again.legal_moves() == visit.state.legal_moves()
        _require(same, f"legal changes the state, or gives other moves each time, {visit}")
        engine, entry = game._linked
        array = visit.state.array.copy()
        planes = game._linked.observation(array, game.encoding)
        _require(np.array_equal(array, visit.state.array), f"encode changes the state {visit}")
        estimate = entry.estimate(array, engine.words, 0)
        _require(np.array_equal(array, visit.state.array), f"heuristic changes the state {visit}")
        same = _equal((planes, estimate), (visit.state.observation(), visit.state.heuristic(0)))
        _require(same, f"encode or heuristic gives two results {visit}: {DETERMINISM}")


def _observations(game: Game, visits: list[Visit]) -> None:
    """Positions that differ in what matters have different observations."""
    rng = np.random.default_rng(0)
    seen: dict[bytes, Visit] = {}
    for visit in visits:
        observation = visit.state.observation()
        _require(np.abs(observation).max() <= 16, f"a plane is not finite, or exceeds 16, {visit}")
        if visit.state.is_over or visit.state.to_move == CHANCE:
            continue
        twin = seen.setdefault(observation.tobytes(), visit)
        tries = range(4 if twin.state != visit.state else 0)
        if not all(_same_future(twin.state, visit.state, rng) for _ in tries):
            raise Broken(_blind_spot(game.rules, twin, visit))


def _blind_spot(rules: Rules, twin: Visit, visit: Visit) -> str:
    problem = (
        f"the network sees the same planes {twin} and {visit}, but the games go on differently"
    )
    if not isinstance(rules, PlainRules):
        counter = "" if rules.tie_counter is None else ", such as the tie_counter"
        return f"{problem}: add a plane for what differs{counter}"
    wanted = plain.left_out(*(rules.position_of(each.state.array) for each in (twin, visit)))
    return f"{place_of(rules.kind, 'observation')}: {problem}\nRemedy: show{wanted}."


def _same_future(first: State, second: State, rng: np.random.Generator) -> bool:
    """Whether one random line plays out alike from both, as each one's mover sees it."""
    game, shift = first.game, second.to_move - first.to_move
    for _ in range(game.longest):
        if first.is_over or second.is_over:
            break
        mover = CHANCE if first.to_move == CHANCE else (first.to_move + shift) % game.seats
        if mover != second.to_move or not np.array_equal(first.legal_actions, second.legal_actions):
            return False
        if not np.allclose(list(first.chances().values()), list(second.chances().values())):
            return False
        action = rng.choice(first.legal_actions)
        first, second = State(game, first.array, action), State(game, second.array, action)
    over = first.is_over and second.is_over
    return over and tuple(np.roll(first.returns, shift)) == second.returns


def _policy_layout(game: Game, visits: list[Visit]) -> None:
    """The encoding gives each action its own place on the policy map."""
    encoding, reflection = game.encoding, game.encoding.reflection
    named = [encoding.focus, reflection and reflection.plane, *(encoding.symbols or ())]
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
    for visit in _choices(visits):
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

    for index, actions in enumerate(tables.actions):
        name = f"symmetry {index - 1}"
        for visit in _unfinished(visits):
            mirrored = image(index, visit.state)
            legal = sorted(actions[visit.state.legal_actions])
            _require(legal == list(mirrored.legal_actions), f"{name} changes what is legal {visit}")
            odds = {actions[game.action(m)]: p for m, p in visit.state.chances().items()}
            is_fair = np.allclose([odds[a] for a in sorted(odds)], [*mirrored.chances().values()])
            _require(is_fair, f"{name} changes the odds {visit}")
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


def _narrowing(game: Game, visits: list[Visit]) -> None:
    """The hook narrow keeps only legal moves, and drops no win at once for a lesser move."""
    for visit in _unfinished(visits) if game.rules.hooks.narrow else ():
        state, kept = visit.state, set(visit.state.narrowed_actions().tolist())
        _require(kept <= set(state.legal_actions.tolist()), f"narrow marks an illegal move {visit}")
        ends = {action: State(game, state.array, action) for action in state.legal_actions.tolist()}
        wins = {
            action for action, end in ends.items() if end.is_over and end.winner == state.to_move
        }
        _require(not wins or len(kept) == 1 or wins & kept, f"narrow drops every win {visit}")


def _pictures(game: Game, visits: list[Visit]) -> None:
    """Every position can be shown, and on any picture clicks tell the legal moves apart."""
    is_drawn = bool(game.initial().picture().shapes)
    for visit in visits[: 3 * game.longest]:
        picture = visit.state.picture()
        _require(picture.shapes or not is_drawn, f"the picture is empty {visit}")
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
    _no_cycle,
    _seats_and_returns,
    _move_names,
    _repeatable,
    _observations,
    _policy_layout,
    _symmetries,
    _heuristic,
    _narrowing,
    _pictures,
    theory_holds,
)
_PLAIN_CHECKS: tuple[Check, ...] = _observations, _policy_layout, _heuristic, _pictures


def _unfinished(visits: list[Visit]) -> list[Visit]:
    return [visit for visit in visits if not visit.state.is_over]


def _choices(visits: list[Visit]) -> list[Visit]:
    """Return the visits where a seat is to move."""
    return [visit for visit in _unfinished(visits) if visit.state.to_move != CHANCE]


def _equal(first: Any, second: Any) -> bool:
    """Whether two numbers, arrays or nested tuples of them are the same."""
    if isinstance(first, tuple):
        return all(map(_equal, first, second))
    return np.array_equal(first, second, equal_nan=True)


def _is_shuffle(table: Table) -> bool:
    return sorted(table) == list(range(len(table)))


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise Broken(problem)


def _attempt(check: Check, game: Game, visits: list[Visit]) -> Result:
    claim = str(check.__doc__)
    try:
        check(game, visits)
    except (Broken, GameError) as broken:
        return Result(claim, str(broken))
    except Exception as error:  # the game's own code, which may raise anything
        return Result(claim, explain(error, type(game.rules)))
    return Result(claim, None)
