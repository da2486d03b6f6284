"""Gives a compiled log density a C interface, so that a sampler can call it without passing through Python.

The sampler hands one pointer back on every call. It leads to a copy of the function's other arguments.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from trialwise.compiler.jit import compiled, kept_beside

NUMBERS = types.CPointer(types.double)
DENSITY = types.int64(types.uint64, NUMBERS, NUMBERS, NUMBERS, types.voidptr)
COPY = types.int64(types.uint64, types.uint64, NUMBERS, NUMBERS, types.voidptr)
ROOM = 1 << 14
"""In bytes: far more than the descriptions of the arguments' arrays take."""
REJECTED = 1


def borrowed(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The same arrays, but no longer counted as references. Python keeps them alive."""
    if isinstance(kind, types.BaseTuple):
        items = [borrowed(context, builder, k, builder.extract_value(value, i)) for i, k in enumerate(kind)]
        return context.make_tuple(builder, kind, items)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo, array.parent = array.meminfo.type(None), array.parent.type(None)
        return array._getvalue()
    return value


@intrinsic
def put(typing: Any, address: Any, given: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = borrowed(context, builder, given, values[1])
        builder.store(value, builder.inttoptr(values[0], value.type.as_pointer()), align=8)

    return types.void(address, given), generate


@compiled
def store(room: np.ndarray, given: tuple) -> None:
    put(room.ctypes.data, given)


def loader(kind: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.bitcast(values[0], context.get_value_type(kind).as_pointer()), align=8)

    return intrinsic(lambda typing, address: (kind(address), generate))


# `entry_to` gives each copy of `entry` its own pair of these. As a closure, numba could not cache it.
density: Any = None
load: Any = None


def entry(size: Any, point_at: Any, gradient_at: Any, value_at: Any, stored: Any) -> int:
    arguments, suspect = load(stored)
    point = numba.carray(point_at, size)
    value, gradient = density(point, arguments)
    value_at[0], total = value, value
    for i, slope in enumerate(gradient):
        gradient_at[i] = slope
        total += slope
    if np.isnan(value) and np.sum(point * point) < np.sum(suspect * suspect):
        for i, x in enumerate(point):
            suspect[i] = x
    return 0 if np.isfinite(total) else REJECTED


def copy(size: Any, _: Any, source: Any, target: Any, stored: Any) -> int:
    for i in range(size):
        target[i] = source[i]
    return 0


@cache
def entry_to(function: Any, kind: Any) -> Any:
    # Inlined, because numba would otherwise optimise all the code beneath it twice.
    inlined = numba.njit(function, inline="always", error_model="numpy")
    own = FunctionType(entry.__code__, globals() | {"density": inlined, "load": loader(kind)})
    with kept_beside(function, str(kind)) as keep:
        return numba.cfunc(DENSITY, cache=keep, error_model="numpy")(own)


@cache
def copier() -> Any:
    with kept_beside(copy) as keep:
        return numba.cfunc(COPY, cache=keep)(copy)


class Density:
    """`function(point, arguments)` is fit for numba, and gives a log density with its gradient."""

    def __init__(
        self, function: Any, arguments: tuple, size: int, explain: Callable[[np.ndarray], Any]
    ) -> None:
        self.arguments, self.explain = arguments, explain
        self.suspect = np.full(size, np.inf)
        """Of the points at which a sampler met NaN, the least extreme."""
        self.stored = np.zeros(ROOM // 8)
        store(self.stored, given := (arguments, self.suspect))
        self.entry = entry_to(function, numba.typeof(given))
        """It takes `stored` as its last argument."""

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Through the same machine code that a sampler calls."""
        point, gradient, value = np.array(point), np.empty(len(point)), np.empty(1)
        numbers = (x.ctypes.data_as(ctypes.POINTER(ctypes.c_double)) for x in (point, gradient, value))
        self.entry.ctypes(len(point), *numbers, self.stored.ctypes.data)
        return value[0], gradient

    def check(self) -> None:
        """A sampler would quietly keep out of a region in which the density is not valid."""
        if np.isfinite(self.suspect).all():
            self.explain(self.suspect)
