"""LLVM vectors of doubles with Python's operators, and the two functions that LLVM cannot vectorise."""

import math
from typing import Any

from llvmlite import ir
from numba.core import cgutils

WIDTH = 4
DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
MASK = ir.VectorType(ir.IntType(1), WIDTH)
# Adding 2^52 to a small whole number puts that number in the lowest bits of the double.
SHIFTER = 2.0**52


class Vector:
    """Emits one instruction for each operation."""

    def __init__(self, builder: ir.IRBuilder, value: Any) -> None:
        self.builder = builder
        self.value = ir.Constant(DOUBLES, [value] * WIDTH) if isinstance(value, float) else value

    def like(self, other: Any) -> "Vector":
        return other if isinstance(other, Vector) else Vector(self.builder, other)

    def emit(self, instruction: str, other: Any) -> "Vector":
        # The compiler may not fuse or reorder on its own. If it could, freshly compiled and cached code
        # would round differently, and one seed would give two results.
        emitter = getattr(self.builder, instruction)
        return self.like(emitter(self.value, self.like(other).value, flags=("nsz",)))

    def call(self, name: str, *others: Any) -> "Vector":
        signature = ir.FunctionType(DOUBLES, [DOUBLES] * (1 + len(others)))
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"llvm.{name}.v{WIDTH}f64")
        return self.like(self.builder.call(function, [self.like(x).value for x in (self, *others)]))

    def at_most(self, limit: float, comparison: str = "<") -> "Vector":
        bound = self.like(limit).value
        keep = self.builder.fcmp_ordered(comparison, self.value, bound)
        return self.like(self.builder.select(keep, self.value, bound))

    def at_least(self, limit: float) -> "Vector":
        return self.at_most(limit, ">")

    def __add__(self, other: Any) -> "Vector":
        return self.emit("fadd", other)

    def __sub__(self, other: Any) -> "Vector":
        return self.emit("fsub", other)

    def __mul__(self, other: Any) -> "Vector":
        return self.emit("fmul", other)

    def reciprocal(self) -> "Vector":
        return self.like(1.0).emit("fdiv", self)


def integers(value: int) -> ir.Constant:
    return ir.Constant(INTEGERS, [value] * WIDTH)


def polynomial(x: Vector, coefficients: list[Any]) -> Vector:
    """Estrin's scheme, whose steps do not wait for each other as Horner's do."""
    if len(coefficients) == 1:
        return x.like(coefficients[0])
    pairs = [
        x.call("fmuladd", high, low) for low, high in zip(coefficients[::2], coefficients[1::2], strict=False)
    ]
    return polynomial(x * x, pairs + coefficients[2 * len(pairs) :])


def exp(x: Vector) -> Vector:
    """2^k times a Taylor series. Arguments beyond +-700 saturate."""
    builder = x.builder
    x = x.at_most(700.0).at_least(-700.0)
    k = (x * math.log2(math.e)).call("rint")
    series = polynomial(k.call("fmuladd", -math.log(2), x), [1 / math.factorial(n) for n in range(11)])
    exponent = builder.shl(builder.bitcast((k + (SHIFTER + 1023)).value, INTEGERS), integers(52))
    return series * builder.bitcast(exponent, DOUBLES)


def log(x: Vector) -> Vector:
    """Splits x into 2^k m with m near 1, then sums the series of 2 artanh. Zero gives about -709."""
    builder = x.builder
    one, root_half, shifter = 0x3FF0000000000000, 0x3FE6A09E667F3BCD, 0x4330000000000000
    bits = builder.add(builder.bitcast(x.value, INTEGERS), integers(one - root_half))
    exponent = builder.or_(builder.lshr(bits, integers(52)), integers(shifter))
    mantissa = builder.add(builder.and_(bits, integers(2**52 - 1)), integers(root_half))
    k = x.like(builder.bitcast(exponent, DOUBLES)) - (SHIFTER + 1023)
    m = x.like(builder.bitcast(mantissa, DOUBLES))
    s = (m - 1.0) * (m + 1.0).reciprocal()
    return k * math.log(2) + s * polynomial(s * s, [2 / (2 * n + 1) for n in range(8)])
