"""Let one compiled kernel serve every game, without knowing its functions or its tables' type.

A game's tables are flattened into 64-bit words, and its functions are called by address. So the
kernels have one signature and are compiled once.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


def flatten(value: Any, place: Callable[[np.ndarray], int]) -> tuple[Any, list[int]]:
    """Return the Numba type and the words of tables. `place` gives each array an address."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        parts = [flatten(part, place) for part in value]
        kind = types.NamedTuple([kind for kind, _ in parts], type(value))
        return kind, [word for _, words in parts for word in words]
    if isinstance(value, np.ndarray):
        # One integer type, so that code shared by games is compiled once.
        array = np.array(value, np.float32 if value.dtype.kind == "f" else np.int32, order="C")
        kind = types.Array(from_dtype(array.dtype), array.ndim, "C", readonly=True)
        return kind, [place(array), *array.shape]
    if isinstance(value, int | np.integer | np.bool_):
        return types.int64, [int(value)]
    raise TypeError(
        f"tables hold whole numbers, arrays and NamedTuples, not {type(value).__name__}"
    )


def unflattener(kind: Any) -> Any:
    """Return a compiled function that makes the tables again from their words, or their address."""

    def build(context: Any, builder: Any, part: Any, words: Iterator[Any]) -> Any:
        if isinstance(part, types.BaseTuple):
            members = [build(context, builder, member, words) for member in part]
            return context.make_tuple(builder, part, members)
        if isinstance(part, types.Array):
            array = context.make_array(part)(context, builder)
            data = builder.inttoptr(next(words), array.data.type)
            shape = [next(words) for _ in range(part.ndim)]
            item = context.get_abi_sizeof(context.get_data_type(part.dtype))
            size = context.get_constant(types.intp, item)
            strides = [size]
            for length in reversed(shape[1:]):
                strides.insert(0, builder.mul(strides[0], length))
            populate_array(array, data, shape, strides, size, meminfo=None)
            return array._getvalue()
        return next(words)

    @intrinsic
    def unflatten(typing_context: Any, words: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if isinstance(words, types.Array):
                data = context.make_array(words)(context, builder, args[0]).data
            else:
                data = builder.inttoptr(args[0], cgutils.intp_t.as_pointer())
            loads = (builder.load(cgutils.gep(builder, data, index)) for index in range(2**16))
            return build(context, builder, kind, loads)

        return kind(words), generate

    return unflatten


def address_of(function: Any, signature: Any) -> int:
    """Compile a function, or load it from the cache, and return the address of its machine code."""
    function.compile(signature)
    result = function.overloads[signature.args]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def caller(callee: Any) -> Any:
    """Return a compiled `call(address, arguments)` for one signature. Errors pass through it."""

    def lend(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        """An array without an owner spares the callee an atomic count at every use."""
        if not isinstance(kind, types.Array):
            return value
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()

    @intrinsic
    def call(typing_context: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            convention, result = context.call_conv, callee.return_type
            prototype = convention.get_function_type(result, callee.args)
            function = builder.inttoptr(args[0], prototype.as_pointer())
            values = [
                lend(context, builder, kind, value)
                for kind, value in zip(callee.args, cgutils.unpack_tuple(builder, args[1]))
            ]
            status, value = convention.call_function(builder, function, result, callee.args, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        return callee.return_type(types.int64, types.Tuple(callee.args)), generate

    return call
