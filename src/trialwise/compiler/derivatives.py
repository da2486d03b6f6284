"""Forward differentiation: the state carries its derivative by each parameter that it depends on."""

from trialwise.compiler import graph
from trialwise.compiler.graph import Node, Value, add, divide, multiply, negative, subtract, where
from trialwise.compiler.program import Program, Stored


def slope(node: Node, d: list[Value]) -> Value:
    """The derivative of a node, given those of its arguments."""
    x = node.args
    match node.op:
        case "add":
            return add(*d)
        case "subtract":
            return subtract(*d)
        case "negative":
            return negative(d[0])
        case "multiply":
            return add(multiply(d[0], x[1]), multiply(x[0], d[1]))
        case "divide":
            return multiply(subtract(d[0], multiply(node, d[1])), divide(1.0, x[1]))
        case "exp":
            return multiply(node, d[0])
        case "log":
            return multiply(d[0], divide(1.0, x[0]))
        case "sqrt":
            return multiply(d[0], where(graph.equal(node, 0.0), 0.0, divide(0.5, node)))
        case "where":
            return where(x[0], d[1], d[2])
        case "weight":
            return multiply(x[0], d[1])
    return 0.0


def by(name: str, parameter: int) -> str:
    return f"d{parameter} {name}"


def carried(program: Program, seeds: list[tuple[Value, Value]], parameter: int) -> Program:
    """The derivative of the state by one parameter, and of the log-likelihood as the only sum."""
    nodes = graph.ordered([*program.firsts, *program.outputs, *(x for x, _ in seeds)])
    known: dict[Value, Value] = {}
    found = program._replace(cells={}, tables={})

    def d(x: Value) -> Value:
        return known.get(x, 0.0)

    while True:
        for node in nodes:
            if node.op == "parameter":
                known[node] = float(node.name == parameter)
            elif node.op in ("state", "load"):
                own = Node(node.op, *node.args, name=by(node.name, parameter))
                known[node] = own if own in found.cells or own.name in found.tables else 0.0
            else:
                known[node] = slope(node, list(map(d, node.args)))
        cells = {
            Node("state", name=by(node.name, parameter)): (d(first), d(then))
            for node, (first, then) in program.cells.items()
            if d(first) != 0 or d(then) != 0
        }
        tables = {
            by(name, parameter): Stored(list(map(d, first)), [(at, d(value)) for at, value in stores])
            for name, (first, stores) in program.tables.items()
            if any(d(x) != 0 for x in [*first, *(value for _, value in stores)])
        }
        settled = (len(cells), len(tables)) == (len(found.cells), len(found.tables))
        found = found._replace(cells=cells, tables=tables)
        if settled:
            return found._replace(sums=[graph.total(multiply(weight, d(x)) for x, weight in seeds)])


def with_gradient(program: Program, seeds: list[tuple[Value, Value]], parameters: int) -> Program:
    """Adds a sum for each parameter."""
    whole = program
    for part in (carried(program, seeds, parameter) for parameter in range(parameters)):
        whole = whole._replace(
            cells=whole.cells | part.cells, tables=whole.tables | part.tables, sums=whole.sums + part.sums
        )
    return whole.pruned()
