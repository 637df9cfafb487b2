"""The usual mistakes in a `PythonGame`, found by playing its own objects, each with its line."""

import contextlib
import itertools
import random
import re
import sys
import sysconfig
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pencilzero.envs.checking.diagnosis import quote
from pencilzero.envs.checking.playouts import Broken
from pencilzero.envs.checking.references import Place
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.plain.faults import after, blaming, is_ours, place_of
from pencilzero.envs.plain.members import Members, Position, has_method
from pencilzero.envs.plain.positions import is_hashable
from pencilzero.envs.plain.rules import attributes_of
from pencilzero.envs.plain.trial import ENDLESS_REMEDY, Stop, random_game, try_out
from pencilzero.envs.plain.viewing import reading_of, symmetries_of

_DRAWS_A_NUMBER = re.compile(r"random|rng\b|choices?\(|shuffle|randint|randrange|secrets|time\(")
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_USE_CHANCE = (
    "Remedy: make chance a mover. Set to_move to kit.CHANCE, and list the outcomes in "
    "legal_moves() and chances()."
)
_COPY = (
    "Remedy: change only a copy. copy.copy shares lists and arrays, so copy each one that a move "
    "changes, or use copy.deepcopy."
)
_TRIES_A_GAME = 300


class Sample(NamedTuple):
    """The random games to check on: one for each seed, until they have so many moves."""

    members: Members
    seeds: range
    moves: float


class _View(NamedTuple):
    """What a position shows of itself. Each field has the name of the member that gives it."""

    to_move: int
    legal_moves: list[int]
    observation: bytes | None
    chances: dict[int, float] | None
    returns: tuple[float, ...] | None


def keeps_to_the_interface(sample: Sample) -> None:
    """In random games, no member fails, play() leaves its position alone, and nothing is random."""
    members, played = sample.members, 0
    for seed in sample.seeds:
        generators = [_shared_generators()]
        with blaming(members.kind, moves := list[str]()):
            views = [_view(members, stop.position) for stop in random_game(members, seed, moves)]
        generators.append(_shared_generators())
        if difference := _replayed(members, seed, views):
            raise Broken(_cause(members, seed, *difference))
        # A draw that seldom matters shows only here. A seeded one leaves the same state each time.
        if generators[0] != generators[1] != _shared_generators():
            _refuse_any_draw(members, seed)
        if (played := played + len(views)) >= sample.moves:
            return


def tells_positions_apart(sample: Sample) -> None:
    """Positions that __eq__ takes for the same are the same."""
    members, seen = sample.members, dict[Hashable, tuple[Stop, _View]]()
    for stop in _stops(sample) if is_hashable(members.kind) else ():
        with blaming(members.kind, stop.moves):
            view = _view(members, stop.position)
            twin, twins_view = seen.setdefault(stop.position, (stop, view))
        if view != twins_view:
            raise Broken(
                f"{place_of(members.kind, '__eq__')}: the positions {after(twin.moves)} and "
                f"{after(stop.moves)} are equal, but differ in {_differing(view, twins_view)}\n"
                f"Remedy: compare and hash{left_out(twin.position, stop.position)}."
            )


def always_ends(sample: Sample) -> None:
    """Games also end when the seats try to make them last."""
    members, rng = sample.members, random.Random(sample.seeds.start)
    if members.longest:
        return
    limit, tries = try_out(members).longest, _TRIES_A_GAME * len(sample.seeds)
    while tries > 0:
        with blaming(members.kind, moves := list[str]()):
            problem, tried = _stall(members, rng, limit, moves)
        if problem:
            place = place_of(members.kind, "legal_moves")
            raise Broken(f"{place}: the game can go on for ever: {problem}\n{ENDLESS_REMEDY}")
        tries -= tried


def symmetries_hold(sample: Sample) -> None:
    """Where a symmetry keeps the start, the image of a game is a game with the same result."""
    members = sample.members
    if not has_method(members.kind, "symmetries"):
        return
    images, sources = symmetries_of(members, reading_of(members).shape)
    for number, (image, source) in enumerate(zip(images[1:], sources[1:])):
        if problem := _asymmetry(sample, image, source):
            raise Broken(f"{place_of(members.kind, 'symmetries')}: symmetry {number} {problem}")


