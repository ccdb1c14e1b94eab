"""Reading or copying many bytes in one step, which numba has no syntax for."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ingroup.native.jit import Array, inlined, intrinsic

WINDOW = 64
PADDING = WINDOW + 16
"""Bytes that must follow the last text in a buffer, so that no load reads past its end."""
AHEAD = 128  # steps of a loop, in which what it prefetches has time to arrive


def pointer(context: Any, builder: Any, signature: Any, arguments: Any, n: int, pointee: Any) -> Any:
    """A pointer into the array that is argument `n`, at the flat index that the next argument gives."""
    data = context.make_array(signature.args[n])(context, builder, arguments[n]).data
    return builder.bitcast(builder.gep(data, [arguments[n + 1]]), pointee.as_pointer())


def load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    return builder.load(pointer(context, builder, signature, arguments, 0, kind), align=1)


@intrinsic  # type: ignore[untyped-decorator]
def eight_bytes(_: Any, data: Any, position: Any) -> Any:
    """The eight bytes at any position of an array, as one little-endian number."""
    return types.uint64(data, types.int64), lambda *context: load(*context, ir.IntType(64))  # type: ignore[call-arg]


@intrinsic  # type: ignore[untyped-decorator]
def bytes_between(_: Any, data: Any, position: Any, low: Any, high: Any) -> Any:
    """A bit for each of the WINDOW bytes at a position, set where the byte is from `low` to `high`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, places = ir.VectorType(ir.IntType(8), WINDOW), ir.VectorType(ir.IntType(32), WINDOW)
        window = load(context, builder, signature, arguments, vector)
        firsts = (builder.insert_element(vector(None), bound, ir.IntType(32)(0)) for bound in arguments[2:])
        lows, highs = (builder.shuffle_vector(first, first, places(None)) for first in firsts)
        within = builder.icmp_unsigned("<=", builder.sub(window, lows), builder.sub(highs, lows))
        return builder.bitcast(within, ir.IntType(WINDOW))

    return types.uint64(data, types.int64, types.uint8, types.uint8), build


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_: Any, word: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, table: Any, place: Any) -> Any:
    """Begin to bring a flat place of an array into the processor's cache, and do not wait for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, number = pointer(context, builder, signature, arguments, 0, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        to_read, to_keep, as_data = number(0), number(3), number(1)
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind), [address, to_read, to_keep, as_data]
        )
        return context.get_dummy_value()

    return types.none(table, types.int64), build


@inlined
def later(values: Array, place: Any, steps: int) -> Any:
    """The value some steps on, or else the last."""
    ahead: Any = np.int64(place) + steps
    return values[np.uint64(min(ahead, len(values) - 1))]


def memcpy(_: Any, out: Any, at: Any, data: Any, start: Any, count: Any) -> Any:
    """`out[at : at + count] = data[start : start + count]`, but several times as fast. Gives `at + count`."""

    size = out.dtype.bitwidth // 8

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target, source = (pointer(context, builder, signature, arguments, n, ir.IntType(8)) for n in (0, 2))
        cgutils.raw_memcpy(builder, target, source, arguments[4], size)  # type: ignore[no-untyped-call]
        return builder.add(arguments[1], arguments[4])

    return types.int64(out, types.int64, data, types.int64, types.int64), build


copy = cast(Callable[[Array, Any, Array, Any, Any], int], intrinsic(memcpy))


@inlined
def put(out: Array, at: int, byte: int) -> int:
    """Write a byte, and give the next index. An unsigned index spares the test for a negative one."""
    out[np.uint64(at)] = byte
    return at + 1
