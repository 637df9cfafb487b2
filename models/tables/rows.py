"""32 floats, which compiled code holds in vector registers, and computes with as one number.

Numba vectorises a loop of 32 poorly, and keeps its sums in memory. LLVM splits a `Row` to fit any
processor's registers. A wider row would not fit them, so it is worked on in *lanes* of 32 columns.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from pencilzero.base.compiler import lean

LANE = 32
_CACHE_LINE = 64

Rows = NDArray[np.float32]
"""An array whose last axis is a multiple of LANE long."""
Row = Any
Operation = Callable[[Any, Any, Any], Any]

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANE)
_ZEROS = ir.Constant(_VECTOR, None)


def new_rows(*shape: int) -> Rows:
    """Allocate zeros that are aligned: rows across cache lines are read half as fast."""
    size = int(np.prod(shape))
    room = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // 4
    return room[start : start + size].reshape(shape)


@lean
def lanes(rows: Rows) -> range:
    return range(rows.shape[-1] // LANE)


class RowType(types.Type):
    def __init__(self) -> None:
        super().__init__("Row")


_ROW = RowType()
register_model(RowType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    if (kind.dtype, kind.ndim, kind.layout) != (types.float32, 2, "C"):
        raise TypeError(f"rows are read from contiguous float32 matrices, not from {kind}")
    array = context.make_array(kind)(context, builder, args[0])
    index, lane = (context.cast(builder, args[n], signature.args[n], types.intp) for n in (1, 2))
    count, width = cgutils.unpack_tuple(builder, array.shape)
    column = builder.mul(lane, lane.type(LANE))
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, count)
        cgutils.do_boundscheck(context, builder, column, width)
    first = builder.gep(builder.gep(array.data, [column]), [builder.mul(index, width)])
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def row(typing_context: Any, rows: Any, index: Any, lane: Any) -> Any:
    """Load one lane of `rows[index]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_VECTOR)

    return _ROW(rows, index, lane), generate


@intrinsic
def put(typing_context: Any, rows: Any, index: Any, lane: Any, value: Any) -> Any:
    """Store one lane of `rows[index]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.none(rows, index, lane, _ROW), generate


def _as_row(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A number stands for a row that is full of it."""
    if kind == _ROW:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_ZEROS, number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, LANE), None))


def _generator(operation: Operation) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = (_as_row(context, builder, *pair) for pair in zip(args, signature.args))
        return operation(builder, *operands)

    return generate


def _elementwise(operation: Operation) -> Any:
    return intrinsic(lambda typing_context, left, right: (_ROW(left, right), _generator(operation)))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, prototype, f"{name}.v{LANE}f32")
    return builder.call(function, arguments, fastmath=("reassoc",))


def _overload(instruction: str, *operators: Any) -> None:
    # With `contract`, a product and a sum become one instruction.
    generate = _generator(lambda b, x, y: getattr(b, instruction)(x, y, flags=("contract",)))
    for each in operators:
        type_callable(each)(lambda _: lambda left, right: _ROW if _ROW in (left, right) else None)
        for operands in (RowType, RowType), (RowType, types.Number), (types.Number, RowType):
            lower_builtin(each, *operands)(generate)


_overload("fadd", operator.add, operator.iadd)
_overload("fsub", operator.sub, operator.isub)
_overload("fmul", operator.mul)
_overload("fdiv", operator.truediv)

larger = _elementwise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), y, x))
"""The larger of two, in each column. A NaN on the left stays, so that it is noticed."""
where_positive = _elementwise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, _ZEROS), y, _ZEROS))
"""The second where the first is above zero, and zero elsewhere."""
over_root = _elementwise(lambda b, x, y: b.fdiv(x, _call(b, "llvm.sqrt", _VECTOR, y)))
"""The first, divided by the square root of the second."""


@intrinsic
def filled(typing_context: Any, number: Any) -> Any:
    """A row that is full of one number."""
    return _ROW(number), lambda context, builder, _, args: _as_row(
        context, builder, args[0], number
    )


@intrinsic
def total(typing_context: Any, value: Any) -> Any:
    """The sum of a row's columns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.fadd", _FLOAT, _FLOAT(0.0), args[0])

    return types.float32(_ROW), generate
