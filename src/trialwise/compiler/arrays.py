"""The stand-in for a NumPy array or number, which turns what is done with it into a graph."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from trialwise.compiler import graph
from trialwise.compiler.graph import Node, Value
from trialwise.compiler.memory import Cells, Offset, Table
from trialwise.core.mistakes import Mistake

FUNCTIONS: dict[Any, Callable] = {}
"""What stands in for each of NumPy's functions. `functions` fills it."""
REQUIRED: ContextVar[list[Value]] = ContextVar("required")
"""The conditions that must hold on each trial, such as that an index is within its array."""
UNKNOWN = "This depends on data or parameters, so it differs between trials and people. "


def unsupported(name: str) -> NoReturn:
    raise Mistake(
        f"`{name}` cannot be used on values that depend on data or parameters. Write it with arithmetic,"
        " np.where, np.exp, np.log, np.maximum, sums and indexing."
    )


class Traced(NDArrayOperatorsMixin):
    """A view of some `memory`: `places` has the array's shape, and holds each number's position."""

    def __init__(
        self, memory: Cells | Table, places: np.ndarray, offset: Offset = Offset(), truths: bool = False
    ) -> None:
        self.memory, self.places, self.offset, self.truths = memory, places, offset, truths
        self.levels: int | None = None
        """If set, it is known to hold whole numbers from 0 to below this."""

    @staticmethod
    def of(values: Any, truths: bool = False, levels: int | None = None) -> Traced:
        """A new array, from nodes and constants."""
        values = np.asarray(values, object)
        made = Traced(Cells(list(values.flat)), np.arange(values.size).reshape(values.shape), truths=truths)
        made.levels = levels
        return made

    @property
    def values(self) -> np.ndarray:
        found = np.empty(self.places.size, object)
        found[:] = [self.memory.read(self.offset, position) for position in self.places.ravel().tolist()]
        return found.reshape(self.shape)

    @property
    def is_known(self) -> bool:
        return not any(isinstance(x, Node) for x in self.values.flat)

    def known(self, remedy: str) -> np.ndarray:
        if not self.is_known:
            raise Mistake(UNKNOWN + remedy)
        values = self.values.astype(bool if self.truths else float)
        whole = not self.truths and np.all(np.isfinite(values)) and np.all(values == np.floor(values))
        return values.astype(int) if whole else values

    def view(self, places: Any, offset: Offset | None = None) -> Traced:
        made = Traced(self.memory, np.asarray(places), offset or self.offset, self.truths)
        made.levels = self.levels
        return made

    def copy(self) -> Traced:
        return Traced.of(self.values, self.truths, self.levels)

    def locate(self, index: tuple) -> Traced:
        """The view that an index of numbers, slices and constant arrays selects."""
        fixed, offset, axis = [], self.offset, 0
        widths = [0 if i is None or i is ... else np.ndim(i) if is_mask(i) else 1 for i in index]
        for part, width in zip(index, widths, strict=True):
            if isinstance(part, Traced):
                size = self.shape[axis] if axis < self.ndim else 1  # NumPy then names the mistake
                stride = int(np.diff(self.places, axis=axis).flat[0]) if size > 1 else 0
                offset = offset.moved(within(part, size), size, stride)
            fixed.append(0 if isinstance(part, Traced) else part)
            axis += self.ndim - sum(widths) if part is ... else width
        return self.view(self.places[tuple(fixed)], offset)

    def __getitem__(self, index: Any) -> Traced:
        index = as_index(index)
        if several := one_by_one(index):
            return lift([self[one] for one in several])
        found = self.locate(index)
        # As in NumPy, a single number and a selection by arrays are copies.
        return found if found.ndim and not any(isinstance(i, np.ndarray) for i in index) else found.copy()

    def __setitem__(self, index: Any, new: Any) -> None:
        index, new, self.levels = as_index(index), lift(new), None
        if several := one_by_one(index):
            rows = Traced.of(np.broadcast_to(new.values, self[index].shape))
            for one, row in zip(several, rows, strict=True):
                self[one] = row
            return
        target = self.locate(index)
        values = np.empty(target.shape, object)
        values[...] = new.values
        for position, value in zip(target.places.ravel().tolist(), values.flat, strict=True):
            self.memory.write(target.offset, position, graph.truth(value) if self.truths else value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *given: Any, out: Any = None, **more: Any) -> Any:
        if method != "__call__" or more or ufunc not in FUNCTIONS:
            unsupported(
                ufunc.__name__ + ("" if method == "__call__" else f".{method}") + "(...=)" * bool(more)
            )
        result = FUNCTIONS[ufunc](*given)
        # `x += y` changes an array in place, but makes a new number.
        if out and isinstance(out[0], Traced) and out[0].ndim:
            out[0][...] = result
            return out[0]
        return result

    def __array_function__(self, function: Callable, types: Any, given: Any, named: Any) -> Any:
        if function not in FUNCTIONS:
            unsupported(f"np.{function.__name__}")
        return FUNCTIONS[function](*given, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("shape", "ndim", "size"):
            return getattr(self.places, name)
        if getattr(np, name, None) not in FUNCTIONS:
            unsupported(f".{name}")
        return lambda *given, **named: FUNCTIONS[getattr(np, name)](self, *given, **named)

    @property
    def T(self) -> Traced:
        return self.view(self.places.T)

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(bool if self.truths else float)

    def reshape(self, *shape: Any) -> Traced:
        places = self.places.reshape(*shape)
        return self.view(places) if np.shares_memory(places, self.places) else self.copy().reshape(*shape)

    def flatten(self) -> Traced:
        return self.copy().reshape(-1)

    def fill(self, value: Any) -> None:
        self[...] = value

    def astype(self, kind: Any) -> Traced:
        if np.dtype(kind) == bool:
            return self != 0
        whole = np.issubdtype(kind, np.integer) and not (self.truths or self.levels)
        return FUNCTIONS[np.trunc](self) if whole else Traced.of((self + 0).values, levels=self.levels)

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Traced]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        remedy = "Write np.where(condition, a, b) in place of `if`, and & and | in place of `and` and `or`."
        return bool(self.known(remedy))

    def __index__(self) -> int:
        return self.known("It can index a NumPy array, but not a list, a slice or a range.").__index__()

    def __hash__(self) -> int:
        return hash(self.known("It can index a NumPy array, but not a dict.").item())

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self.known("Keep it in arrays that are made in `start` or `step`."), dtype)

    def __float__(self) -> float:
        return float(
            self.known("Use NumPy's functions on it, and keep it in arrays made in `start` or `step`.")
        )

    def __repr__(self) -> str:
        return f"<traced values of shape {self.shape}>"

    def __format__(self, specification: str) -> str:
        return repr(self)


