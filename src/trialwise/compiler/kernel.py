"""Prints a program for LLVM, numba's code generator, with sequences side by side in its vectors.

The kernel's arrays, with `WIDTH` sequences to a block. They hold doubles, whatever its own precision:

    data      blocks x trials x fields x WIDTH
    lengths   blocks x WIDTH
    theta     parameters x runs; the runs cycle through the blocks, so one call can try many values
    sums      sums x runs
    rows      rows x trials x runs
"""

import platform
from collections.abc import Iterable, Sequence
from typing import Any

from trialwise.compiler import graph
from trialwise.compiler.graph import Node, Value
from trialwise.compiler.program import Program
from trialwise.compiler.routines import library
from trialwise.compiler.vectors import BITS, DOUBLE, Code, Lanes, Operand

ARITHMETIC = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "div"}
COMPARISONS = {"less": "olt", "at_most": "ole", "equal": "oeq"}
FUNCTIONS = {"exp": "exp.v", "log": "log.v", "sqrt": "llvm.sqrt", "floor": "llvm.floor"}
HEAD = (
    "void @run(ptr noalias %data, ptr noalias %lengths, i64 %blocks, i64 %trials, ptr noalias %theta,"
    " i64 %runs, ptr noalias %sums, ptr noalias %rows, ptr noalias %scratch)"
)
# Fading values soon leave the range of single precision, where some processors become a hundred times slower.
FLUSH_TO_ZERO = (
    "%usual = alloca i32",
    "%flushing = alloca i32",
    "call void @llvm.x86.sse.stmxcsr(ptr %usual)",
    "store i32 40896, ptr %flushing",
    "call void @llvm.x86.sse.ldmxcsr(ptr %flushing)",
)


def scratch_size(program: Program) -> int:
    return DOUBLE.width * sum(len(table.first) for table in program.tables.values())


