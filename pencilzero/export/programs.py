"""Write a program for `interpreter`, by tracing arithmetic on symbolic tensors.

Such a tensor is an array of cell addresses. So to transpose, slice or join one costs nothing
when the network runs: NumPy does it here, to the addresses.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pencilzero.export import interpreter
from pencilzero.export.interpreter import INSTRUCTION, Program
from pencilzero.models.tables.rows import LANE

Addresses = NDArray[np.int64]
ZERO = 0
"""This cell is never written, so it is what padding an array of addresses gives."""


class Writer:
    """Allocates cells and records instructions as tensors are combined."""

    def __init__(self) -> None:
        self._instructions: list[tuple[int, ...]] = []
        self._constants: list[tuple[Addresses, np.ndarray]] = []
        self._size = ZERO + 1

    def new(self, *shape: int) -> "Tensor":
        first, self._size = self._size, self._size + int(np.prod(shape))
        return Tensor(self, np.arange(first, self._size).reshape(shape))

    def tensor(self, value: "Tensor | ArrayLike") -> "Tensor":
        if isinstance(value, Tensor):
            return value
        constant = self.new(*np.shape(value))
        self._constants.append((constant.at, np.asarray(value)))
        return constant

    def each(
        self, operation: int, left: "Tensor | ArrayLike", right: "Tensor | ArrayLike" = 0.0
    ) -> "Tensor":
        """Apply an elementwise operation. The result is laid out like the larger operand."""
        first, second = self.tensor(left).at, self.tensor(right).at
        a, b = np.broadcast_arrays(first, second)
        order = np.argsort(a if first.size >= second.size else b, axis=None, kind="stable")
        out = np.empty(a.size, np.int64)
        out[order] = self._write(operation, a.ravel()[order], b.ravel()[order])
        return Tensor(self, out.reshape(a.shape))

    def product(self, left: "Tensor", right: "Tensor | np.ndarray") -> "Tensor":
        """Multiply two matrices."""
        (rows, inner), columns = left.shape, right.shape[1]
        first, parts = self.contiguous(left.at)[0, 0], []
        for column in range(0, columns, LANE):
            padding = (0, 0), (0, max(column + LANE - columns, 0))
            numbers = right.at if isinstance(right, Tensor) else right
            part = np.pad(numbers[:, column : column + LANE], padding)
            cells = part if isinstance(right, Tensor) else self.tensor(part).at
            second = self.contiguous(cells)[0, 0]
            parts.append(out := self.new(rows, LANE).at)
            self._instructions.append(
                (interpreter.PRODUCT, rows, out[0, 0], first, inner, second, 0)
            )
        return Tensor(self, np.hstack(parts)[:, :columns])

    def program(self, observation: "Tensor", logits: "Tensor", values: "Tensor") -> Program:
        cells = np.zeros(self._size, np.float32)
        for addresses, numbers in self._constants:
            cells[addresses] = numbers
        outputs = (tensor.at.ravel().astype(np.uint32) for tensor in (logits, values))
        instructions = np.array(self._instructions, INSTRUCTION)
        return Program(instructions, cells, int(observation.at.flat[0]), *outputs)

    def contiguous(self, addresses: Addresses) -> Addresses:
        """Return these cells if they are consecutive, and otherwise a consecutive copy."""
        cells = addresses.ravel()
        if (np.diff(cells) == 1).all():
            return addresses
        return self._write(interpreter.COPY, cells, np.zeros_like(cells)).reshape(addresses.shape)

    def _write(self, operation: int, left: Addresses, right: Addresses) -> Addresses:
        out = self.new(len(left)).at
        for first, count, (left_step, right_step) in _runs(np.stack([left, right], axis=1)):
            operands = left[first], left_step, right[first], right_step
            self._instructions.append((operation, count, out[first], *operands))
        return out


def _runs(addresses: Addresses) -> Iterator[tuple[int, int, list[int]]]:
    """Yield the start, length and strides of each run of rows whose addresses rise evenly."""
    steps = np.diff(addresses, axis=0, append=-1)
    changes = np.flatnonzero((steps[1:] != steps[:-1]).any(axis=1)) + 1
    first = 0
    for last in itertools.chain(changes.tolist(), [len(steps)]):
        while first < last:
            stop = last + 1 if (steps[first] >= 0).all() else first + 1
            yield first, stop - first, steps[first].clip(min=0).tolist()
            first = stop


@dataclass(frozen=True, eq=False)
class Tensor:
    """A symbolic tensor: `at` holds the address of the cell that each element will be in."""

    writer: Writer
    at: Addresses

    @property
    def shape(self) -> tuple[int, ...]:
        return self.at.shape

    def view(self, addresses: Addresses) -> "Tensor":
        return Tensor(self.writer, np.asarray(addresses))

    def each(self, operation: int, other: "Tensor | ArrayLike" = 0.0) -> "Tensor":
        return self.writer.each(operation, self, other)

    def __add__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.each(interpreter.ADD, other)

    def __sub__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.each(interpreter.SUBTRACT, other)

    def __mul__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.each(interpreter.MULTIPLY, other)

    def __truediv__(self, other: "Tensor | ArrayLike") -> "Tensor":
        return self.each(interpreter.DIVIDE, other)

    def __matmul__(self, other: "Tensor | np.ndarray") -> "Tensor":
        if len(other.shape) == 2:
            rows = self.view(self.at.reshape(-1, self.shape[-1]))
            return self.view(self.writer.product(rows, other).at.reshape(*self.shape[:-1], -1))
        other = self.writer.tensor(other)
        batch = np.broadcast_shapes(self.shape[:-2], other.shape[:-2])
        left, right = (np.broadcast_to(x.at, (*batch, *x.shape[-2:])) for x in (self, other))
        parts = [(self.view(left[i]) @ self.view(right[i])).at for i in np.ndindex(batch)]
        return self.view(np.reshape(parts, (*batch, *parts[0].shape)))

    def reduced(self, operation: int, axes: list[int]) -> "Tensor":
        """Take the sum or the maximum over some axes, which are kept with a length of one."""
        cells = self.at
        for axis in axes:
            while (half := cells.shape[axis] // 2) > 0:
                first, second, odd = np.split(cells, [half, 2 * half], axis)
                joined = self.view(first).each(operation, self.view(second))
                cells = np.concatenate([joined.at, odd], axis)
        return self.view(cells)

    def mean(self, axes: list[int]) -> "Tensor":
        total = self.reduced(interpreter.ADD, axes)
        return total * (total.at.size / self.at.size)
