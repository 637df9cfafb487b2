"""The classes `Game` and `State`, through which Python plays any game."""

from __future__ import annotations

import importlib
import json
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.caching import cached_property
from pencilzero.base.errors import UserError, errors_in, wrong_type
from pencilzero.envs.core.behaviour import DIGEST, digest_of
from pencilzero.envs.core.engine import Engine, Link, link
from pencilzero.envs.core.entries import NARROW, NO_ACTION
from pencilzero.envs.core.instances import FIXED, OPTION, AnyInstance
from pencilzero.envs.core.layout import (
    CHANCE,
    DRAWN,
    HEADER,
    MOVER,
    ONGOING,
    OUTCOME,
    WON,
    Ints,
    Stuck,
    pick,
    verdict,
)
from pencilzero.envs.core.options import as_stored, declared_options, parse_options
from pencilzero.envs.core.picture import Picture
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.core.symmetry import SymmetryTables, stack_symmetries
from pencilzero.envs.notation import diagrams
from pencilzero.envs.theory.kinds import Formula, Theory

ENDLESS_REMEDY = "if it can go on for ever, declare a draw at that limit with tie_counter"
PLAIN_ENDLESS_REMEDY = "give the class `longest`, the number of moves after which it is a draw"
_MOST_COUNTED = np.iinfo(np.int16).max


