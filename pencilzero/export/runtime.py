"""Stand-ins for Numba's C library: memory for arrays, lists and sets, and `reshape`.

A hook holds few blocks at a time, so they form one stack. A new one takes the first free block that
is large enough, or else goes on top. The heap's first word holds the top block's address.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from pencilzero.base.compiler import compiled

HEAP_BYTES = 16 * 2**20
_BELOW, _END, _REFERENCES, _DATA = range(0, 16, 4)
_HEADER = 32
"""Also the alignment that Numba asks for."""
_WORD = ir.IntType(32)


@intrinsic
def _load(typing_context: Any, address: Any) -> Any:
    return types.int32(types.int64), lambda _, builder, __, args: builder.load(
        builder.inttoptr(args[0], _WORD.as_pointer())
    )


@intrinsic
def _store(typing_context: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], _WORD.as_pointer()))

    return types.none(types.int64, types.int32), generate


@compiled
def clear_heap(heap: int) -> None:
    """Free every block. Each entry point begins with this, as no block outlives a call."""
    _store(heap, 0)


@compiled
def _allocate(heap: int, size: int) -> int:
    block = top = _load(heap)
    while block and (_load(block + _REFERENCES) or _load(block + _END) - block - _HEADER < size):
        block = _load(block + _BELOW)
    if not block:
        block = _load(top + _END) if top else heap + _HEADER
        end = block + _HEADER + (size + _HEADER - 1) // _HEADER * _HEADER
        if not block < end <= heap + HEAP_BYTES:
            raise MemoryError
        _store(block + _BELOW, top)
        _store(block + _END, end)
        _store(heap, block)
    _store(block + _REFERENCES, 1)
    _store(block + _DATA, block + _HEADER)
    return block


@compiled
def _data(heap: int, block: int) -> int:
    return _load(block + _DATA)


@compiled
def _hold(heap: int, block: int) -> int:
    _store(block + _REFERENCES, _load(block + _REFERENCES) + 1)
    return 0


@compiled
def _release(heap: int, block: int) -> int:
    left = _load(block + _REFERENCES) - 1
    _store(block + _REFERENCES, left)
    if left == 0:
        _drop_data(heap, block, _data(heap, block))
        top = _load(heap)
        while top and _load(top + _REFERENCES) == 0:
            top = _load(top + _BELOW)
        _store(heap, top)
    return 0


@compiled
def _drop_data(heap: int, block: int, data: int) -> int:
    """Free the second block in which a list that has grown keeps its data."""
    if data != block + _HEADER:
        _store(data - _HEADER + _REFERENCES, 0)
    return 0


@compiled
def _new_data(heap: int, block: int, size: int) -> int:
    _store(block + _DATA, _allocate(heap, size) + _HEADER)
    return _data(heap, block)


@compiled
def _resize(heap: int, block: int, size: int) -> int:
    old = _data(heap, block)
    new = _new_data(heap, block, size)
    for offset in range(0, min(size, _load(old - _HEADER + _END) - old), 4):
        _store(new + offset, _load(old + offset))
    _drop_data(heap, block, old)
    return new


@compiled
def _reshape(
    heap: int,
    axes: int,
    _: int,
    __: int,
    count: int,
    shape: int,
    strides: int,
    item: int,
    is_by_column: int,
) -> int:
    """Write the strides, 64 bits each, of an array that is contiguous."""
    for step in range(count):
        axis = step if is_by_column else count - 1 - step
        _store(strides + 8 * axis, item)
        _store(strides + 8 * axis + 4, 0)
        item *= _load(shape + 8 * axis)
    return 1


RUNTIME = {
    "NRT_MemInfo_alloc_aligned": (_allocate, "ptr", ("i64", "i32")),
    "NRT_MemInfo_alloc": (_allocate, "ptr", ("i64",)),
    "NRT_MemInfo_alloc_dtor": (_allocate, "ptr", ("i64", "ptr")),
    "NRT_MemInfo_new_varsize": (_allocate, "ptr", ("i64",)),
    "NRT_MemInfo_new_varsize_dtor": (_allocate, "ptr", ("i64", "ptr")),
    "NRT_MemInfo_data_fast": (_data, "ptr", ("ptr",)),
    "NRT_MemInfo_varsize_alloc": (_new_data, "ptr", ("ptr", "i64")),
    "NRT_MemInfo_varsize_realloc": (_resize, "ptr", ("ptr", "i64")),
    "NRT_MemInfo_varsize_free": (_drop_data, "void", ("ptr", "ptr")),
    "numba_attempt_nocopy_reshape": (
        _reshape,
        "i32",
        ("i64", "ptr", "ptr", "i64", "ptr", "ptr", "i64", "i32"),
    ),
    "hold": (_hold, "void", ("ptr",)),
    "release": (_release, "void", ("ptr",)),
}
"""For each C function that Numba's code calls: our stand-in, its result and parameter types."""
