"""A small interpreter that runs any network other than a table network inside a module.

All numbers are in one array of cells. An instruction applies one operation to a strided range of
them. `programs` writes the instructions.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled, lean
from pencilzero.models.tables.forward import Floats, add_product
from pencilzero.models.tables.rows import LANE

COPY, ADD, SUBTRACT, MULTIPLY, DIVIDE, LARGER, SMALLER, EXP, ROOT, PRODUCT = range(10)
INSTRUCTION = np.dtype(
    [
        ("operation", np.int32),
        ("count", np.uint32),  # For a PRODUCT, the rows of the left matrix.
        ("out", np.uint32),
        ("left", np.uint32),
        ("left_step", np.uint32),  # For a PRODUCT, its columns. The right one has LANE.
        ("right", np.uint32),
        ("right_step", np.uint32),
    ]
)


class Program(NamedTuple):
    instructions: NDArray[np.void]
    cells: Floats
    first_input: int
    logits: NDArray[np.uint32]  # The cell that each ends up in.
    values: NDArray[np.uint32]


@compiled
def run(program: Program) -> None:
    cells = program.cells
    for it in program.instructions:
        # Each branch compiles to loops of its own, which a table of functions would prevent.
        if it.operation == PRODUCT:
            _multiply_matrices(cells, it)
        elif it.operation == COPY:
            _each(_first, cells, it)
        elif it.operation == ADD:
            _each(_add, cells, it)
        elif it.operation == SUBTRACT:
            _each(_subtract, cells, it)
        elif it.operation == MULTIPLY:
            _each(_multiply, cells, it)
        elif it.operation == DIVIDE:
            _each(_divide, cells, it)
        elif it.operation == LARGER:
            _each(_larger, cells, it)
        elif it.operation == SMALLER:
            _each(_smaller, cells, it)
        elif it.operation == EXP:
            _each(_exp, cells, it)
        else:
            _each(_root, cells, it)


_first = lean(lambda x, y: x)
_add = lean(lambda x, y: x + y)
_subtract = lean(lambda x, y: x - y)
_multiply = lean(lambda x, y: x * y)
_divide = lean(lambda x, y: x / y)
_larger = lean(lambda x, y: y if x < y else x)
_smaller = lean(lambda x, y: y if y < x else x)
_exp = lean(lambda x, y: math.exp(x))
_root = lean(lambda x, y: math.sqrt(x))


@lean
def _each(operate: Callable[[float, float], float], cells: Floats, it: np.record) -> None:
    """Apply an elementwise operation. The first two loops are special cases that vectorise."""
    out, left, right = cells[it.out :], cells[it.left :], cells[it.right :]
    if it.left_step == 1 and it.right_step == 1:
        for index in range(it.count):
            out[index] = operate(left[index], right[index])
    elif it.left_step == 1 and it.right_step == 0:
        number = right[0]
        for index in range(it.count):
            out[index] = operate(left[index], number)
    else:
        for index in range(it.count):
            out[index] = operate(left[index * it.left_step], right[index * it.right_step])


@compiled
def _multiply_matrices(cells: Floats, it: np.record) -> None:
    rows, inner = np.int64(it.count), np.int64(it.left_step)
    out = cells[it.out :][: rows * LANE]
    out[:] = 0
    left = cells[it.left :][: rows * inner].reshape((rows, inner))
    right = cells[it.right :][: inner * LANE].reshape((inner, LANE))
    add_product(out.reshape((rows, LANE)), left, right)
