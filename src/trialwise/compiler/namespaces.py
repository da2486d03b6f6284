"""While a learner is traced, the names in its modules refer to stand-ins.

NumPy asks a traced array what `np.exp` of it is, but not what `np.array([a, b])`, `TABLE[choice]`,
`max(a, b)` or SciPy's `softmax` are. So `np`, such tables and such functions are replaced for that moment.
"""

import builtins
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from trialwise.compiler.arrays import Traced, lift, lift_shared, unsupported
from trialwise.compiler.functions import FUNCTIONS
from trialwise.core.mistakes import Mistake, is_library

MATH = {math.pow: np.power} | {
    getattr(math, name): getattr(np, name)
    for name in ("exp", "log", "log2", "log1p", "sqrt", "tanh", "fabs", "floor", "ceil")
}


def holds(given: Any, test: Callable[[Traced], bool]) -> bool:
    if isinstance(given, list | tuple):
        return any(holds(item, test) for item in given)
    return isinstance(given, Traced) and test(given)


def as_plain(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return type(given)(map(as_plain, given))
    if not isinstance(given, Traced):
        return given
    return given.known("") if given.truths else given.values.astype(float)


class Function:
    """Gives traced arrays, also from constants, since those may be indexed or filled by traced numbers."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def __call__(self, *given: Any, **named: Any) -> Any:
        function, everything = MATH.get(self.function, self.function), [*given, *named.values()]
        if function in FUNCTIONS and holds(everything, lambda _: True):
            return FUNCTIONS[function](*given, **named)
        if holds(everything, lambda array: not array.is_known):
            unsupported(function.__name__)
        return stand_in(self.function(*as_plain(given), **{k: as_plain(x) for k, x in named.items()}))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.function, name)


class Module:
    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def __getattr__(self, name: str) -> Any:
        return stand_in(getattr(self.module, name))


class Conversion:
    """`int` or `float`. NumPy still takes it as a dtype, and `isinstance` as a type."""

    def __init__(self, kind: type) -> None:
        self.kind, self.dtype = kind, np.dtype(kind)

    def __call__(self, given: Any = 0) -> Any:
        return given.astype(self.kind) if holds(given, lambda x: not x.is_known) else self.kind(given)

    def __instancecheck__(self, given: Any) -> bool:
        return isinstance(given, self.kind)


def extreme(builtin: Callable, ufunc: np.ufunc) -> Callable:
    def function(*given: Any, **named: Any) -> Any:
        items = list(given[0] if len(given) == 1 else given)
        return reduce(ufunc, items) if holds(items, lambda _: not named) else builtin(items, **named)

    return function


BUILTINS = {
    "max": extreme(max, np.maximum),
    "min": extreme(min, np.minimum),
    "int": Conversion(int),
    "float": Conversion(float),
}


def stand_in(given: Any) -> Any:
    if isinstance(given, np.ndarray) and given.dtype.kind in "biuf":
        return lift(given)
    if isinstance(given, ModuleType):
        if "random" in given.__name__.split("."):
            raise Mistake("A learner cannot draw random numbers. `trial.choose` draws its choices.")
        return Module(given) if given.__name__.partition(".")[0] in ("numpy", "scipy", "math") else given
    if callable(given) and not isinstance(given, type):
        home = (getattr(given, "__module__", None) or "").partition(".")[0]
        if isinstance(given, np.ufunc) or home in ("numpy", "scipy", "math"):
            return Function(given)
    return given


def names_in(code: CodeType) -> set[str]:
    return {*code.co_names}.union(*(names_in(c) for c in code.co_consts if isinstance(c, CodeType)))


def bindings(kinds: Iterable[type]) -> list[tuple[Any, str, Any]]:
    """Each name that these classes' code can reach, with its value: in a module, or in a closure's cell."""
    waiting = [item for kind in kinds for base in kind.__mro__ for item in vars(base).values()]
    seen, found = set(), []
    while waiting:
        item = waiting.pop()
        item = item.fget if isinstance(item, property) else getattr(item, "__func__", item)
        if not isinstance(item, FunctionType) or item in seen or is_library(item.__code__.co_filename):
            continue
        seen.add(item)
        space, names = item.__globals__, sorted(names_in(item.__code__))
        own: list[tuple] = [
            (space, name, space.get(name, builtins)) for name in names if name in space or name in BUILTINS
        ]
        own += [(cell, "cell_contents", cell.cell_contents) for cell in item.__closure__ or ()]
        modules = [value for _, _, value in own if isinstance(value, ModuleType)]
        waiting += [value for _, _, value in own] + [vars(m).get(name) for m in modules for name in names]
        found += own
    return list({(id(place), name): (place, name, value) for place, name, value in found}.values())


@contextmanager
def standing_in(*kinds: type) -> Iterator[None]:
    with ExitStack() as undo:
        for place, name, value in bindings(kinds):
            assign = place.__setitem__ if isinstance(place, dict) else place.__setattr__
            if value is builtins:
                assign(name, BUILTINS[name])
                undo.callback(place.pop, name)
            elif (replacement := stand_in(value)) is not value:
                assign(name, lift_shared(value) if isinstance(replacement, Traced) else replacement)
                undo.callback(assign, name, value)
        yield
