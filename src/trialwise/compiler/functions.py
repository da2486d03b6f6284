"""NumPy's and SciPy's functions for traced arrays."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import special

from trialwise.compiler import graph
from trialwise.compiler.arrays import FUNCTIONS, Traced, lift
from trialwise.compiler.graph import (
    Node,
    Value,
    add,
    divide,
    equal,
    less,
    multiply,
    negative,
    subtract,
    where,
)


def each(rule: Callable[..., Value], truths: bool = False, logic: Callable | None = None) -> Callable:
    """`rule` for each number. On truth values alone NumPy does `logic` instead: True + True is True."""

    def function(*given: Any) -> Traced:
        arrays = list(map(lift, given))
        if logic and all(array.truths for array in arrays):
            return each(logic, truths=True)(*arrays)
        with np.errstate(all="ignore"):
            return Traced.of(np.frompyfunc(rule, len(arrays), 1)(*(array.values for array in arrays)), truths)

    return function


def along(rule: Callable[[list[Value]], Any], truths: bool = False, keeps_axis: bool = False) -> Callable:
    """`rule` for the numbers along an axis, or for all of them."""

    def function(given: Any, axis: int | None = None, *, keepdims: bool = False) -> Traced:
        values = lift(given).values
        rows = values.ravel() if axis is None else np.moveaxis(values, axis, -1)
        found = np.array([rule(list(row)) for row in rows.reshape(-1, rows.shape[-1])], object)
        if keeps_axis:
            found = found.reshape(rows.shape)
            return Traced.of(found.reshape(values.shape) if axis is None else np.moveaxis(found, -1, axis))
        found = found.reshape(rows.shape[:-1])
        axes = tuple(range(values.ndim)) if axis is None else axis
        return Traced.of(np.expand_dims(found, axes) if keepdims else found, truths)

    return function


def rearranged(function: Callable, several: bool = False) -> Callable:
    """For functions that only move numbers about, into a new array."""

    def moved(given: Any, *more: Any, **named: Any) -> Traced:
        arrays = list(map(lift, given if several else [given]))
        values = [array.values for array in arrays]
        found = function(values if several else values[0], *more, **named)
        return Traced.of(np.where(np.equal(found, 0), 0.0, found), all(array.truths for array in arrays))

    return moved


def is_nan(x: Value) -> Value:
    return graph.negate(equal(x, x))


def maximum(x: Value, y: Value) -> Value:
    return where(graph.either(less(y, x), is_nan(x)), x, y)


def minimum(x: Value, y: Value) -> Value:
    return where(graph.either(less(x, y), is_nan(x)), x, y)


def absolute(x: Value) -> Value:
    return where(less(x, 0.0), negative(x), x)


def sign(x: Value) -> Value:
    return where(less(0.0, x), 1.0, where(less(x, 0.0), -1.0, where(is_nan(x), math.nan, 0.0)))


def remainder(x: Value, y: Value) -> Value:
    return subtract(x, multiply(y, graph.floor(divide(x, y))))


def power(x: Value, y: Value) -> Value:
    if y in range(-8, 9):
        product = graph.total([x] * abs(int(y)), multiply, 1.0)  # type: ignore[arg-type]
        return divide(1.0, product) if y < 0 else product  # type: ignore[operator]
    if y == 0.5:
        return graph.sqrt(x)
    parity = where(equal(graph.floor(y), y), subtract(1.0, multiply(2.0, remainder(y, 2.0))), math.nan)
    size = graph.exp(multiply(y, graph.log(absolute(x))))
    at_zero = where(less(0.0, y), 0.0, where(equal(y, 0.0), 1.0, math.inf))
    return where(equal(x, 0.0), at_zero, multiply(size, where(less(x, 0.0), parity, 1.0)))


def expit(x: Value) -> Value:
    below = less(x, 0.0)
    odds = graph.exp(where(below, x, negative(x)))  # of the less likely side, so that it cannot overflow
    return divide(where(below, odds, 1.0), add(1.0, odds))


def log_sum_exp(values: list[Value]) -> Value:
    top = reduce(maximum, values)
    return add(top, graph.log(graph.total(graph.exp(subtract(x, top)) for x in values)))


def softmax(logits: list[Value]) -> list[Value]:
    terms = graph.softmax_terms(logits)[0]
    weights = [Node("weight", w, x) if isinstance(w, Node) else w for w, x in zip(terms, logits, strict=True)]
    share = divide(1.0, graph.total(weights))
    return [multiply(weight, share) for weight in weights]


def first_best(values: list[Value], beats: Callable[[Value, Value], Value]) -> Value:
    best, index = values[0], 0.0
    for k, value in enumerate(values[1:], 1):
        best, index = (where(beats(value, best), *pair) for pair in ((value, best), (float(k), index)))  # type: ignore[assignment]
    return index


def mean(values: list[Value]) -> Value:
    return divide(graph.total(values), float(len(values)))


def variance(values: list[Value]) -> Value:
    return mean([power(subtract(x, mean(values)), 2.0) for x in values])


def matmul(left: Any, right: Any) -> Traced:
    left, right = lift(left), lift(right)
    shape = (np.zeros(left.shape) @ np.zeros(right.shape)).shape  # NumPy names a mismatch
    rows, columns = left if left.ndim > 1 else left[None], right if right.ndim > 1 else right[:, None]
    product = np.sum(rows[..., None] * columns[..., None, :, :], axis=-2).reshape(shape)
    return lift(product != 0 if left.truths and right.truths else product)


def select(condition: Any, yes: Any, no: Any) -> Traced:
    return each(where, lift(yes).truths and lift(no).truths)(condition, yes, no)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Traced:
    value = lift(fill_value) if dtype is None else lift(fill_value).astype(dtype)
    return Traced.of(np.broadcast_to(value.values, shape), value.truths)


def full_like(given: Any, fill_value: Any, dtype: Any = None) -> Traced:
    return full(lift(given).shape, fill_value, dtype or lift(given).dtype)


def clip(given: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Traced:
    for limits, rule in (((a_min, min), maximum), ((a_max, max), minimum)):
        for limit in (limit for limit in limits if limit is not None):
            given = each(rule)(given, limit)
    return given


def bitwise(rule: Callable) -> Callable:
    def function(*given: Any) -> Any:
        remedy = "&, | and ~ work on comparisons. Put each in brackets, as in (a > 0) & (b > 0)."
        arrays = list(map(lift, given))
        if all(array.truths for array in arrays):
            return each(LOGICAL[rule], truths=True)(*arrays)
        return lift(rule(*(array.known(remedy) for array in arrays)))

    return function


def differs(x: Value, y: Value) -> Value:
    return graph.negate(equal(x, y))


def exclusive(x: Value, y: Value) -> Value:
    return differs(graph.truth(x), graph.truth(y))


LOGICAL: dict[Callable, Callable] = {
    np.bitwise_and: graph.both,
    np.bitwise_or: graph.either,
    np.bitwise_xor: exclusive,
    np.invert: graph.negate,
}
TESTS: dict[Callable, Callable] = {
    np.less: less,
    np.less_equal: graph.at_most,
    np.greater: lambda x, y: less(y, x),
    np.greater_equal: lambda x, y: graph.at_most(y, x),
    np.equal: equal,
    np.not_equal: differs,
    np.logical_and: graph.both,
    np.logical_or: graph.either,
    np.logical_xor: exclusive,
    np.logical_not: graph.negate,
    np.isnan: is_nan,
    np.isfinite: lambda x: less(absolute(x), math.inf),
}
NUMBERS: dict[Callable, Callable] = {
    np.subtract: subtract,
    np.divide: divide,
    np.negative: negative,
    np.positive: graph.number,
    np.power: power,
    np.square: lambda x: multiply(x, x),
    np.reciprocal: partial(divide, 1.0),
    np.sqrt: graph.sqrt,
    np.exp: graph.exp,
    np.expm1: lambda x: subtract(graph.exp(x), 1.0),
    np.log: graph.log,
    np.log2: lambda x: divide(graph.log(x), math.log(2)),
    np.log10: lambda x: divide(graph.log(x), math.log(10)),
    np.log1p: lambda x: graph.log(add(1.0, x)),
    np.logaddexp: lambda x, y: log_sum_exp([x, y]),
    np.tanh: lambda x: subtract(multiply(2.0, expit(multiply(2.0, x))), 1.0),
    np.absolute: absolute,
    np.fabs: absolute,
    np.sign: sign,
    np.floor: graph.floor,
    np.ceil: lambda x: negative(graph.floor(negative(x))),
    np.trunc: lambda x: multiply(sign(x), graph.floor(absolute(x))),
    np.floor_divide: lambda x, y: graph.floor(divide(x, y)),
    np.remainder: remainder,
    special.expit: expit,
    special.log_expit: lambda x: negative(log_sum_exp([0.0, negative(x)])),
    special.logit: lambda x: graph.log(divide(x, subtract(1.0, x))),
    special.xlogy: lambda x, y: where(equal(x, 0.0), 0.0, multiply(x, graph.log(y))),
}
SUMMARIES: dict[Callable, Callable] = {
    np.sum: graph.total,
    np.prod: partial(reduce, multiply),
    np.mean: mean,
    np.var: variance,
    np.std: lambda values: graph.sqrt(variance(values)),
    np.max: partial(reduce, maximum),
    np.amax: partial(reduce, maximum),
    np.min: partial(reduce, minimum),
    np.amin: partial(reduce, minimum),
    np.argmax: partial(first_best, beats=TESTS[np.greater]),
    np.argmin: partial(first_best, beats=less),
    special.logsumexp: log_sum_exp,
}
MOVES: list[Callable] = [np.roll, np.tile, np.repeat, np.diag, np.broadcast_to, np.copy]
JOINS: list[Callable] = [np.concatenate, np.stack, np.vstack, np.hstack, np.column_stack]

FUNCTIONS.update(
    {function: each(rule, truths=True) for function, rule in TESTS.items()}
    | {function: each(rule) for function, rule in NUMBERS.items()}
    | {function: along(rule) for function, rule in SUMMARIES.items()}
    | {function: bitwise(function) for function in LOGICAL}
    | {function: rearranged(function, function in JOINS) for function in MOVES + JOINS}
    | {
        np.add: each(add, logic=graph.either),
        np.multiply: each(multiply, logic=graph.both),
        np.maximum: each(maximum, logic=graph.either),
        np.minimum: each(minimum, logic=graph.both),
        np.any: along(partial(graph.total, join=graph.either, empty=False), truths=True),
        np.all: along(partial(graph.total, join=graph.both, empty=True), truths=True),
        special.softmax: along(softmax, keeps_axis=True),
        special.log_softmax: along(lambda row: [subtract(x, log_sum_exp(row)) for x in row], keeps_axis=True),
        np.where: select,
        np.clip: clip,
        np.matmul: matmul,
        np.dot: lambda x, y: matmul(x, y) if lift(x).ndim and lift(y).ndim else lift(x) * y,
        np.outer: lambda x, y: lift(x).reshape(-1, 1) * lift(y).reshape(-1),
        np.append: lambda x, y: np.concatenate([lift(x).reshape(-1), lift(y).reshape(-1)]),
        np.full: full,
        np.full_like: full_like,
        np.zeros_like: lambda given, dtype=None: full_like(given, 0, dtype),
        np.ones_like: lambda given, dtype=None: full_like(given, 1, dtype),
        np.array: lambda given, dtype=None: (
            lift(given).copy() if dtype is None else lift(given).astype(dtype)
        ),
        np.asarray: lambda given, dtype=None: lift(given),
        np.shape: lambda given: lift(given).shape,
        np.ndim: lambda given: lift(given).ndim,
        np.size: lambda given: lift(given).size,
        np.ravel: lambda given: lift(given).reshape(-1),
        np.reshape: lambda given, shape: lift(given).reshape(shape),
        np.transpose: lambda given, axes=None: lift(given).view(lift(given).places.transpose(axes)),
        np.flip: lambda given, axis=None: lift(given).view(np.flip(lift(given).places, axis)),
    }
)