class Game:
    """A game with its options settled. `pz.make` returns one.

    Two games are equal if their rules and options are. The rules are compiled when first needed.

    Attributes:
        name: What `pz.make` and `env=` call the game.
        rules: The instance of `kit.Rules` that defines it.
        seats: The number of players. Seat 0 moves first.
        actions: The name of every move. A move's index in this list is its action.
        outcomes: Those of the moves that chance plays. A game without dice has none.
        encoding: The names and the shape of an observation's planes.
        longest: The most moves that one game can have.
        usual_longest: About how long games get, which is less where `longest` is only a limit.
    """

    def __init__(self, rules: Rules) -> None:
        if not isinstance(rules, Rules):
            raise wrong_type("rules", "an instance of kit.Rules (pz.make takes a name)", rules)
        self.rules = rules
        self.name = rules.name
        self.seats = rules.seats
        self.actions = list(rules.actions())
        self.outcomes = list(rules.outcomes())
        self.encoding = rules.encoding()
        self.longest, self.usual_longest = int(rules.longest()), int(rules.usual_longest())
        self._start = np.array(rules.setup(), np.int16)
        self.state_size = len(self._start)
        self._numbers = {_fold(name): action for action, name in enumerate(self.actions)}
        variants = rules.move_variants.items()
        self._numbers |= {word: self._numbers[of] for word, of in variants if of in self._numbers}
        for outcome in set(self.outcomes) - set(self.actions):
            raise UserError(f"outcomes() names {outcome!r}, which actions() must list too")
        if rules.tie_counter is not None:
            self._check_counter(rules.tie_counter)

    @property
    def options(self) -> dict[str, Any]:
        """The value of every option, as JSON holds it. A file option holds the file's text."""
        names = declared_options(type(self.rules))
        return json.loads(json.dumps({name: getattr(self.rules, name) for name in names}))

    @property
    def engine(self) -> Engine:
        """The compiled rules, as a kernel takes them."""
        return self._linked.engine

    @cached_property
    def symmetries(self) -> SymmetryTables:
        """The game's symmetries as tables for compiled code, beginning with the identity."""
        return stack_symmetries(self.rules.symmetries(), self.state_size, len(self.actions))

    @cached_property
    def theory(self) -> Theory | None:
        """The rules' theory, or None if they have none that holds for these options."""
        if self.has_chance or self.is_graded:  # A theory knows only who wins.
            return None
        theory = self.rules.theory()
        knows_misere = isinstance(theory, Formula) and theory.wins_misere is not None
        return None if self.is_misere and not knows_misere else theory

    @property
    def is_misere(self) -> bool:
        """Whether the seat that has no move left wins."""
        return self.rules.when_stuck() == Stuck.WINS

    @property
    def has_chance(self) -> bool:
        """Whether the game has dice, or any other moves of chance."""
        return bool(self.outcomes)

    @property
    def is_graded(self) -> bool:
        """Whether the returns say more than who won, as with `payoff=margin`."""
        return self.rules.is_graded()

    @property
    def has_random_starts(self) -> bool:
        """Whether `generate` gives fresh starts, as in a puzzle or with `instances=random`."""
        return type(self.rules).generate is not Rules.generate

    @property
    def has_difficulty(self) -> bool:
        """Whether `generate` gives puzzles that range from easy to hard."""
        return self.has_random_starts and not isinstance(self.rules, AnyInstance)

    def initial(self) -> State:
        """Return the state at the start of the game."""
        return State(self, self._start)

    def generate(self, seed: int | np.random.Generator, difficulty: float = 1.0) -> State:
        """Return a random start, which is always the same for one seed and difficulty.

        `difficulty` runs from 0 to 1, and matters only in puzzles. A game without random starts
        returns its only start. Raises ValueError for a difficulty outside that range.
        """
        if not isinstance(difficulty, numbers.Real):
            raise wrong_type("difficulty", "a number from 0 to 1", difficulty)
        if not 0 <= difficulty <= 1:
            raise UserError(f"difficulty must be from 0 to 1, not {difficulty}")
        return State(self, self.rules.generate(generator_of(seed), difficulty))

    def position(self, diagram: str, to_move: int | str | None = None) -> State:
        """Return the state that a diagram shows. It need not be one that play can reach.

        `to_move` is a seat, by number or name. Without it, the diagram or its stones decide. Raises
        ValueError if the diagram cannot be read, or shows something that the rules forbid.
        """
        if not isinstance(diagram, str):
            raise wrong_type("diagram", "text, with a line for each row", diagram)
        marks, said = diagrams.read_diagram(self.rules, diagram)
        mover = said if to_move is None else to_move
        return State(self, diagrams.settled(self.rules, marks, mover))

    def spelling(self, move: str) -> str:
        """Return a move as the game writes it. Raises ValueError if there is no such move."""
        action = self.action(move)
        return _fold(move) if _fold(move) in self.rules.move_variants else self.actions[action]

    def action(self, move: str) -> int:
        """Return the index in `actions` of a move in any letter case, or raise ValueError."""
        number = self._numbers.get(_fold(move))
        if number is None:
            raise UserError(f"{move!r} is not a move in {self.name}. {self.rules.notation}".strip())
        return number

    def identity(self) -> dict[str, Any]:
        """Return what a stored agent or log must record to know its game again.

        For a user's own game that includes a digest of how it plays. The built-in games need none,
        since tests hold their rules fixed.
        """
        is_built_in = type(self.rules).__module__.startswith("pencilzero.envs.")
        is_built_in &= self.rules.is_compiled  # Another library's game may change with its version.
        return self._declared() | ({} if is_built_in else {DIGEST: digest_of(self.rules)})

    def difference(self, other: Mapping[str, Any], *, instance: bool = False) -> str | None:
        """Return how another game differs from this one, in words, or None if its agents fit.

        `other` is that game's `identity()`. Options that change only the instance count only if
        `instance` is set. If `other` has a digest, these rules must still play in that way when
        they are given its options.
        """
        mine = self._declared()
        if not (isinstance(other, Mapping) and mine.keys() <= other.keys()):
            raise wrong_type("other", "a game's identity()", other)
        is_namesake = (other["name"], other["rules_version"]) == (self.name, self.rules.version)
        if is_namesake and DIGEST in other and (change := self._change_since(other)):
            return change
        pairs = [("game", other["name"], self.name)]
        pairs += [("rules version", other["rules_version"], mine["rules_version"])]
        if isinstance(self.rules, AnyInstance) or OPTION not in mine["options"]:
            theirs, ours = (own["options"].get(OPTION, FIXED) for own in (other, mine))
            pairs += [(OPTION, theirs, ours)]
        pairs += [
            (name, other["options"].get(name, declared.default), mine["options"][name])
            for name, declared in declared_options(type(self.rules)).items()
            if instance or declared.changes != "instance"
        ]
        sizes = "seats", "observation_shape", "action_count"
        pairs += [(key.replace("_", " "), other[key], mine[key]) for key in sizes]
        for what, theirs, ours in pairs:
            if json.dumps(theirs) != json.dumps(ours):
                return f"its {what} is {_brief(theirs)}, not {_brief(ours)}"
        return None

    def _declared(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "rules_version": self.rules.version,
            "options": self.options,
            "seats": self.seats,
            "observation_shape": list(self.encoding.shape),
            "action_count": len(self.actions),
        }

    def _change_since(self, other: Mapping[str, Any]) -> str | None:
        kind, mine = type(self.rules), self.options
        options = {name: value for name, value in other["options"].items() if name in mine}
        if options == mine:
            digest = digest_of(self.rules)
        else:
            try:
                digest = digest_of(kind(**parse_options(kind, self.name, as_stored(options))))
            except Exception as error:  # the game's own code, which may raise anything
                return f"the rules of {self.name} no longer work with its options ({error})"
        if digest == other[DIGEST]:
            return None
        return f"the rules, moves or planes of {self.name} have changed since it was made"

    def _check_counter(self, field: object) -> None:
        if not _is_index(field, HEADER, self.state_size):
            raise wrong_type("tie_counter", "one of the state's fields, from kit.fields", field)
        if self._start[field] != 0:
            raise UserError("the field that tie_counter names must be 0 in setup()")
        if not 1 <= self.longest <= _MOST_COUNTED:
            raise UserError(f"with a tie_counter, longest() must be from 1 to {_MOST_COUNTED:,}")

    @cached_property
    def _linked(self) -> Link:
        return link(self.rules)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Game) and self.rules == other.rules)

    def __hash__(self) -> int:
        return hash(self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.rules,)  # an engine's addresses mean nothing in another process

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={_brief(value)}" for name, value in self.options.items())
        return f"{self.name}({options})"


