"""Moves `Lanes` to and from arrays, scratch space and single lanes."""

import operator
from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from trialwise.models.compiled.lanes import Lanes, join, split, where
from trialwise.models.compiled.vector import DOUBLES, WIDTH, Vector

INLINE = {"forceinline": True, "_nrt": False}


def address(context: Any, builder: ir.IRBuilder, kind: types.Array, array: Any, index: Any) -> Any:
    record = context.make_array(kind)(context, builder, array)
    first = cgutils.get_item_pointer(context, builder, kind, record, cgutils.unpack_tuple(builder, index))
    return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), WIDTH).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The `WIDTH` neighbouring items that start at `index`."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        items = builder.load(address(context, builder, array, *values), align=1)
        if isinstance(array.dtype, types.Integer):
            items = builder.sitofp(items, DOUBLES)
        return join(context, builder, Lanes(), Vector(builder, items))

    return Lanes()(array, types.UniTuple(types.intp, array.ndim)), lower


@intrinsic
def store(typing: Any, array: Any, index: Any, x: Any) -> Any:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> None:
        target = address(context, builder, array, *values[:2])
        builder.store(split(context, builder, x, values[2])[0].value, target, align=1)

    return types.void(array, types.UniTuple(types.intp, array.ndim), x), lower


@intrinsic(prefer_literal=True)
def scratch(typing: Any, size: Any, tangents: Any) -> Any:
    """Room for `size` numbers on the caller's stack. Both arguments are compile-time constants."""
    kind = Lanes(range(tangents.literal_value))

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        item = context.get_value_type(kind)
        room = cgutils.alloca_once(builder, ir.ArrayType(item, size.literal_value))
        return builder.bitcast(room, item.as_pointer())

    return types.CPointer(kind)(size, tangents), lower


@intrinsic
def parts(typing: Any, pointer: Any) -> Any:
    """The same scratch space, seen as each number's value followed by its derivatives."""
    kind = types.CPointer(Lanes())
    return kind(pointer), lambda context, builder, _, values: builder.bitcast(
        values[0], context.get_value_type(kind)
    )


@intrinsic
def narrow(typing: Any, pointer: Any, first: Any, example: Any) -> Any:
    """Scratch space from `first` on, for numbers that depend on no other parameters than `example` does.

    That saves their other derivatives. Storing a number that has any fails to compile.
    """
    kind = types.CPointer(example if isinstance(example, Lanes) else Lanes())
    return kind(pointer, types.intp, example), lambda context, builder, _, values: builder.bitcast(
        builder.gep(values[0], [values[1]]), context.get_value_type(kind)
    )


def naming(fields: type, tangents: Iterable[Iterable[int]]) -> Any:
    """Makes a named tuple of plain numbers, each with a derivative of 1 by each of its `tangents`."""
    kind = types.BaseTuple.from_types([Lanes(own) for own in tangents], fields)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        members = []
        for i, member in enumerate(kind):
            item = builder.load(cgutils.gep_inbounds(builder, values[0], i))
            value = split(context, builder, Lanes(), item)[0]
            members.append(
                join(context, builder, member, value, dict.fromkeys(member.tangents, value.like(1.0)))
            )
        return context.make_tuple(builder, kind, members)

    return intrinsic(lambda typing, pointer: (kind(pointer), lower))


@intrinsic
def lane(typing: Any, x: Any, index: Any) -> Any:
    """One lane's value, as an integer."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        item = builder.extract_element(split(context, builder, x, values[0])[0].value, values[1])
        return builder.fptosi(item, ir.IntType(64))

    return types.int64(x, types.intp), lower


@intrinsic
def anywhere(typing: Any, condition: Any) -> Any:
    return types.boolean(condition), lambda context, builder, _, values: cgutils.is_not_null(
        builder, builder.bitcast(values[0], ir.IntType(WIDTH))
    )


@intrinsic
def matters(typing: Any, x: Any) -> Any:
    """False if x and all of its derivatives are zero, so that a learner can skip a part that is off."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        found = ir.IntType(WIDTH)(0)
        value, derivatives = split(context, builder, x, values[0])
        for part in (value, *derivatives.values()):
            nonzero = builder.fcmp_ordered("!=", part.value, part.like(0.0).value)
            found = builder.or_(found, builder.bitcast(nonzero, found.type))
        return cgutils.is_not_null(builder, found)

    return types.boolean(x), lower


@register_jitable(**INLINE)
def largest(x: Any) -> int:
    found = lane(x, 0)
    for i in range(1, WIDTH):
        found = max(found, lane(x, i))
    return found


@overload(operator.getitem, jit_options=INLINE, strict=False)
def gather(pointer: Any, index: Any) -> Any:
    """`state[index]` where each lane has its own index."""

    def read(pointer: Any, index: Any) -> Any:
        found = pointer[lane(index, 0)]
        if anywhere(index != lane(index, 0)):
            for i in range(1, WIDTH):
                found = where(index == lane(index, i), pointer[lane(index, i)], found)
        return found

    return read if isinstance(pointer, types.CPointer) and isinstance(index, Lanes) else None


@overload(operator.setitem, jit_options=INLINE, strict=False)
def scatter(pointer: Any, index: Any, x: Any) -> Any:
    def write(pointer: Any, index: Any, x: Any) -> None:
        if anywhere(index != lane(index, 0)):
            for i in range(WIDTH):
                pointer[lane(index, i)] = where(index == lane(index, i), x, pointer[lane(index, i)])
        else:
            pointer[lane(index, 0)] = x

    return write if isinstance(pointer, types.CPointer) and isinstance(index, Lanes) else None
