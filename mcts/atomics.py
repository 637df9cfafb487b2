"""Operations with which threads change one tree at once, without locks.

A place is a record and the name of a field, or a flat array and an index. Where `is_shared` is
false, an operation is an ordinary read and write, so a tree on one thread pays only for a branch.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_ORDER = "seq_cst"


@intrinsic(prefer_literal=True)
def add(typing_context: Any, is_shared: Any, holder: Any, key: Any, amount: Any) -> Any:
    """Add to a number, and return what it was before."""
    kind = _kind_at(holder, key)
    operation = "fadd" if isinstance(kind, types.Float) else "add"

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer_to(context, builder, holder, key, *args[1:3])

        def plainly() -> Any:
            before = builder.load(pointer)
            builder.store(getattr(builder, operation)(before, args[3]), pointer)
            return before

        def atomically() -> Any:
            return builder.atomic_rmw(operation, pointer, args[3], _ORDER)

        return _either(builder, args[0], atomically, plainly)

    return kind(types.boolean, holder, key, kind), generate


@intrinsic(prefer_literal=True)
def replace(typing_context: Any, is_shared: Any, holder: Any, key: Any, old: Any, new: Any) -> Any:
    """Write `new` if a whole number is still `old`, and tell whether it was.

    A thread that gets the new number from `read` also sees all that this one wrote before it.
    """
    kind = _kind_at(holder, key)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer_to(context, builder, holder, key, *args[1:3])

        def plainly() -> Any:
            before = builder.load(pointer)
            is_same = builder.icmp_unsigned("==", before, args[3])
            builder.store(builder.select(is_same, args[4], before), pointer)
            return is_same

        def atomically() -> Any:
            return builder.extract_value(builder.cmpxchg(pointer, *args[3:], _ORDER), 1)

        return _either(builder, args[0], atomically, plainly)

    return types.boolean(types.boolean, holder, key, kind, kind), generate


@intrinsic(prefer_literal=True)
def read(typing_context: Any, holder: Any, key: Any) -> Any:
    """Read a whole number before anything that follows, which a processor might reorder."""
    kind = _kind_at(holder, key)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _pointer_to(context, builder, holder, key, *args)
        return builder.load_atomic(pointer, "acquire", kind.bitwidth // 8)

    return kind(holder, key), generate


def _kind_at(holder: Any, key: Any) -> Any:
    return holder.typeof(key.literal_value) if isinstance(holder, types.Record) else holder.dtype


def _pointer_to(context: Any, builder: Any, holder: Any, key: Any, value: Any, index: Any) -> Any:
    if isinstance(holder, types.Record):
        kind = context.get_data_type(_kind_at(holder, key))
        return cgutils.get_record_member(builder, value, holder.offset(key.literal_value), kind)
    return builder.gep(context.make_array(holder)(context, builder, value).data, [index])


def _either(builder: Any, condition: Any, *branches: Callable[[], Any]) -> Any:
    """Generate the first branch for a true condition and the second for a false one."""
    ends = []
    with builder.if_else(condition) as blocks:
        for block, branch in zip(blocks, branches):
            with block:
                ends.append((branch(), builder.block))
    result = builder.phi(ends[0][0].type)
    for value, block in ends:
        result.add_incoming(value, block)
    return result
