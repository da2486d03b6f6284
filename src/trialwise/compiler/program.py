"""A loop over one sequence's trials, as graphs. It is what `kernel` and `stan` print."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from trialwise.compiler import graph
from trialwise.compiler.graph import Node, Value


class Stored(NamedTuple):
    """A table: its first values, and each address and value that a trial stores."""

    first: list[Value]
    stores: list[tuple[Value, Value]]

    @property
    def runs(self) -> Iterator[tuple[int, int, Value]]:
        """The first values, as the start, end and value of each stretch of equal ones."""
        end = 0
        for value, same in groupby(self.first):
            start, end = end, end + len(list(same))
            yield start, end, value


class Program(NamedTuple):
    cells: dict[Node, tuple[Value, Value]]
    """Each number of the state, with its first value and its value after a trial."""
    tables: dict[str, Stored]
    restart: Value
    """Whether the tables go back to their first values after this trial."""
    factor: Value
    """Its logarithm is added to the first sum. It is NaN on a trial that is not valid."""
    sums: list[Value]
    """Added up over the trials."""
    rows: list[Value]
    """Kept for each trial."""

    @property
    def firsts(self) -> list[Value]:
        in_tables = [value for table in self.tables.values() for _, _, value in table.runs]
        return [first for first, _ in self.cells.values()] + in_tables

    @property
    def outputs(self) -> list[Value]:
        """All that a trial computes."""
        stores = [x for table in self.tables.values() for store in table.stores for x in store]
        thens = [then for _, then in self.cells.values()]
        return [self.factor, *self.sums, *self.rows, *thens, *stores, self.restart]

    @property
    def fields(self) -> list[Any]:
        return sorted(node.name for node in graph.ordered(self.outputs) if node.op == "field")

    @property
    def state_size(self) -> int:
        return len(self.cells) + sum(len(table.first) for table in self.tables.values())

    def pruned(self) -> Program:
        """Without the state that no sum or row depends on."""
        kept = self._replace(cells={}, tables={})
        while True:
            nodes = set(graph.ordered(kept.outputs))
            loaded = {node.name for node in nodes if node.op == "load"}
            cells = {node: values for node, values in self.cells.items() if node in nodes}
            tables = {name: table for name, table in self.tables.items() if name in loaded}
            if (len(cells), len(tables)) == (len(kept.cells), len(kept.tables)):
                return kept
            kept = self._replace(cells=cells, tables=tables)

    def pointwise(self) -> Program:
        """Keeps each trial's log-likelihood."""
        return self._replace(rows=[graph.add(self.sums[0], graph.log(self.factor))])
