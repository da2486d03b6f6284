"""A numba number type that holds several values side by side, each with its derivatives.

Arithmetic on `Lanes` compiles to SIMD instructions and carries the chain rule forward. That is how
a learner, written once and without derivatives, gives gradients for four sequences at a time.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.datamodel.models import PrimitiveModel
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, register_model, type_callable

from trialwise.models.compiled import vector
from trialwise.models.compiled.vector import DOUBLES, MASK, WIDTH, Vector


class Lanes(types.Type):
    """`tangents` numbers the parameters that a value depends on. No other derivative is computed."""

    def __init__(self, tangents: Iterable[int] = ()) -> None:
        self.tangents = tuple(sorted(set(tangents)))
        super().__init__(name=f"Lanes{self.tangents}")

    def unify(self, context: Any, other: types.Type) -> "Lanes | None":
        return common_type(self, other)

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if common_type(self, other) == self else None


class Mask(types.Type):
    """One truth value per lane."""

    def unify(self, context: Any, other: types.Type) -> "Mask | None":
        # A sum that starts at 0.0 is taken for a plain number at first, and its comparisons for booleans.
        return self if other == types.boolean else None


mask = Mask("Mask")
register_model(Mask)(lambda manager, kind: PrimitiveModel(manager, kind, MASK))
register_model(Lanes)(
    lambda manager, kind: PrimitiveModel(manager, kind, ir.ArrayType(DOUBLES, 1 + len(kind.tangents)))
)


def common_type(*kinds: types.Type) -> Lanes | None:
    lanes = [kind for kind in kinds if isinstance(kind, Lanes)]
    if lanes and all(isinstance(kind, Lanes | types.Number) for kind in kinds):
        return Lanes(j for kind in lanes for j in kind.tangents)
    return None


def split(
    context: Any, builder: ir.IRBuilder, kind: types.Type, value: Any
) -> tuple[Vector, dict[int, Vector]]:
    """The value, and its derivatives by parameter. A plain number goes into every lane and has none."""
    if isinstance(kind, Lanes):
        first, *rest = (Vector(builder, builder.extract_value(value, i)) for i in range(value.type.count))
        return first, dict(zip(kind.tangents, rest, strict=True))
    scalar, spread = context.cast(builder, value, kind, types.float64), DOUBLES(ir.Undefined)
    for lane in range(WIDTH):
        spread = builder.insert_element(spread, scalar, ir.IntType(32)(lane))
    return Vector(builder, spread), {}


def join(
    context: Any, builder: ir.IRBuilder, kind: Lanes, value: Vector, derivatives: Mapping[int, Vector] = {}
) -> Any:
    joined = builder.insert_value(context.get_constant_null(kind), value.value, 0)
    for j, derivative in derivatives.items():
        joined = builder.insert_value(joined, derivative.value, 1 + kind.tangents.index(j))
    return joined


@lower_cast(types.Number, Lanes)
@lower_cast(Lanes, Lanes)
def widen(context: Any, builder: ir.IRBuilder, source: types.Type, target: Lanes, value: Any) -> Any:
    if common_type(source, target) != target:
        raise TypeError("this number depends on more parameters than its place was narrowed to")
    return join(context, builder, target, *split(context, builder, source, value))


def define(function: Callable, typer: Callable, lower: Callable, arity: int) -> None:
    type_callable(function)(lambda context: typer)
    patterns = [(Lanes,)] if arity == 1 else [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)]
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def differentiable(function: Callable, rule: Callable[..., tuple]) -> None:
    """`rule` gives the result, then its partial derivative by each argument."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        arguments = [split(context, builder, *pair) for pair in zip(signature.args, values, strict=True)]
        result, *partials = rule(*(argument[0] for argument in arguments))
        total: dict[int, Vector] = {}
        for (_, derivatives), partial in zip(arguments, partials, strict=True):
            for j, inner in derivatives.items():
                total[j] = inner.call("fmuladd", partial, total[j]) if j in total else inner * partial
        return join(context, builder, signature.return_type, result, total)

    arity = rule.__code__.co_argcount
    define(
        function, (lambda x: common_type(x)) if arity == 1 else lambda x, y: common_type(x, y), lower, arity
    )


def comparison(function: Callable, symbol: str) -> None:
    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
        x, y = (split(context, builder, *pair)[0] for pair in zip(signature.args, values, strict=True))
        return builder.fcmp_ordered(symbol, x.value, y.value)

    define(function, lambda x, y: common_type(x, y) and mask, lower, 2)


def exp(x: Any) -> Any:
    """Lane by lane, in compiled code."""


def log(x: Any) -> Any:
    """Lane by lane, in compiled code."""


def where(condition: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where the condition holds and `no` in the others, in compiled code."""


@type_callable(where)
def where_type(context: Any) -> Callable:
    return lambda condition, yes, no: common_type(Lanes(), yes, no) if condition == mask else None


@lower_builtin(where, Mask, types.Any, types.Any)
def select(context: Any, builder: ir.IRBuilder, signature: Any, values: list) -> Any:
    kind = signature.return_type
    yes, no = (widen(context, builder, signature.args[i], kind, values[i]) for i in (1, 2))
    chosen = context.get_constant_null(kind)
    for i in range(chosen.type.count):
        part = builder.select(values[0], builder.extract_value(yes, i), builder.extract_value(no, i))
        chosen = builder.insert_value(chosen, part, i)
    return chosen


def quotient(x: Vector, y: Vector) -> tuple[Vector, Vector, Vector]:
    inverse = y.reciprocal()
    return x * inverse, inverse, x * inverse * inverse * -1.0


for plain, in_place, binary in [
    (operator.add, operator.iadd, lambda x, y: (x + y, 1.0, 1.0)),
    (operator.sub, operator.isub, lambda x, y: (x - y, 1.0, -1.0)),
    (operator.mul, operator.imul, lambda x, y: (x * y, y, x)),
    (operator.truediv, operator.itruediv, quotient),
]:
    differentiable(plain, binary)
    differentiable(in_place, binary)
differentiable(operator.neg, lambda x: (x * -1.0, -1.0))
differentiable(exp, lambda x: (vector.exp(x),) * 2)
differentiable(log, lambda x: (vector.log(x), x.reciprocal()))
for compare, sign in [(operator.eq, "=="), (operator.ne, "!="), (operator.lt, "<"), (operator.gt, ">")]:
    comparison(compare, sign)
