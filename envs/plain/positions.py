"""Find the Python object that a state stands for, and answer the compiled hooks' questions."""

import struct
import threading
import time
from array import array
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeVar

import numpy as np

from pencilzero.envs.core.layout import CHANCE, ONGOING, Ints
from pencilzero.envs.plain.faults import Fault, game_error
from pencilzero.envs.plain.hooks import KEPT, LEGAL, LENGTH
from pencilzero.envs.plain.members import Members, Position
from pencilzero.envs.plain.trial import ENDLESS_REMEDY, Findings, is_graded_result, verdict_of

Answer = TypeVar("Answer")

GENERATION_BYTES = 64 * 2**20
"""About what one generation of positions may take, of all games together."""
_NODE_BYTES = 600
_UNSEEN_BYTES, _UNSEEN_BYTES_A_MOVE = 2000, 32
"""An allowance for what Python cannot measure, such as a C++ object with its history."""
_ACTION, _NUMBER = struct.Struct("h"), struct.Struct("d")


class Node:
    """A position, with the state that stands for it."""

    __slots__ = "legal", "line", "mover", "numbers", "position", "state"

    position: Position
    mover: int
    legal: list[int]
    line: bytes
    state: bytes  # up to the end of the line
    numbers: Any  # the returns of an end, or the odds of a roll once they are asked for


