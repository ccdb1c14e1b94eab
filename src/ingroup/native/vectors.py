"""Eight floats of a table's row as one SIMD register, which numba has no syntax for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from ingroup.native.jit import intrinsic
from ingroup.native.simd import pointer

VECTOR_WIDTH = 8
VECTOR = ir.VectorType(ir.FloatType(), VECTOR_WIDTH)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))  # type: ignore[no-untyped-call]


@intrinsic  # type: ignore[untyped-decorator]
def zeros(_: Any) -> Any:
    return VectorType()(), lambda *_: VECTOR(None)


@intrinsic  # type: ignore[untyped-decorator]
def plus_gained(_: Any, total: Any, table: Any, place: Any, gain: Any) -> Any:
    """`total`, plus the vector at a flat place of a table times the gain; its first number times the gain squared."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = builder.load(pointer(context, builder, signature, arguments, 1, VECTOR), align=4)
        first = builder.insert_element(VECTOR([1.0] * VECTOR_WIDTH), arguments[3], ir.IntType(32)(0))
        every = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), VECTOR_WIDTH)(None))
        return builder.fadd(arguments[0], builder.fmul(builder.fmul(first, every), vector))

    return total(total, table, types.int64, types.float32), build


@intrinsic  # type: ignore[untyped-decorator]
def add_to(_: Any, sums: Any, place: Any, total: Any) -> Any:
    """Add to the vector at a flat place of an array."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target = pointer(context, builder, signature, arguments, 0, VECTOR)
        builder.store(builder.fadd(builder.load(target, align=4), arguments[2]), target, align=4)
        return context.get_dummy_value()

    return types.none(sums, types.int64, total), build
