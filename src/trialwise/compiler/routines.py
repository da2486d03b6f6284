"""The functions on vectors that LLVM lacks."""

import math
from functools import cache

import numpy as np

from trialwise.compiler.vectors import DOUBLE, Code, Lanes

LN2_HIGH = 0.693359375
"""So short that its product with an exponent is exact."""


def exp(lanes: Lanes) -> str:
    """2^k times a Taylor series. Results that are too small for the full precision are 0."""
    code, limits = Code(lanes), lanes.limits
    most, least = math.ceil(math.log(limits.max)) + 0.0, math.ceil(math.log(limits.tiny)) + 1.0
    x = code.where(code.compare("ogt", "%x", most), most, "%x")
    k = code.call("llvm.rint", code.arithmetic("mul", x, math.log2(math.e)))
    rest = code.fused(k, 2.1219444005469058e-4, code.fused(k, -LN2_HIGH, x))
    twice = code.polynomial(rest, [2 / math.factorial(n) for n in range(12 if lanes is DOUBLE else 8)])
    # Adding this power of two puts a small whole number in the lowest bits.
    half_power = code.arithmetic("add", k, 2.0**limits.nmant + limits.maxexp - 2)
    found = code.arithmetic("mul", twice, code.bits(half_power, ("shl", limits.nmant)))
    code.do(f"ret {code.typed(code.where(code.compare('olt', '%x', least), 0.0, found))}")
    return code.function(f"internal {code.real} @exp.v({code.real} %x) alwaysinline")


def log(lanes: Lanes) -> str:
    """Splits x into 2^k m with m near 1, then sums the series of 2 artanh."""
    code, limits, shifter = Code(lanes), lanes.limits, 2.0**lanes.limits.nmant
    one, root_half, shifted = (
        np.array([1, 0.5**0.5, shifter], limits.dtype).view(f"i{limits.bits // 8}").tolist()
    )
    tiny, bias = code.compare("olt", "%x", float(limits.tiny)), shifter + limits.maxexp - 1
    x = code.bits(code.where(tiny, code.arithmetic("mul", "%x", 2.0**60), "%x"), ("add", one - root_half))
    k = code.arithmetic(
        "sub", code.bits(x, ("lshr", limits.nmant), ("or", shifted)), code.where(tiny, bias + 60, bias)
    )
    m = code.bits(x, ("and", 2**limits.nmant - 1), ("add", root_half))
    s = code.arithmetic("div", code.arithmetic("sub", m, 1.0), code.arithmetic("add", m, 1.0))
    terms = [2 / (2 * n + 1) for n in range(10 if lanes is DOUBLE else 5)]
    found = code.fused(
        k, math.log(2), code.arithmetic("mul", s, code.polynomial(code.arithmetic("mul", s, s), terms))
    )
    found = code.where(code.compare("olt", "%x", math.inf), found, "%x")
    edge = code.where(code.compare("oeq", "%x", 0.0), -math.inf, math.nan)
    code.do(f"ret {code.typed(code.where(code.compare('ogt', '%x', 0.0), found, edge))}")
    return code.function(f"internal {code.real} @log.v({code.real} %x) alwaysinline")


def table_access(lanes: Lanes, name: str) -> str:
    """`load` or `store` at an address for each sequence. It is quick where all agree."""
    code, storing, number, whole = Code(lanes), name == "store", lanes.number, lanes.of("i32")
    at = code(f"fptosi {code.real} %address to {whole}")
    first = code(f"shufflevector {whole} {at}, {whole} poison, {whole} zeroinitializer")
    same = code(f"call i1 @llvm.vector.reduce.and({code.truth} {code(f'icmp eq {whole} {at}, {first}')})")
    rows = [code(f"extractelement {whole} {at}, i32 {k}") for k in range(lanes.width)]
    code.do(f"br i1 {same}, label %together, label %apart", "together:")
    place = code(f"getelementptr {code.real}, ptr %table, i32 {rows[0]}")
    if storing:
        code.do(f"store {code.real} %x, ptr {place}, align 8", "ret void")
    else:
        code.do(f"ret {code.real} {code(f'load {code.real}, ptr {place}, align 8')}")
    code.do("apart:")
    found = "poison"
    for k, row in enumerate(rows):
        place = code(f"getelementptr [{lanes.width} x {number}], ptr %table, i32 {row}, i32 {k}")
        if storing:
            code.do(f"store {number} {code(f'extractelement {code.real} %x, i32 {k}')}, ptr {place}")
        else:
            found = code(
                f"insertelement {code.real} {found}, {number} {code(f'load {number}, ptr {place}')}, i32 {k}"
            )
    code.do("ret void" if storing else f"ret {code.real} {found}")
    given = f"ptr %table, {code.real} %address" + f", {code.real} %x" * storing
    return code.function(f"internal {'void' if storing else code.real} @{name}({given}) alwaysinline")


def fill(lanes: Lanes) -> str:
    real, truth = lanes.of(lanes.number), lanes.of("i1")
    return f"""define internal void @fill(ptr %table, i64 %start, i64 %end, {truth} %chosen, {real} %x) {{
entry:
br label %next
next:
%i = phi i64 [%start, %entry], [%j, %next]
%place = getelementptr {real}, ptr %table, i64 %i
%old = load {real}, ptr %place, align 8
%new = select {truth} %chosen, {real} %x, {real} %old
store {real} %new, ptr %place, align 8
%j = add i64 %i, 1
%more = icmp slt i64 %j, %end
br i1 %more, label %next, label %done
done:
ret void
}}"""


@cache
def library(lanes: Lanes) -> str:
    return "\n".join(
        [exp(lanes), log(lanes), table_access(lanes, "load"), table_access(lanes, "store"), fill(lanes)]
    )
