"""Where a traced array keeps its numbers. A place in it is a fixed position plus an `Offset` from data."""

from collections.abc import Sequence
from typing import NamedTuple

from trialwise.compiler import graph
from trialwise.compiler.graph import Node, Value
from trialwise.core.mistakes import Mistake


class Offset(NamedTuple):
    value: Value = 0.0
    cases: Sequence[int] = (0,)
    """All that it can be."""

    def moved(self, index: Value, size: int, stride: int) -> Offset:
        cases = dict.fromkeys(case + stride * i for case in self.cases for i in range(size))
        return Offset(graph.add(self.value, graph.multiply(index, float(stride))), list(cases))

    def address(self, position: int) -> Value:
        return graph.add(self.value, float(position))


class Cells:
    """Each number is a node. An offset selects among them, which is fastest for a few."""

    def __init__(self, values: list[Value]) -> None:
        self.values, self.most_cases = values, 1
        self.shared = False
        """It belongs to a module or a class, so a change would pass from one person to the next."""

    def read(self, offset: Offset, position: int) -> Value:
        self.most_cases = max(self.most_cases, len(offset.cases))
        if len(offset.cases) == 1:
            return self.values[position]
        return graph.pick(offset.value, {case: self.values[position + case] for case in offset.cases})

    def write(self, offset: Offset, position: int, value: Value) -> None:
        if self.shared:
            raise Mistake("This changes an array that all people share. Change a `.copy()` made in `start`.")
        self.most_cases = max(self.most_cases, len(offset.cases))
        for case in offset.cases:
            here = graph.is_case(offset.value, case, offset.cases)
            self.values[position + case] = graph.where(here, value, self.values[position + case])


class WrittenInPlace(Exception):
    """A table was written at a fixed position, as when all of it decays. `Cells` suit that better."""


class Table:
    """State that is written at offsets only. It stays in memory, so a trial costs the same at any size.

    All loads see the table as the trial found it, and `writes` are made when the trial ends.
    """

    def __init__(self, name: str) -> None:
        self.name, self.shared = name, False
        self.writes: dict[tuple[Value, int], Value] = {}

    def read(self, offset: Offset, position: int) -> Value:
        address = offset.address(position)
        found: Value = Node("load", address, name=self.name)
        for (other, at), value in self.writes.items():
            same = (
                at == position if other == offset.value else graph.equal(Offset(other).address(at), address)
            )
            found = graph.where(same, value, found)
        return found

    def write(self, offset: Offset, position: int, value: Value) -> None:
        if not isinstance(offset.value, Node):
            raise WrittenInPlace(self.name)
        self.writes.pop((offset.value, position), None)
        self.writes[offset.value, position] = graph.number(value)

    @property
    def stores(self) -> list[tuple[Value, Value]]:
        return [(Offset(offset).address(at), value) for (offset, at), value in self.writes.items()]
