"""LLVM code for vectors of numbers."""

import struct
from typing import NamedTuple

import llvmlite.binding as llvm
import numpy as np

BITS = 512 if llvm.get_host_cpu_features().get("avx512f") else 256

type Operand = str | float | bool


class Lanes(NamedTuple):
    """A precision, in LLVM's terms and in NumPy's."""

    number: str
    limits: np.finfo

    @property
    def width(self) -> int:
        """How many sequences, or sets of parameters, are worked on side by side."""
        return BITS // self.limits.bits

    def of(self, kind: str) -> str:
        return f"<{self.width} x {kind}>"


DOUBLE, SINGLE = Lanes("double", np.finfo(np.float64)), Lanes("float", np.finfo(np.float32))


class Code:
    """The body of a function. Each method adds an instruction and returns the name of its result."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes, self.real, self.truth = lanes, lanes.of(lanes.number), lanes.of("i1")
        self.lines: list[str] = []

    def __call__(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def do(self, *lines: str) -> None:
        self.lines += lines

    def spelt(self, x: Operand) -> str:
        if isinstance(x, bool | str):
            return x if isinstance(x, str) else f"splat (i1 {int(x)})"
        with np.errstate(over="ignore"):
            return f"splat ({self.lanes.number} 0x{struct.pack('>d', self.lanes.limits.dtype.type(x)).hex()})"

    def typed(self, x: Operand) -> str:
        return f"{self.real} {self.spelt(x)}"

    def arithmetic(self, name: str, x: Operand, y: Operand) -> str:
        return self(f"f{name} nsz contract {self.typed(x)}, {self.spelt(y)}")

    def compare(self, test: str, x: Operand, y: Operand) -> str:
        return self(f"fcmp {test} {self.typed(x)}, {self.spelt(y)}")

    def where(self, condition: Operand, yes: Operand, no: Operand) -> str:
        return self(f"select {self.truth} {self.spelt(condition)}, {self.typed(yes)}, {self.typed(no)}")

    def call(self, name: str, *given: Operand) -> str:
        return self(f"call {self.real} @{name}({', '.join(map(self.typed, given))})")

    def bits(self, x: str, *steps: tuple[str, int]) -> str:
        """Whole-number operations on a number's bits."""
        whole = self.lanes.of(kind := f"i{self.lanes.limits.bits}")
        x = self(f"bitcast {self.real} {x} to {whole}")
        for name, constant in steps:
            x = self(f"{name} {whole} {x}, splat ({kind} {constant})")
        return self(f"bitcast {whole} {x} to {self.real}")

    def fused(self, x: Operand, y: Operand, z: Operand) -> str:
        return self.arithmetic("add", self.arithmetic("mul", x, y), z)

    def polynomial(self, x: str, terms: list) -> str:
        """Estrin's scheme, whose steps do not wait for each other as Horner's do."""
        pairs = [self.fused(x, high, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        pairs += terms[2 * len(pairs) :]
        return pairs[0] if len(pairs) == 1 else self.polynomial(self.arithmetic("mul", x, x), pairs)

    def function(self, head: str) -> str:
        return "\n".join([f"define {head} {{", *self.lines, "}"])