def left_out(first: Position, second: Position) -> str:
    """Name the attributes in which two positions differ, as the end of a sentence."""
    mine, theirs = attributes_of(first), attributes_of(second)
    names = [name for name in mine if _frozen(mine[name]) != _frozen(theirs.get(name))]
    return " all that decides the game" + (f" (they differ in {', '.join(names)})" if names else "")


def _stops(sample: Sample) -> Iterator[Stop]:
    played = 0
    for seed in sample.seeds:
        with blaming(sample.members.kind, moves := list[str]()):
            game = random_game(sample.members, seed, moves)
            stops = [stop._replace(moves=moves.copy()) for stop in game]
        yield from stops
        if (played := played + len(stops)) >= sample.moves:
            return


def _view(members: Members, position: Position) -> _View:
    mover, legal = members.turn(position)
    is_choice = bool(legal) and mover != CHANCE
    return _View(
        mover,
        legal,
        members.observation(position).tobytes() if is_choice else None,
        members.odds(position, legal) if mover == CHANCE else None,
        None if legal else members.returns(position),
    )


def _differing(first: _View, second: _View) -> str:
    return next(name for name, a, b in zip(_View._fields, first, second) if a != b)


def _replayed(members: Members, seed: int, views: list[_View]) -> tuple[int, bool] | None:
    """Play a game again as a search would, with several moves from each position.

    Returns where it first differs, if it does, and whether `play` changed its own position there.
    """
    number, moves, side_move = 0, list[str](), False
    try:
        for number, stop in enumerate(random_game(members, seed, moves)):
            if _view(members, stop.position) != views[number]:
                return number, False
            for action in () if stop.action is None else (stop.legal[0], stop.action):
                side_move = True
                moves.append(members.names[action])
                child = members.play(stop.position, stop.mover, action)
                if child is stop.position or _view(members, stop.position) != views[number]:
                    return number, True
                moves.pop()
            side_move = False
    except Exception:  # The first game went through, so this may be a symptom of a change.
        if not _changing_line(members, seed) and not _drawing_line(members, seed):
            with blaming(members.kind, moves):
                raise
        return number, side_move
    return None


def _cause(members: Members, seed: int, number: int, has_changed: bool) -> str:
    """Find the line to blame for a game that went differently the second time."""
    drawing, changing = _drawing_line(members, seed), _changing_line(members, seed)
    if drawing and not (has_changed and changing):
        return _hidden_chance(drawing)
    if changing:
        return f"{quote(changing)}: this changes the position that play() was called on\n{_COPY}"
    if drawing := _first_line(members.new_start, _draws_a_number):
        return _hidden_chance(drawing)
    if has_changed:
        problem = "play() changes or returns the position that it was called on"
        return f"{place_of(members.kind, 'play')}: {problem}\n{_COPY}"
    return (
        f"{place_of(members.kind, 'play' if number else '__init__')}: the same {number} moves led "
        "to two different positions\nRemedy: keep all that changes in the position, and nothing in "
        "a global, a class attribute or a default argument."
    )


def _refuse_any_draw(members: Members, seed: int) -> None:
    if drawing := _drawing_line(members, seed):
        raise Broken(_hidden_chance(drawing))


def _hidden_chance(place: Place) -> str:
    problem = "this is random, but the same moves must always lead to the same position"
    return f"{quote(place)}: {problem}\n{_USE_CHANCE}"


def _drawing_line(members: Members, seed: int) -> Place | None:
    """Return the first line of a game, after the constructor, that looks like a random draw."""
    stops = random_game(members, seed, [])
    start = next(stops)
    return _first_line(
        lambda: [_view(members, stop.position) for stop in itertools.chain([start], stops)],
        _draws_a_number,
    )


def _draws_a_number(place: Place) -> bool:
    return bool(_DRAWS_A_NUMBER.search(quote(place).partition("`")[2].partition("#")[0]))


def _changing_line(members: Members, seed: int) -> Place | None:
    """Return the first line in a game with which `play` changes the position it is called on."""
    with contextlib.suppress(Exception):
        for stop in random_game(members, seed, []):
            if stop.action is not None and (place := _changing_line_at(members, stop, stop.action)):
                return place
    return None


