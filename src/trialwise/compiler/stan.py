"""Prints programs as Stan functions, and the file around them.

Each function gives a log-likelihood with its gradient, in plain numbers. `stan/include/hierarchy.stan` hands
that gradient to Stan, which therefore need not record every operation of every trial.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from trialwise.compiler import graph
from trialwise.compiler.cache import digest
from trialwise.compiler.graph import Node, Value
from trialwise.compiler.program import Program

FORMS = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "negative": "(-{})",
    "less": "({} < {})",
    "at_most": "({} <= {})",
    "equal": "({} == {})",
    "and": "({} && {})",
    "or": "({} || {})",
    "not": "(!{})",
    "where": "({} ? {} : {})",
    "weight": "{}",
    **{name: f"{name}({{}})" for name in ("exp", "log", "sqrt", "floor")},
}
LONGEST = 70
"""A longer expression gets a name."""
SPECIAL = {"inf": "positive_infinity()", "-inf": "negative_infinity()", "nan": "not_a_number()"}


def bare(expression: str) -> str:
    return expression[1:-1] if expression.startswith("(") else expression


class Printer:
    def __init__(self, program: Program, parameters: Sequence[str], fields: Sequence[Any]) -> None:
        self.parameters, self.fields = parameters, list(fields)
        self.lines: list[str] = []
        self.names: dict[Any, str] = {}
        self.text: dict[Node, str] = {}
        roots = [*program.firsts, *program.outputs]
        self.uses = Counter([*roots, *(x for node in graph.ordered(roots) for x in node.args)])

    def identifier(self, kind: str, name: str) -> str:
        """The prefix keeps a user's name apart from Stan's own."""
        if (kind, name) not in self.names:
            spelt = re.sub(r"^d(\d+) (.*)", lambda m: f"{m[2]}_by_{self.parameters[int(m[1])]}", name)
            spelt = "_".join([kind, *re.findall(r"[A-Za-z0-9]+", spelt)])
            self.names[kind, name] = spelt + f"_{len(self.names)}" * (spelt in self.names.values())
        return self.names[kind, name]

    def spelt(self, x: Value) -> str:
        if isinstance(x, Node):
            return self.text[x]
        return SPECIAL[str(float(x))] if not math.isfinite(x) else f"({float(x)})" if x < 0 else str(float(x))

    def declare(self, name: str, expression: str, kind: str = "real") -> str:
        self.lines.append(f"{kind} {name} = {bare(expression)};")
        return name

    def expression(self, node: Node) -> str:
        x = [self.spelt(argument) for argument in node.args]
        if node.op == "state":
            return self.identifier("s", node.name)
        if node.op == "parameter":
            return self.declare(self.identifier("p", self.parameters[node.name]), f"theta[{node.name + 1}]")
        if node.op == "field":
            name = self.identifier("x", node.name[0] + f" {node.name[1]}" * bool(node.name[1]))
            return self.declare(name, f"trials[{self.fields.index(node.name) + 1}, t]")
        if node.op == "load":
            return self.declare(f"v{len(self.text)}", f"{self.identifier('s', node.name)}[address({x[0]})]")
        text = FORMS[node.op].format(*x)
        if self.uses[node] == 1 and len(text) < LONGEST:
            return text
        return self.declare(f"v{len(self.text)}", text, "int" if graph.is_truth(node) else "real")

    def compute(self, values: Iterable[Value]) -> None:
        for node in graph.ordered(values):
            if node not in self.text:
                self.text[node] = self.expression(node)

    def take(self, indent: int) -> list[str]:
        lines, self.lines = self.lines, []
        return [" " * indent + line for line in lines]


def constant_part(program: Program) -> list[Node]:
    """The nodes that are the same on every trial."""
    constant: dict[Value, None] = {}
    for node in graph.ordered([*program.firsts, *program.outputs]):
        known = all(x in constant for x in node.args if isinstance(x, Node))
        if known and node.op not in ("field", "state", "load"):
            constant[node] = None
    return list(constant)  # type: ignore[arg-type]


def body(program: Program, parameters: Sequence[str], fields: Sequence[Any]) -> str:
    out = Printer(program, parameters, fields)
    out.uses.update(constant_part(program))  # so that each is named, and worked out once
    out.compute(constant_part(program))
    fills = [
        f"{out.identifier('s', name)}[{start + 1} : {end}] = rep_vector({out.spelt(value)}, {end - start});"
        for name, table in program.tables.items()
        for start, end, value in table.runs
    ]
    for node, (first, _) in program.cells.items():
        out.declare(out.identifier("s", node.name), out.spelt(first))
    out.lines += [
        f"vector[{len(t.first)}] {out.identifier('s', name)};" for name, t in program.tables.items()
    ]
    sums = ["log_lik", *(out.identifier("by", name) for name in parameters)]
    out.lines += [*fills, *(f"real {name} = 0;" for name in sums), "real product = 1;"]
    before = out.take(4)

    out.compute(program.outputs)
    out.declare("factor", out.spelt(program.factor))
    for name, term in zip(sums, program.sums, strict=True):
        out.lines += [f"{name} += {bare(out.spelt(term))};"] * (term != 0)
    for name, table in program.tables.items():
        stored = out.identifier("s", name)
        out.lines += [f"{stored}[address({out.spelt(at)})] = {bare(out.spelt(x))};" for at, x in table.stores]
    if fills and isinstance(program.restart, Node):
        out.lines += [f"if ({out.spelt(program.restart)}) {{", *(f"  {fill}" for fill in fills), "}"]
    thens = {
        out.identifier("s", node.name): out.declare(out.identifier("next", node.name), out.spelt(then))
        for node, (_, then) in program.cells.items()
    }
    out.lines += [f"{name} = {then};" for name, then in thens.items()]
    out.lines += [
        "if (product * factor < 1e-200) {",
        "  log_lik += log(product) + log(factor);",
        "  product = 1;",
        "} else {",
        "  product *= factor;",
        "}",
    ]
    ending = f"    return [{', '.join(['log_lik + log(product)', *sums[1:]])}]';"
    return "\n".join([*before, "    for (t in first : last) {", *out.take(6), "    }", ending])


def number_of(body: str) -> int:
    """By which the data choose among a file's models."""
    return int(digest(body)[:7], 16)


def file(bodies: Sequence[tuple[str, str]]) -> str:
    """A whole program, from each model's name and `body`."""
    given, cases = "(vector theta, data matrix trials, data int first, data int last)", []
    parts: list[str] = []
    for number, (name, text) in {number_of(text): (name, text) for name, text in bodies}.items():
        function = re.sub(r"\W", "_", f"model_{name}_{len(parts) + 1}")
        parts.append(f"  vector {function}{given} {{\n{text}\n  }}\n")
        cases.append(f"    if (chosen == {number}) return {function}(theta, trials, first, last);")
    return "\n".join(
        [
            f"// Generated by trialwise from the NumPy code of: {', '.join(name for name, _ in bodies)}.",
            "// p_ marks a parameter, x_ a field of the trial, s_ the state, and _by_ a derivative.",
            "functions {",
            "  #include include/functions.stan",
            "  #include include/layers.stan\n",
            *parts,
            "  // One sequence's log-likelihood, followed by its gradient.",
            f"  vector scored(data int chosen, {given[1:]} {{",
            *cases,
            '    fatal_error("This program was built for other models.");',
            "  }",
            "}",
            "#include include/hierarchy.stan\n",
        ]
    )
