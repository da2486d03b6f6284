"""Arithmetic as a graph. Equal operations are one node, and whatever is already known is worked out."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

COMPARISONS = {"less": operator.lt, "at_most": operator.le, "equal": operator.eq}
LOGIC = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
ARITHMETIC = {"add": np.add, "subtract": np.subtract, "multiply": np.multiply, "divide": np.divide}
FUNCTIONS = {"negative": np.negative, "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "floor": np.floor}
KNOWN: dict[str, Any] = COMPARISONS | LOGIC | ARITHMETIC | FUNCTIONS


class Node:
    """An operation on other nodes and constants.

    Besides those in `KNOWN` there are `where`; the inputs `parameter`, `field` and `state`; `load`, which
    reads a table at an address; and `weight`, a term of a softmax, with the logit behind it.
    """

    __slots__ = ("__weakref__", "args", "name", "op")
    made: ClassVar[WeakValueDictionary[tuple, Node]] = WeakValueDictionary()
    op: str
    args: tuple
    name: Any

    def __new__(cls, op: str, *args: Any, name: Any = None) -> Node:
        if (node := cls.made.get((op, args, name))) is None:
            node = cls.made[op, args, name] = super().__new__(cls)
            node.op, node.args, node.name = op, args, name
        return node


type Value = Node | float | bool


def is_truth(x: Value) -> bool:
    return x.op in COMPARISONS or x.op in LOGIC if isinstance(x, Node) else isinstance(x, bool)


def number(x: Value) -> Value:
    return where(x, 1.0, 0.0) if is_truth(x) else x


def truth(x: Value) -> Value:
    if isinstance(x, Node) and x.op == "where" and x.args[1:] == (1.0, 0.0):
        return x.args[0]
    return x if is_truth(x) else negate(equal(x, 0.0))


def apply(op: str, *args: Value) -> Value:
    if any(isinstance(x, Node) for x in args):
        return Node(op, *args)
    with np.errstate(all="ignore"):
        return np.asarray(KNOWN[op](*args)).item()


def add(x: Value, y: Value) -> Value:
    x, y = number(x), number(y)
    return y if x == 0 else x if y == 0 else apply("add", x, y)


def subtract(x: Value, y: Value) -> Value:
    x, y = number(x), number(y)
    return x if y == 0 else negative(y) if x == 0 else apply("subtract", x, y)


def negative(x: Value) -> Value:
    return x.args[0] if isinstance(x, Node) and x.op == "negative" else apply("negative", number(x))


def multiply(x: Value, y: Value) -> Value:
    x, y = number(x), number(y)
    for constant, other in ((x, y), (y, x)):
        if constant in (0, 1, -1):
            return 0.0 if constant == 0 else other if constant == 1 else negative(other)
    return apply("multiply", x, y)


def divide(x: Value, y: Value) -> Value:
    x, y = number(x), number(y)
    return x if y == 1 or (x == 0 and y != 0) else apply("divide", x, y)


def function(op: str) -> Callable[[Value], Value]:
    return lambda x: apply(op, number(x))


def comparison(op: str) -> Callable[[Value, Value], Value]:
    return lambda x, y: apply(op, number(x), number(y))


exp, log, sqrt, floor = map(function, ["exp", "log", "sqrt", "floor"])
less, at_most, equal = map(comparison, COMPARISONS)


def negate(x: Value) -> Value:
    x = truth(x)
    return x.args[0] if isinstance(x, Node) and x.op == "not" else apply("not", x)


def both(x: Value, y: Value) -> Value:
    x, y = truth(x), truth(y)
    return y if x is True or x is y else x if y is True else False not in (x, y) and Node("and", x, y)


def either(x: Value, y: Value) -> Value:
    x, y = truth(x), truth(y)
    return y if x is False or x is y else x if y is False else True in (x, y) or Node("or", x, y)


def where(condition: Value, yes: Value, no: Value) -> Value:
    condition, yes, no = truth(condition), number(yes), number(no)
    if not isinstance(condition, Node):
        return yes if condition else no
    if condition.op == "not":
        return where(condition.args[0], no, yes)
    yes, no = (
        x.args[side] if isinstance(x, Node) and x.op == "where" and x.args[0] is condition else x
        for side, x in ((1, yes), (2, no))
    )
    return yes if yes == no else Node("where", condition, yes, no)


def is_case(index: Value, case: int, cases: Sequence[int]) -> Value:
    """Whether `index`, which is one of `cases`, is this one. Two cases share one comparison."""
    if len(cases) == 2 and case == cases[0]:
        return negate(equal(index, float(cases[1])))
    return len(cases) == 1 or equal(index, float(case))


def pick(index: Value, values: dict[int, Value]) -> Value:
    (_, found), *others = values.items()
    for case, value in others:
        found = where(equal(index, float(case)), value, found)
    return found


def pick_deeply(index: Value, values: dict[int, Value], depth: int = 4) -> Value:
    """As `pick`, but of sums and products of one form it works out only the one that is picked."""
    nodes = [x for x in values.values() if isinstance(x, Node)]
    if depth and len(nodes) == len(values) and {x.op for x in nodes} in ({"add"}, {"multiply"}):
        sides = (dict(zip(values, side, strict=True)) for side in zip(*(x.args for x in nodes), strict=True))
        return Node(nodes[0].op, *(pick_deeply(index, side, depth - 1) for side in sides))
    return pick(index, values)


def total(values: Iterable[Value], join: Callable[[Value, Value], Value] = add, empty: Value = 0.0) -> Value:
    """Long sums are split in halves, which a processor works on side by side."""
    items = list(values)
    if len(items) > 4:
        items = [total(half, join, empty) for half in (items[: len(items) // 2], items[len(items) // 2 :])]
    for item in items:
        empty = join(empty, item)
    return empty


def softmax_terms(logits: Sequence[Value]) -> tuple[list[Value], Value]:
    """The exponential of each logit less the largest, and that largest. Its own term is 1, at no cost."""
    top, passed = logits[0], []
    for logit in logits[1:]:
        higher = less(top, logit)
        passed.append((higher, where(higher, top, logit)))
        top = where(higher, logit, top)
    terms: list[Value] = []
    held: Value = 1.0
    for higher, lower in reversed(passed):
        term = exp(subtract(lower, top))
        terms.append(where(higher, held, term))
        held = where(higher, term, held)
    return [held, *reversed(terms)], top


def ordered(outputs: Iterable[Value]) -> list[Node]:
    """Every node behind `outputs`, after its arguments. The order depends on nothing but the graph."""
    done: dict[Node, None] = {}
    waiting = [x for x in outputs if isinstance(x, Node)][::-1]
    while waiting:
        missing = [x for x in waiting[-1].args if isinstance(x, Node) and x not in done]
        if missing:
            waiting += missing[::-1]
        else:
            done[waiting.pop()] = None
    return list(done)