class State:
    """A position in a game, with the seat to move. It is immutable and hashable.

    Get one from `Game.initial`, `Game.generate` or `Game.position`, and the next from `play`.
    """

    __slots__ = "_array", "_game", "_legal", "_played"

    def __init__(self, game: Game, array: Ints, action: int = NO_ACTION) -> None:
        """Make the state that `array` holds or, given a legal action, the one that follows it."""
        require_game(game)
        if not _is_index(action, NO_ACTION, len(game.actions)):
            raise wrong_type("action", "a place in game.actions", action)
        try:
            own = np.array(array, np.int16)
        except (TypeError, ValueError, OverflowError):
            raise wrong_type("array", "a row of 16-bit integers", array) from None
        if own.shape != (game.state_size,):
            raise ValueError(f"a state of {game} has {game.state_size} entries, not {own.shape}")
        legal = game._linked.play(own, action)
        own.flags.writeable = legal.flags.writeable = False
        self._game, self._array, self._legal = game, own, legal
        self._played = 0  # the calls of `play` that led here; no part of the position

    @property
    def game(self) -> Game:
        """The game that this is a position of."""
        return self._game

    @property
    def array(self) -> Ints:
        """The position as a read-only array of 16-bit integers. A kernel needs a copy."""
        return self._array

    @property
    def legal_actions(self) -> NDArray[np.int32]:
        """The indices in `game.actions` of the legal moves, in rising order."""
        return self._legal

    @property
    def to_move(self) -> int:
        """The number of the seat to move, from 0, or `pz.CHANCE` where dice are next."""
        return int(self._array[MOVER])

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._array[OUTCOME] != ONGOING)

    @property
    def returns(self) -> tuple[float, ...]:
        """Each seat's result, from -1 to 1. Raises ValueError if the game is not over."""
        if not self.is_over:
            raise UserError("the game is not over, so it has no returns yet")
        return tuple(self._game._linked.returns(self._array.copy()).tolist())

    @property
    def winner(self) -> int | None:
        """The seat that has won, or None in a draw, a failed puzzle or a game that is not over."""
        found = verdict(int(self._array[OUTCOME]))
        return found - WON if WON <= found < DRAWN else None

    @property
    def scores(self) -> tuple[float, ...] | None:
        """Each seat's points, or None if the game is not over or counts none."""
        points = self._game.rules.scores(self._array.copy()) if self.is_over else None
        return None if points is None else tuple(np.asarray(points).tolist())

    def chances(self) -> dict[str, float]:
        """Return the probability of each outcome where dice are next, and else nothing."""
        if self.to_move != CHANCE:
            return {}
        odds = self._game._linked.chances(self._array.copy(), self._legal)
        return dict(zip(self.legal_moves(), odds.tolist(), strict=True))

    def roll(self, luck: np.random.Generator | float) -> str:
        """Return an outcome of the dice, drawn by its odds. It is not played.

        `luck` is a NumPy generator, or a number from 0 to 1, which always gives the same outcome.
        Raises ValueError unless dice are next.
        """
        if self.to_move != CHANCE:
            raise UserError("no dice are to be rolled here: to_move is not pz.CHANCE")
        uniform = luck.random() if isinstance(luck, np.random.Generator) else luck
        if not (isinstance(uniform, float | np.floating) and 0 <= uniform <= 1):
            raise wrong_type("luck", "a NumPy Generator, or a float from 0 to 1", luck)
        odds = self._game._linked.chances(self._array.copy(), self._legal)
        return self.name_of(self._legal[pick(odds, len(odds), float(uniform))])

    def after_chance(self, rng: np.random.Generator) -> State:
        """Return the state after rolling until a seat is to move, or the game is over."""
        state = self
        while state.to_move == CHANCE:
            state = state.play(state.roll(rng))
        return state

    def random_move(self, rng: np.random.Generator) -> str:
        """Return a legal move: by the odds where dice are next, and else any with equal odds."""
        if self.is_over:
            raise UserError("the game is over, so it has no moves")
        if self.to_move == CHANCE:
            return self.roll(rng)
        return self.name_of(rng.choice(self._legal))

    def narrowed_actions(self) -> NDArray[np.int32]:
        """Return the legal actions that the game's hook `narrow` leaves for a search to try."""
        if len(self.legal_actions) < 2 or self.to_move == CHANCE:
            return self.legal_actions
        return self.game._linked.play(self.array.copy(), NARROW)

    def legal_moves(self) -> list[str]:
        """Return the names of the legal moves. There are none once the game is over."""
        names = self._names() or self._game.actions
        return [names[action] for action in self._legal.tolist()]

    def name_of(self, action: int) -> str:
        """Return the name of an action. In some games that depends on the position."""
        return (self._names() or {}).get(action) or self._game.actions[action]

    def action_of(self, move: str) -> int:
        """Return the action that a move names here. Raises ValueError if it names none."""
        if names := self._names():
            # Letter case counts only where it must, as between bxc3 and Bxc3 in chess.
            for spell in str, _fold, _bare:
                found = [action for action, name in names.items() if spell(name) == spell(move)]
                if len(found) == 1:
                    return found[0]
            if _fold(move) not in self._game._numbers:
                raise UserError(f"{move!r} is not among {_brief(' '.join(names.values()))}")
        return self._game.action(move)

    def spelling(self, move: str) -> str:
        """Return a move as the game writes it here. Raises ValueError if there is no such move."""
        return self.name_of(self.action_of(move)) if self._names() else self._game.spelling(move)

    def split_moves(self, text: str) -> list[str]:
        """Return the moves in a line of text that is to be played from here."""
        if not self._names():
            return self._game.rules.split_moves(text)
        # Names may hold spaces and commas, so each is found among the legal ones.
        state, words, moves = self, re.findall(r"[^\s,;]+", text), []
        while words and (count := state._words_in_a_move(words)):
            action = state.action_of(" ".join(words[:count]))
            moves.append(state.name_of(action))
            state, words = State(self._game, state._array, action), words[count:]
        return moves + words if moves else self._game.rules.split_moves(text)

    def legal_mask(self) -> NDArray[np.bool_]:
        """Return an array that says for each of `game.actions` whether it is legal."""
        mask = np.zeros(len(self._game.actions), np.bool_)
        mask[self._legal] = True
        return mask

    def observation(self) -> NDArray[np.float32]:
        """Return the planes that a network sees, in the shape `game.encoding.shape`.

        They are all zero where dice are next, since no network is asked there.
        """
        return self._game._linked.observation(self._array.copy(), self._game.encoding)

    def heuristic(self, seat: int) -> float:
        """Return minimax's estimate of an unfinished position for `seat`, between -1 and 1."""
        if not _is_index(seat, 0, self._game.seats):
            raise wrong_type("seat", f"a whole number from 0 to {self._game.seats - 1}", seat)
        engine, entry = self._game._linked
        return entry.estimate(self._array.copy(), engine.words, int(seat))

    def picture(self) -> Picture:
        """Return the shapes that show the position, and the clicks that make each move."""
        return self._game.rules.draw(self._array.copy())

    def diagram(self) -> str:
        """Return the position as text that `Game.position` reads, without who is to move."""
        return diagrams.write_diagram(self._game.rules, self._array)

    def play(self, move: str) -> State:
        """Return the state after a move. Raises ValueError, with the reason, if it is illegal."""
        if self.is_over:
            raise UserError(f"{move!r} is illegal: the game is over")
        action = self.action_of(move)
        if action not in self._legal:
            reason = self._why_illegal(action)
            raise UserError(f"{move!r} is illegal: {reason}")
        if self._played >= self._game.longest:
            remedy = f" that its longest() declares; {ENDLESS_REMEDY}"
            remedy = remedy if self._game.rules.is_compiled else f"; {PLAIN_ENDLESS_REMEDY}"
            limit = f"the {self._game.longest} moves"
            raise UserError(f"{self._game.name} goes on after {limit}{remedy}")
        after = State(self._game, self._array, action)
        if _fold(move) in self._game.rules.move_variants:
            array = after.array.copy()
            self._game.rules.play_variant(array, _fold(move))
            after = State(self._game, array)
        after._played = self._played + 1
        return after

    def play_all(self, moves: str | Iterable[str]) -> State:
        """Return the state after several moves, given as a list or as one line of text.

        Raises ValueError for the first move that is illegal, with its number and the reason.
        """
        if not isinstance(moves, Iterable) or isinstance(moves, bytes):
            raise wrong_type("moves", "a list of moves, or a line of them", moves)
        state = self
        listed = self.split_moves(moves) if isinstance(moves, str) else moves
        for number, move in enumerate(listed, 1):
            with errors_in(f"move {number}"):
                state = state.play(move)
        return state

    def _names(self) -> Mapping[int, str] | None:
        return self._game.rules.move_names(self._array)

    def _words_in_a_move(self, words: list[str]) -> int:
        """Return the most of the first words that make one legal move, or 0 if none do."""
        names = self.legal_moves()
        for count in range(min(len(words), max(map(len, names), default=0)), 0, -1):
            move = " ".join(words[:count])
            if move in names or list(map(_bare, names)).count(_bare(move)) == 1:
                return count
        return 0

    def _why_illegal(self, action: int) -> str:
        if self.to_move == CHANCE:
            return f"dice are next, and can give {_brief(' '.join(self.legal_moves()))}"
        return self._game.rules.why_illegal(self._array.copy(), action)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, State)
            and self._game == other._game
            and self._game.rules.key_of(self._array) == other._game.rules.key_of(other._array)
        )

    def __hash__(self) -> int:
        return hash(self._game.rules.key_of(self._array))

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self._game, self._array), (None, {"_played": self._played})

    def __repr__(self) -> str:
        mover = "chance" if self.to_move == CHANCE else f"seat {self.to_move}"
        status = f"returns {self.returns}" if self.is_over else f"{mover} to move"
        return f"<{self._game!r}, {status}>"

    def _repr_svg_(self) -> str:
        """Draw the picture in a notebook. The renderer is a layer above, so it is imported late."""
        return importlib.import_module("pencilzero.reports.svg").state_svg(self)


def require_game(game: object) -> Game:
    """Return the argument if it is a `Game`, and raise an error that says so if it is not."""
    if not isinstance(game, Game):
        raise wrong_type("game", "a Game, from pz.make", game)
    return game


def generator_of(seed: Any) -> np.random.Generator:
    """Return NumPy's random generator for a user's seed, or raise an error for a bad one."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise wrong_type("seed", "a whole number from 0, or a NumPy Generator", seed) from None


def _is_index(value: object, first: int, stop: int) -> TypeGuard[int]:
    return isinstance(value, int | np.integer) and first <= int(value) < stop


def _fold(move: str) -> str:
    return unicodedata.normalize("NFC", str(move)).strip().casefold()


def _bare(move: str) -> str:
    """Return a move without its letter case, and with a space for each separator."""
    return " ".join(re.findall(r"[^\s,;]+", _fold(move)))


def _brief(value: Any) -> str:
    text = value if isinstance(value, str) and "\n" not in value else json.dumps(value)
    return text if len(text) <= 40 else f"{text[:37]}..."