def lift(given: Any) -> Traced:
    """Numbers, arrays and nested lists of them, as one traced array."""
    if isinstance(given, Traced):
        return given
    if isinstance(given, list | tuple) and given:
        parts = list(map(lift, given))
        return Traced.of(np.stack([part.values for part in parts]), all(part.truths for part in parts))
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise Mistake(f"A number or an array of numbers is needed here, not {type(given).__name__}.")
    return Traced.of(
        (array if array.dtype == bool else array.astype(float)).astype(object), array.dtype == bool
    )


def lift_shared(given: np.ndarray) -> Traced:
    array = lift(given)
    array.memory.shared = True
    return array


def is_mask(index: Any) -> bool:
    return isinstance(index, np.ndarray) and index.dtype == bool


def as_index(index: Any) -> tuple:
    def part(given: Any) -> Any:
        given = lift(given) if isinstance(given, list) else given
        if isinstance(given, Traced) and (given.is_known or given.truths):
            known = given.known("To select by a condition, write np.where(condition, new, old).")
            return known if known.ndim else known[()]
        return given

    return tuple(map(part, index if isinstance(index, tuple) else (index,)))


def one_by_one(index: tuple) -> list[tuple]:
    """An index that starts with a traced array, as one index for each of its items."""
    arrays = [i for i in index if isinstance(i, Traced | np.ndarray) and i.ndim]
    if not any(isinstance(i, Traced) for i in arrays):
        return []
    if len(arrays) > 1 or arrays[0] is not index[0]:
        raise Mistake(
            UNKNOWN + "An array of such indices must come first, and be the only array in the index."
        )
    return [(item, *index[1:]) for item in arrays[0]]


def within(index: Traced, size: int) -> Value:
    """The index, counted from the end if negative. One that is invalid is 0, and fails the trial."""
    value = index.values.item()
    if index.levels is not None and index.levels <= size:
        return value
    value = graph.where(graph.less(value, 0.0), graph.add(value, float(size)), value)
    inside = graph.both(graph.at_most(0.0, value), graph.less(value, float(size)))
    valid = graph.both(inside, graph.equal(graph.floor(value), value))
    REQUIRED.get().append(valid)
    return graph.where(valid, value, 0.0)
