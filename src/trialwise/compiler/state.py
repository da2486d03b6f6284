"""Finds out which of a learner's numbers change from trial to trial.

At first all are taken to be constants. Each one that a trial changes becomes a `state` node, and the trial is
traced again, until no more change.
"""

from numbers import Number
from typing import Any

import numpy as np

from trialwise.compiler import graph
from trialwise.compiler.arrays import Traced, lift, lift_shared
from trialwise.compiler.graph import Node, Value
from trialwise.compiler.memory import Cells, Table
from trialwise.compiler.program import Stored
from trialwise.core.mistakes import Mistake

MOST_CASES = 6
"""An array that is indexed in more ways than this is faster as a table."""
MOST_NUMBERS = 20_000
REMEDY = "State is numbers and NumPy arrays, which are set in `start` and keep their shape."


def is_numeric(given: Any) -> bool:
    return isinstance(given, Traced | Number | np.bool_) or (
        isinstance(given, np.ndarray) and given.dtype.kind in "biuf"
    )


def snapshot(given: Any, depth: int = 4) -> Any:
    """Compares equal for as long as a list, dict or other object has not changed."""
    if is_numeric(given):
        return lift(given).values.tolist()
    if isinstance(given, list | tuple | set):
        return [snapshot(item, depth - 1) for item in given]
    parts = given if isinstance(given, dict) else getattr(given, "__dict__", None)
    return (
        {key: snapshot(item, depth - 1) for key, item in parts.items()}
        if depth > 0 and parts
        else repr(given)
    )


class State:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.changing: set[tuple[str, int]] = set()
        self.as_tables: set[str] = set()
        self.as_cells: set[str] = set()
        self.as_numbers: set[str] = set()
        """Those that start as truth values and then hold numbers."""

    def begin(self, owner: Any, design: Any) -> None:
        """Starts the owner, and puts nodes in the place of what is known to change."""
        inherited = {name: getattr(owner, name) for name in dir(owner) if self.is_constant(owner, name)}
        vars(owner).update({k: lift_shared(x) if np.ndim(x) else x for k, x in inherited.items()})
        owner.start(design)
        self.owner = owner
        self.others = {name: snapshot(x) for name, x in vars(owner).items() if not is_numeric(x)}
        self.arrays = {name: lift(x) for name, x in vars(owner).items() if is_numeric(x)}
        if sum(array.size for array in self.arrays.values()) > MOST_NUMBERS:
            raise Mistake(f"The state may hold {MOST_NUMBERS} numbers at most.")
        self.first = {name: list(array.values.flat) for name, array in self.arrays.items()}
        self.shared = self.sharing()
        for name, array in self.arrays.items():
            if array.ndim or any(key[0] == name for key in self.changing):
                vars(owner)[name] = self.arrays[name] = self.substitute(name, array)
        self.before = {name: list(array.values.flat) for name, array in self.arrays.items()}

    @staticmethod
    def is_constant(owner: Any, name: str) -> bool:
        return (
            not name.startswith("__") and name not in vars(owner) and is_numeric(getattr(type(owner), name))
        )

    def sharing(self) -> set[tuple[str, str]]:
        """The pairs of names under which one array is reached."""
        held = [(k, x.memory) for k, x in vars(self.owner).items() if isinstance(x, Traced) and x.ndim]
        return {(a, b) for a, x in held for b, y in held if a < b and x is y and {a, b} <= set(self.arrays)}

    def substitute(self, name: str, array: Traced) -> Traced:
        truths = array.truths and name not in self.as_numbers
        if self.prefix + name in self.as_tables - self.as_cells and not (truths or array.memory.shared):
            return Traced(Table(self.prefix + name), np.arange(array.size).reshape(array.shape))
        values = np.array(self.first[name], object)
        for i in range(array.size):
            if (name, i) in self.changing:
                values[i] = graph.truth(self.node(name, i)) if truths else self.node(name, i)
        made = Traced.of(values.reshape(array.shape), truths)
        made.levels = None if any(key[0] == name for key in self.changing) else array.levels
        made.memory.shared = array.memory.shared
        return made

    def node(self, name: str, i: int) -> Node:
        index = np.unravel_index(i, self.arrays[name].shape)
        return Node("state", name=self.prefix + name + "".join(f"[{k}]" for k in index))

    def now(self, name: str) -> Traced:
        given = vars(self.owner).get(name)
        if not is_numeric(given) or lift(given).shape != self.arrays[name].shape:
            raise Mistake(
                f"`self.{name}` starts with the shape {self.arrays[name].shape}, and loses it. {REMEDY}"
            )
        return lift(given)

    def settled(self) -> bool:
        """Whether the trial changed only what was assumed to change. If not, the assumptions are widened."""
        for name, before in self.others.items():
            if snapshot(vars(self.owner).get(name)) != before:
                raise Mistake(f"`step` changes `self.{name}`, which starts as no number or array. {REMEDY}")
        assumed = [len(known) for known in (self.changing, self.as_tables, self.as_cells, self.as_numbers)]
        for name, array in self.arrays.items():
            now = self.now(name)
            if array.truths and not now.truths:
                self.as_numbers.add(name)
            if now.memory is not array.memory or not np.array_equal(now.places, array.places):
                self.as_cells.add(self.prefix + name)
            if isinstance(array.memory, Cells):
                if array.memory.most_cases > MOST_CASES:
                    self.as_tables.add(self.prefix + name)
                pairs = enumerate(zip(now.values.flat, self.before[name], strict=True))
                self.changing |= {(name, i) for i, (x, y) in pairs if x != y and (x == x or y == y)}
        changed = {name for name, _ in self.changing}
        for first, second in sorted(self.shared | self.sharing()):
            if {first, second} & changed:
                raise Mistake(f"`self.{first}` and `self.{second}` are the same array. Give one a `.copy()`.")
        return assumed == [
            len(known) for known in (self.changing, self.as_tables, self.as_cells, self.as_numbers)
        ]

    def cells(self) -> dict[Node, tuple[Value, Value]]:
        """Each with its first value, and its value after a trial."""
        in_cells = [name for name, array in self.arrays.items() if isinstance(array.memory, Cells)]
        return {
            self.node(name, i): (graph.number(self.first[name][i]), graph.number(value))
            for name in in_cells
            for i, value in enumerate(self.now(name).values.flat)
            if (name, i) in self.changing
        }

    def tables(self) -> dict[str, Stored]:
        return {
            array.memory.name: Stored([graph.number(x) for x in self.first[name]], array.memory.stores)
            for name, array in self.arrays.items()
            if isinstance(array.memory, Table)
        }
