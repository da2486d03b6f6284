"""LLVM code for vectors of doubles, and the functions on them that LLVM lacks."""

import math
import struct

import llvmlite.binding as llvm

WIDTH = 8 if llvm.get_host_cpu_features().get("avx512f") else 4
"""How many sequences, or sets of parameters, are worked on side by side."""
REAL, WHOLE, TRUTH = (f"<{WIDTH} x {kind}>" for kind in ("double", "i64", "i1"))
SHIFTER = 2.0**52
"""Adding it to a small whole number puts that number in the lowest bits of the double."""
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10

type Operand = str | float | bool


def spelt(x: Operand) -> str:
    if isinstance(x, bool):
        return f"splat (i1 {int(x)})"
    return x if isinstance(x, str) else f"splat (double 0x{struct.pack('>d', x).hex()})"


class Code:
    """The body of a function. Each method adds an instruction and returns the name of its result."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def __call__(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def do(self, *lines: str) -> None:
        self.lines += lines

    def arithmetic(self, name: str, x: Operand, y: Operand) -> str:
        return self(f"f{name} nsz contract {REAL} {spelt(x)}, {spelt(y)}")

    def compare(self, test: str, x: Operand, y: Operand) -> str:
        return self(f"fcmp {test} {REAL} {spelt(x)}, {spelt(y)}")

    def where(self, condition: Operand, yes: Operand, no: Operand) -> str:
        return self(f"select {TRUTH} {spelt(condition)}, {REAL} {spelt(yes)}, {REAL} {spelt(no)}")

    def call(self, name: str, *given: Operand) -> str:
        return self(f"call {REAL} @{name}({', '.join(f'{REAL} {spelt(x)}' for x in given)})")

    def bits(self, x: str, *steps: tuple[str, int]) -> str:
        """Whole-number operations on a double's bits."""
        x = self(f"bitcast {REAL} {x} to {WHOLE}")
        for name, constant in steps:
            x = self(f"{name} {WHOLE} {x}, splat (i64 {constant})")
        return self(f"bitcast {WHOLE} {x} to {REAL}")

    def fused(self, x: Operand, y: Operand, z: Operand) -> str:
        return self.arithmetic("add", self.arithmetic("mul", x, y), z)

    def polynomial(self, x: str, terms: list) -> str:
        """Estrin's scheme, whose steps do not wait for each other as Horner's do."""
        pairs = [self.fused(x, high, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        pairs += terms[2 * len(pairs) :]
        return pairs[0] if len(pairs) == 1 else self.polynomial(self.arithmetic("mul", x, x), pairs)

    def function(self, head: str) -> str:
        return "\n".join([f"define {head} {{", *self.lines, "}"])


def exp() -> str:
    """2^k times a Taylor series. Results below 1e-307 are 0."""
    code = Code()
    x = code.where(code.compare("ogt", "%x", 710.0), 710.0, "%x")
    k = code.call("llvm.rint", code.arithmetic("mul", x, math.log2(math.e)))
    rest = code.fused(k, -LN2_LOW, code.fused(k, -LN2_HIGH, x))
    twice = code.polynomial(rest, [2 / math.factorial(n) for n in range(12)])
    found = code.arithmetic("mul", twice, code.bits(code.arithmetic("add", k, SHIFTER + 1022), ("shl", 52)))
    code.do(f"ret {REAL} {code.where(code.compare('olt', '%x', -707.0), 0.0, found)}")
    return code.function(f"internal {REAL} @exp.v({REAL} %x) alwaysinline")


def log() -> str:
    """Splits x into 2^k m with m near 1, then sums the series of 2 artanh."""
    code, one, root_half, shifter = Code(), 0x3FF0000000000000, 0x3FE6A09E667F3BCD, 0x4330000000000000
    tiny = code.compare("olt", "%x", 1e-300)
    x = code.bits(code.where(tiny, code.arithmetic("mul", "%x", 2.0**60), "%x"), ("add", one - root_half))
    k = code.bits(x, ("lshr", 52), ("or", shifter))
    k = code.arithmetic("sub", k, code.where(tiny, SHIFTER + 1083, SHIFTER + 1023))
    m = code.bits(x, ("and", 2**52 - 1), ("add", root_half))
    s = code.arithmetic("div", code.arithmetic("sub", m, 1.0), code.arithmetic("add", m, 1.0))
    series = code.polynomial(code.arithmetic("mul", s, s), [2 / (2 * n + 1) for n in range(10)])
    found = code.fused(k, math.log(2), code.arithmetic("mul", s, series))
    found = code.where(code.compare("olt", "%x", math.inf), found, "%x")
    edge = code.where(code.compare("oeq", "%x", 0.0), -math.inf, math.nan)
    code.do(f"ret {REAL} {code.where(code.compare('ogt', '%x', 0.0), found, edge)}")
    return code.function(f"internal {REAL} @log.v({REAL} %x) alwaysinline")


def table_access(name: str) -> str:
    """`load` or `store` at an address for each sequence. It is quick where all agree."""
    code, storing = Code(), name == "store"
    at = code(f"fptosi {REAL} %address to <{WIDTH} x i32>")
    first = code(
        f"shufflevector <{WIDTH} x i32> {at}, <{WIDTH} x i32> poison, <{WIDTH} x i32> zeroinitializer"
    )
    same = code(f"call i1 @llvm.vector.reduce.and({TRUTH} {code(f'icmp eq <{WIDTH} x i32> {at}, {first}')})")
    rows = [code(f"extractelement <{WIDTH} x i32> {at}, i32 {k}") for k in range(WIDTH)]
    code.do(f"br i1 {same}, label %together, label %apart", "together:")
    place = code(f"getelementptr {REAL}, ptr %table, i32 {rows[0]}")
    if storing:
        code.do(f"store {REAL} %x, ptr {place}, align 8", "ret void")
    else:
        code.do(f"ret {REAL} {code(f'load {REAL}, ptr {place}, align 8')}")
    code.do("apart:")
    found = "poison"
    for k, row in enumerate(rows):
        place = code(f"getelementptr [{WIDTH} x double], ptr %table, i32 {row}, i32 {k}")
        if storing:
            code.do(f"store double {code(f'extractelement {REAL} %x, i32 {k}')}, ptr {place}")
        else:
            found = code(f"insertelement {REAL} {found}, double {code(f'load double, ptr {place}')}, i32 {k}")
    code.do("ret void" if storing else f"ret {REAL} {found}")
    given = f"ptr %table, {REAL} %address" + f", {REAL} %x" * storing
    return code.function(f"internal {'void' if storing else REAL} @{name}({given}) alwaysinline")


FILL = f"""define internal void @fill(ptr %table, i64 %start, i64 %end, {TRUTH} %chosen, {REAL} %x) {{
entry:
br label %next
next:
%i = phi i64 [%start, %entry], [%j, %next]
%place = getelementptr {REAL}, ptr %table, i64 %i
%old = load {REAL}, ptr %place, align 8
%new = select {TRUTH} %chosen, {REAL} %x, {REAL} %old
store {REAL} %new, ptr %place, align 8
%j = add i64 %i, 1
%more = icmp slt i64 %j, %end
br i1 %more, label %next, label %done
done:
ret void
}}"""
LIBRARY = "\n".join([exp(), log(), table_access("load"), table_access("store"), FILL])