def _changing_line_at(members: Members, stop: Stop, action: int) -> Place | None:
    def held() -> Hashable:
        shared = [v for v in vars(members.kind).values() if isinstance(v, list | dict | np.ndarray)]
        return _frozen([attributes_of(stop.position), shared])

    before = held()
    place = _first_line(
        lambda: members.play(stop.position, stop.mover, action), lambda _: held() != before
    )
    return place if held() != before else None  # A change that is undone again does no harm.


def _first_line(work: Callable[[], object], is_guilty: Callable[[Place], bool]) -> Place | None:
    """Do some work, and return the first line of the user's after which `is_guilty` holds."""
    found: list[Place] = []
    last: Place | None = None

    def trace(frame: Any, event: str, _: object) -> Any:
        nonlocal last
        file = frame.f_code.co_filename
        if found or is_ours(frame) or file.startswith((*_LIBRARIES, "<frozen")):
            return None
        if last and is_guilty(last):
            found.append(last)
        if event == "line":
            last = file, frame.f_lineno
        elif event == "return" and (caller := frame.f_back) and caller.f_trace:
            last = caller.f_code.co_filename, caller.f_lineno
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        with contextlib.suppress(Exception):  # Only the place is wanted here.
            work()
    finally:
        sys.settrace(before)
    return found[0] if found else None


def _frozen(value: Any, depth: int = 8) -> Hashable:
    """Return a hashable copy of what a value holds."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, int | float | str | bytes | None) or not depth:
        return repr(value)
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if isinstance(value, dict):
        return frozenset((key, _frozen(item, depth - 1)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(_frozen(item, depth - 1) for item in value)
    held = {} if callable(value) else attributes_of(value)
    return _frozen(held, depth - 1) if held else repr(value)


def _shared_generators() -> tuple[Any, ...]:
    _, words, *rest = np.random.get_state()
    return random.getstate(), np.asarray(words).tobytes(), rest


def _stall(members: Members, rng: random.Random, limit: int, moves: list[str]) -> tuple[str, int]:
    """Play a game that avoids every move that ends it. Returns any problem, and the moves tried.

    In half of these games the seats are stubborn, and always prefer the same moves.
    """
    ranks = [rng.random() for _ in members.names] if rng.random() < 0.5 else None
    key_of = (lambda position: position) if is_hashable(members.kind) else _frozen
    position, reached, tried = members.start, dict[Hashable, int](), 1
    while len(moves) <= limit:
        reached[key_of(position)] = len(moves)
        mover, legal = members.turn(position)
        going_on = []
        for action in legal if len(legal) <= 16 else rng.sample(legal, 16):
            moves.append(members.names[action])
            child, tried = members.play(position, mover, action), tried + 1
            if (first := reached.get(key_of(child))) is not None:
                circle = f"the moves '{' '.join(moves[first:])}' lead back to the same position"
                return f"{after(moves[:first])}, {circle}", tried
            if members.turn(child)[1]:
                going_on.append((ranks[action] if ranks else rng.random(), action, child))
            moves.pop()
        if not going_on:
            return "", tried
        _, action, position = min(going_on)
        moves.append(members.names[action])
    return f"it is not over {after(moves)}", tried


def _asymmetry(sample: Sample, image: Any, source: Any) -> str:
    """Play each game's image beside it, as far as the first dice, whose images are not known."""
    members, mirrored = sample.members, None
    for stop in _stops(sample):
        mirrored = mirrored if stop.moves else members.start
        if mirrored is None or stop.mover == CHANCE:
            mirrored = None
            continue
        with blaming(members.kind, stop.moves):
            view, seen = _view(members, stop.position), _view(members, mirrored)
            turned = (
                view.observation and np.frombuffer(view.observation, np.float32)[source].tobytes()
            )
            legal = sorted(image[stop.legal].tolist())
            if (wanted := view._replace(legal_moves=legal, observation=turned)) != seen:
                member = _differing(wanted, seen)
                return f"does not hold for {member} {after(stop.moves)}" if stop.moves else ""
            if stop.action is not None:
                mirrored = members.play(mirrored, stop.mover, int(image[stop.action]))
    return ""