class Positions:
    """The positions that were used lately, by their lines. Any other is played again.

    There are two generations. When the young one is full, the old one is dropped, so memory is
    bounded and a position in use stays. Where positions are hashable, equal ones share a node, and
    so a state: the one of the line that got there first.

    Attributes:
        callee: The id of the function that the hooks call. It stays valid, as no table is freed.
        seconds: The time that has gone into the hooks' questions.
    """

    _all: ClassVar[list["Positions"]] = []
    _young_bytes: ClassVar[int] = 0

    def __init__(self, members: Members, findings: Findings, shape: tuple[int, ...]) -> None:
        self.members, self._findings, self._shape = members, findings, shape
        self.body = LEGAL + (len(members.names) + 15) // 16
        self.is_hashable = is_hashable(members.kind)
        self._young: dict[Hashable, Node] = {}
        self._old: dict[Hashable, Node] = {}
        # Threads share the positions, and a game's code may change one and then change it back.
        self._lock = threading.RLock()
        self._answers = self._play, self._observe, self._refuse
        self._answers += self._estimate, self._weigh, self._pay  # type: ignore[assignment]
        self._callee = self._answer
        self.callee, self.seconds = id(self._callee), 0.0
        self._bytes = _NODE_BYTES + findings.position_bytes + _UNSEEN_BYTES * (not self.is_hashable)
        self._reached = b""
        try:
            self.root = self._node_of(members.start, b"")
        except Exception as error:
            raise game_error(members.kind, error, []) from error
        self._all.append(self)

    def about(self, state: Ints, question: Callable[[Node], Answer]) -> Answer:
        """Ask something of a state's node. Raises GameError if the game's code fails."""
        line = state[self.body : self.body + state[LENGTH]].tobytes()
        with self._lock:
            try:
                return question(self._find(line))
            except Exception as error:
                raise self._failure(error) from error

    def keep(self, states: Ints) -> None:
        """Put each state's observation in place of its line."""
        for state in states:
            seen = np.frombuffer(self.about(state, self._observation), np.int16)
            state[LENGTH], state[self.body :] = KEPT, 0
            state[self.body : self.body + len(seen)] = seen

    def forget(self) -> None:
        """Drop every position but the start."""
        self._young, self._old = {}, {}

    def _answer(self, question: int, line: bytes, argument: int) -> bytes:
        with self._lock:
            began = time.perf_counter()
            try:
                answer = self._answers[question](line, argument)
            except Exception as error:
                raise self._failure(error) from error
            self.seconds += time.perf_counter() - began
            return answer

    def _play(self, line: bytes, action: int) -> bytes:
        return self._find(line + _ACTION.pack(action)).state

    def _observe(self, line: bytes, _: int) -> bytes:
        return self._observation(self._find(line))

    def _refuse(self, line: bytes, _: int) -> bytes:
        raise Fault("observation", "observation() gives a number that is not finite")

    def _estimate(self, line: bytes, seat: int) -> bytes:
        return _NUMBER.pack(self.members.heuristic(self._find(line).position, seat))

    def _weigh(self, line: bytes, outcome: int) -> bytes:
        node = self._find(line)
        if node.numbers is None:
            node.numbers = self.members.odds(node.position, node.legal)
        return _NUMBER.pack(node.numbers[outcome])

    def _pay(self, line: bytes, seat: int) -> bytes:
        return _NUMBER.pack(self._find(line).numbers[seat])

    def _observation(self, node: Node) -> bytes:
        seen = self.members.observation(node.position)
        if seen.shape != self._shape:
            problem = f"observation() has the shape {self._shape}, and later {seen.shape}"
            raise Fault("observation", problem)
        return seen.tobytes()

    def _find(self, line: bytes) -> Node:
        """Return a line's node. If it is not kept, play on from the longest part that is."""
        self._reached = line
        if node := self._young.get(line):
            return node
        end = len(line)
        while end and not (node := self._young.get(line[:end]) or self._old.get(line[:end])):
            end -= _ACTION.size
        node = node or self.root
        if line[:end] not in self._young:
            self._remember(line[:end], node)
        while end < len(line):
            move, end = line[end : end + _ACTION.size], end + _ACTION.size
            self._reached = line[:end]
            position = self.members.play(node.position, node.mover, *_ACTION.unpack(move))
            node = self._node_of(position, node.line + move)
            self._remember(self._reached, node)
        return node

    def _node_of(self, position: Position, line: bytes) -> Node:
        if not self.is_hashable:
            return self._new_node(position, line)
        key = self.key_of(position, line)
        if not (node := self._young.get(key)):
            node = self._young[key] = self._old.get(key) or self._new_node(position, line)
            self._young[node.line] = node
        return node

    def key_of(self, position: Position, line: bytes) -> Hashable:
        """With a limit on the moves, their count is a part of the position."""
        return position, self.members.longest and len(line)

    def _new_node(self, position: Position, line: bytes) -> Node:
        members, node, length = self.members, Node(), len(line) // _ACTION.size
        if length > self._findings.longest:
            problem = f"a game goes on after {length - 1} moves, far longer than random games do."
            raise Fault("legal_moves", f"{problem} {ENDLESS_REMEDY}")
        mover, legal = members.turn(position)
        node.numbers = None
        if not legal:
            node.numbers = self._returns(position)
        elif length == members.longest:  # A draw would pay a puzzle more for stalling.
            node.numbers = (0.0,) * members.seats if members.seats > 1 else (-1.0,)
            mover, legal = 0 if mover == CHANCE else mover, []
        outcome = ONGOING if legal else verdict_of(node.numbers)
        head = array("H", [mover & 0xFFFF, outcome, 0, length] + [0] * (self.body - LEGAL))
        for action in legal:
            head[LEGAL + (action >> 4)] |= 1 << (action & 15)
        node.position, node.mover, node.legal = position, mover, legal
        node.line, node.state = line, head.tobytes() + line
        return node

    def _returns(self, position: Position) -> tuple[float, ...]:
        returns = self.members.returns(position)
        if not self._findings.is_graded and is_graded_result(returns):
            problem = f"the returns {returns} say more than who won, which no random game showed"
            raise Fault("returns", f"{problem}; give the class `graded = True`")
        return returns

    def _remember(self, line: bytes, node: Node) -> None:
        self._young[line] = node
        size = self._bytes + len(node.state) + 8 * len(node.legal)
        Positions._young_bytes += size + _UNSEEN_BYTES_A_MOVE // _ACTION.size * len(line)
        if Positions._young_bytes > GENERATION_BYTES:
            Positions._young_bytes = 0
            for table in self._all:
                table._old, table._young = table._young, {}

    def _failure(self, error: Exception) -> Exception:
        names = [self.members.names[action] for action in array("h", self._reached)]
        return game_error(self.members.kind, error, names)


def is_hashable(kind: type) -> bool:
    """Return whether a class says when two of its positions are the same."""
    return kind.__hash__ not in (None, object.__hash__) and kind.__eq__ is not object.__eq__