class Printer(Code):
    def __init__(self, program: Program, fields: Sequence[Any], small: bool, lanes: Lanes) -> None:
        super().__init__(lanes)
        self.whole, self.doubles = lanes.of("i64"), lanes.of("double")
        self.program, self.fields, self.small = program, list(fields), small
        self.names: dict[Node, str] = {}
        self.cells = {node: self(f"alloca {self.real}") for node in program.cells}
        self.sums = [self(f"alloca {self.real}") for _ in program.sums]
        self.tables, used = {}, 0
        for name, table in program.tables.items():
            self.tables[name] = self(f"getelementptr {self.real}, ptr %scratch, i64 {used}")
            used += len(table.first)

    def get(self, place: str) -> str:
        return self(f"load {self.real}, ptr {place}, align 8")

    def put(self, place: str, x: Operand) -> None:
        self.do(f"store {self.typed(x)}, ptr {place}, align 8")

    def read(self, place: str) -> str:
        """From an array of doubles."""
        found = self(f"load {self.doubles}, ptr {place}, align 8")
        return found if self.lanes is DOUBLE else self(f"fptrunc {self.doubles} {found} to {self.real}")

    def write(self, place: str, x: str) -> None:
        found = x if self.lanes is DOUBLE else self(f"fpext {self.real} {x} to {self.doubles}")
        self.do(f"store {self.doubles} {found}, ptr {place}, align 8")

    def column(self, array: str, row: int | str) -> str:
        """Where the present runs are, in a row of an array that has a column for each run."""
        start = self(f"add i64 %run, {self(f'mul i64 %runs, {row}')}")
        return self(f"getelementptr double, ptr {array}, i64 {start}")

    def name(self, x: Value) -> Operand:
        return self.names[x] if isinstance(x, Node) else x

    def compute(self, values: Iterable[Value]) -> None:
        for node in graph.ordered(values):
            if node not in self.names:
                self.names[node] = self.instruction(node, [self.name(x) for x in node.args])

    def instruction(self, node: Node, x: list[Operand]) -> str:
        match op := node.op:
            case "parameter":
                return self.read(self.column("%theta", node.name))
            case "state":
                return self.get(self.cells[node])
            case "field":
                kind = self.lanes.of("i8") if self.small else self.doubles
                at = self(f"add i64 %fields, {self.fields.index(node.name)}")
                place = self(f"getelementptr {kind}, ptr %data, i64 {at}")
                if not self.small:
                    return self.read(place)
                return self(f"sitofp {kind} {self(f'load {kind}, ptr {place}, align 1')} to {self.real}")
            case "load":
                return self(
                    f"call {self.real} @load(ptr {self.tables[node.name]}, {self.real} {self.spelt(x[0])})"
                )
            case "weight":
                return self.spelt(x[0])
            case "where":
                return self.where(*x)
            case "negative":
                return self(f"fneg {self.real} {x[0]}")
            case "and" | "or":
                return self(f"{op} {self.truth} {x[0]}, {x[1]}")
            case "not":
                return self(f"xor {self.truth} {x[0]}, {self.spelt(True)}")
        if op in ARITHMETIC:
            return self.arithmetic(ARITHMETIC[op], *x)
        return self.compare(COMPARISONS[op], *x) if op in COMPARISONS else self.call(FUNCTIONS[op], *x)

    def fill_tables(self, chosen: Operand) -> None:
        for name, table in self.program.tables.items():
            for start, end, value in table.runs:
                given = f"i64 {start}, i64 {end}, {self.truth} {self.spelt(chosen)}, "
                given += self.typed(self.name(value))
                self.do(f"call void @fill(ptr {self.tables[name]}, {given})")

    def if_any(self, condition: str, label: str) -> None:
        found = self(f"call i1 @llvm.vector.reduce.or({self.truth} {condition})")
        self.do(f"br i1 {found}, label %{label}, label %after_{label}", f"{label}:")

    def add_logs(self, *factors: Operand) -> None:
        for factor in factors:
            self.put(self.sums[0], self.arithmetic("add", self.get(self.sums[0]), self.call("log.v", factor)))

    def start_block(self) -> None:
        self.do(
            "%run = load i64, ptr %run_at",
            f"%lap = sdiv i64 %run, {self.lanes.width}",
            "%block = srem i64 %lap, %blocks",
            f"%length_at = getelementptr {self.whole}, ptr %lengths, i64 %block",
            f"%length = load {self.whole}, ptr %length_at, align 8",
            f"%longest = call i64 @llvm.vector.reduce.smax({self.whole} %length)",
            "%first_trial = mul i64 %block, %trials",
            "store i64 0, ptr %t_at",
        )
        self.compute(self.program.firsts)
        for node, (first, _) in self.program.cells.items():
            self.put(self.cells[node], self.name(first))
        self.fill_tables(True)
        for place in self.sums:
            self.put(place, 0.0)
        self.put("%product_at", 1.0)

    def trial(self) -> None:
        program = self.program
        self.do(
            "%t = load i64, ptr %t_at",
            "%trial_number = add i64 %first_trial, %t",
            f"%fields = mul i64 %trial_number, {len(self.fields)}",
            f"%t_once = insertelement {self.whole} poison, i64 %t, i32 0",
            f"%t_all = shufflevector {self.whole} %t_once, {self.whole} poison, "
            f"{self.lanes.of('i32')} zeroinitializer",
            f"%live = icmp slt {self.whole} %t_all, %length",
        )
        self.compute(program.outputs)
        for place, term in zip(self.sums, program.sums, strict=True):
            before = self.get(place)
            self.put(place, self.where("%live", self.arithmetic("add", before, self.name(term)), before))
        for i, value in enumerate(program.rows):
            row = self(f"add i64 %t, {self(f'mul i64 %trials, {i}')}")
            self.write(self.column("%rows", row), self.where("%live", self.name(value), 0.0))
        for node, (_, then) in program.cells.items():
            self.put(self.cells[node], self.name(then))
        for name, table in program.tables.items():
            for store in table.stores:
                given = ", ".join(f"{self.real} {self.spelt(self.name(x))}" for x in store)
                self.do(f"call void @store(ptr {self.tables[name]}, {given})")
        if program.tables and isinstance(program.restart, Node):
            self.if_any(self.names[program.restart], "restart")
            self.fill_tables(self.names[program.restart])
            self.do("br label %after_restart", "after_restart:")
        # A logarithm costs as much as the rest of a trial, so the factors wait until underflow threatens.
        before, factor = self.get("%product_at"), self.where("%live", self.name(program.factor), 1.0)
        self.put("%product_at", product := self.arithmetic("mul", before, factor))
        self.if_any(self.compare("olt", product, float(self.lanes.limits.tiny) ** 0.65), "underflow")
        self.add_logs(before, factor)
        self.put("%product_at", 1.0)
        self.do("br label %after_underflow", "after_underflow:")

    def repeat(self, label: str, counter: str, step: int, end: str) -> None:
        moved = self(f"add i64 %{counter}, {step}")
        self.do(f"store i64 {moved}, ptr %{counter}_at")
        self.do(f"br i1 {self(f'icmp slt i64 {moved}, {end}')}, label %{label}, label %after_{label}")
        self.do(f"after_{label}:")


def source(program: Program, fields: Sequence[Any], small: bool, lanes: Lanes) -> str:
    """`small` data are bytes, and other data are doubles."""
    code = Printer(program, fields, small, lanes)
    code.do("%run_at = alloca i64", "%t_at = alloca i64", f"%product_at = alloca {code.real}")
    if flushing := lanes is not DOUBLE and platform.machine() in ("x86_64", "AMD64"):
        code.do(*FLUSH_TO_ZERO)
    code.do("store i64 0, ptr %run_at", "br label %each_block", "each_block:")
    code.start_block()
    code.do("br label %each_trial", "each_trial:")
    code.trial()
    code.repeat("each_trial", "t", 1, "%longest")
    code.add_logs(code.get("%product_at"))
    for i, place in enumerate(code.sums):
        code.write(code.column("%sums", i), code.get(place))
    code.repeat("each_block", "run", lanes.width, "%runs")
    code.do(*["call void @llvm.x86.sse.ldmxcsr(ptr %usual)"] * flushing, "ret void")
    return library(lanes) + "\n" + code.function(f'{HEAD} "min-legal-vector-width"="{BITS}"')
