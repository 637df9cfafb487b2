"""Call a Python function from compiled code, in about a microsecond.

Numba's `objmode` costs several, since it makes an object of each array.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def ask(typing: Any, callee: Any, question: Any, line: Any, number: Any, answer: Any) -> Any:
    """Call `callee(question, bytes(line), number)`, and copy the bytes it gives into `answer`.

    `callee` is the function's `id`, so the function must stay alive. The arrays are contiguous, and
    what is left of `answer` is zeroed. An exception comes out of the kernel as it was raised.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def extent(index: int) -> tuple[Any, Any]:
            array = context.make_array(signature.args[index])(context, builder, args[index])
            data = builder.bitcast(array.data, cgutils.voidptr_t)
            return data, builder.mul(array.nitems, array.itemsize)

        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        arguments = [
            python.long_from_longlong(args[1]),
            python.bytes_from_string_and_size(*extent(2)),
            python.long_from_longlong(args[3]),
        ]
        result = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), arguments)
        for argument in arguments:
            python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)  # The thread's state still holds the exception.
        source = cgutils.alloca_once(builder, cgutils.voidptr_t)
        length = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
        python.bytes_as_string_and_size(result, source, length)
        (target, room), given = extent(4), builder.load(length)
        size = builder.select(builder.icmp_signed("<", given, room), given, room)
        cgutils.memset(builder, target, room, 0)
        cgutils.raw_memcpy(builder, target, builder.load(source), size, 1)
        python.decref(result)
        python.gil_release(lock)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, line, types.int64, answer), generate
