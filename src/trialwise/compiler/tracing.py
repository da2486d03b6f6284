"""Runs one trial of a learner on stand-ins, which leaves the graph of that trial."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from trialwise.compiler import graph
from trialwise.compiler.arrays import REQUIRED, Traced, lift
from trialwise.compiler.functions import absolute, softmax
from trialwise.compiler.graph import Node, Value, add, divide, multiply, subtract
from trialwise.compiler.memory import WrittenInPlace
from trialwise.compiler.namespaces import standing_in
from trialwise.compiler.program import Program
from trialwise.compiler.state import State
from trialwise.core.mistakes import Mistake, blaming
from trialwise.core.model import Model
from trialwise.core.plain import ROUNDING, TOLERANCE
from trialwise.core.timeline import Choice, Inputs, Trial

RESTART, LUCK = "(restart)", "(luck)"
"""Fields that no column can be called."""
TAKEN = ("subject", "session", "trial", "choice", "reward", "model", "sample", "converged")


class Trace(NamedTuple):
    program: Program
    """Its first sum, with the logarithm of its factor, is the log-likelihood."""
    unchecked: Value
    """The factor without the checks of the options that were not chosen. A search or a sampler uses it,
    because whatever they find is then scored by `program`."""
    seeds: list[tuple[Value, Value]]
    """Values, each with the derivative of the trial's log-likelihood by it."""
    recorded: dict[str, Value]
    outcomes: dict[str, Value]
    """In play: the agent's choices, and what the world answered."""


def field(name: str, like: np.ndarray, levels: int | None = None) -> Traced:
    if levels == 1:
        return Traced.of(np.zeros(like.shape[1:]).tolist(), levels=1)
    nodes = [Node("field", name=(name, i)) for i in range(like[0].size)]
    values = [graph.truth(node) for node in nodes] if like.dtype == bool else nodes
    return Traced.of(np.reshape(np.array(values, object), like.shape[1:]), like.dtype == bool, levels)


def columns(name: str, given: Any) -> dict[str, Value]:
    values = np.ndenumerate(lift(given).values)
    return {"_".join([name, *(str(i + 1) for i in index)]): graph.number(x) for index, x in values}


class Tracing(Trial):
    """Scores the recorded choices or, given a `world`, draws its own and lets that world answer."""

    def __init__(self, inputs: Inputs, world: Any) -> None:
        levels = {item.name: inputs.design.levels(item) for item in inputs.timeline}
        super().__init__(inputs, {k: field(k, like, levels.get(k)) for k, like in inputs.values.items()})
        self._world, self._draws = world, 0
        self._term: Value = 0.0
        self._factor: Value = 1.0
        self._unchecked: Value = 1.0
        self._checks: list[Value] = []
        self._seeds: list[tuple[Value, Value]] = []
        self._recorded: dict[str, Value] = {}
        self._outcomes: dict[str, Value] = {}

    def record(self, **values: Any) -> None:
        for name, value in values.items():
            if name in TAKEN or name.startswith("probability"):
                raise Mistake(f"The regressors already have a column `{name}`. Choose another name.")
            self._recorded |= columns(name, value)

    def _is_zero(self, given: Any) -> bool:
        return lift(given).values.item() == 0

    def _softmax(self, logits: Traced) -> Traced:
        return Traced.of(softmax([graph.number(x) for x in logits.values]))

    def _array(self, given: Any) -> Traced:
        return lift(given)

    def _luck(self) -> Traced:
        self._draws += 1
        return Traced.of(Node("field", name=(LUCK, self._draws)))

    def _decide(self, choice: Choice, given: Traced, as_logits: bool) -> None:
        numbers, made = [graph.number(x) for x in given.values], self._values[choice.name].values.item()
        probabilities = (self._from_logits if as_logits else self._from_probabilities)(numbers, made)
        prefix = "" if choice.name == "choice" else f"{choice.name}_"
        self._recorded[f"{prefix}probability"] = graph.pick(made, dict(enumerate(probabilities)))
        self._recorded |= columns(f"{prefix}probability", Traced.of(probabilities))
        if self._world:
            self._play(choice, probabilities)

    def _from_logits(self, logits: Sequence[Value], made: Value) -> list[Value]:
        (terms, top), options = graph.softmax_terms(logits), range(len(logits))
        share = divide(1.0, graph.total(terms))
        self._checks.append(graph.less(absolute(top), np.inf))
        self._term = add(self._term, subtract(graph.pick(made, dict(enumerate(logits))), top))
        self._factor, self._unchecked = multiply(self._factor, share), multiply(self._unchecked, share)
        probabilities = [multiply(term, share) for term in terms]
        surprises = [subtract(graph.is_case(made, k, options), probabilities[k]) for k in options]
        if len(logits) == 2:
            self._seeds.append((subtract(logits[1], logits[0]), surprises[1]))
        else:
            self._seeds += zip(logits, surprises, strict=True)
        return probabilities

    def _from_probabilities(self, probabilities: list[Value], made: Value) -> list[Value]:
        self._checks += [graph.at_most(-ROUNDING, p) for p in probabilities]
        self._checks.append(graph.at_most(absolute(subtract(graph.total(probabilities), 1.0)), TOLERANCE))
        chosen = graph.pick(made, dict(enumerate(probabilities)))
        self._factor = multiply(self._factor, graph.where(graph.less(chosen, 0.0), 0.0, chosen))
        chosen = graph.pick_deeply(made, dict(enumerate(probabilities)))
        negative = graph.where(graph.at_most(-ROUNDING, chosen), 0.0, np.nan)
        self._unchecked = multiply(self._unchecked, graph.where(graph.less(chosen, 0.0), negative, chosen))
        self._seeds.append((chosen, divide(1.0, chosen)))
        return probabilities

    def _play(self, choice: Choice, probabilities: list[Value]) -> None:
        *below, whole = accumulate(probabilities, add)
        luck = multiply(self._luck().values.item(), whole)
        drawn = graph.total(graph.at_most(edge, luck) for edge in below)
        answers = {choice.name: Traced.of(graph.number(drawn), levels=len(probabilities))}
        if answer := getattr(self._world, f"after_{choice.name}", None):
            with blaming(answer):
                answers |= answer(SimpleNamespace(**self._values | answers, luck=self._luck))
        for name, value in answers.items():
            self._values[name] = lift(value).copy()
            self._outcomes |= columns(name, value)


def attempt(model: Model, inputs: Inputs, states: list[State], playing: bool) -> Trace | None:
    """None if this run shows that more of the state changes than was assumed."""
    learner = model.instance([Traced.of(Node("parameter", name=j)) for j in range(len(model.ranges))])
    world = model.task.world() if playing else None
    required: list[Value] = []
    REQUIRED.set(required)
    for owner, state in zip([learner, world][: len(states)], states, strict=True):
        with blaming(owner.start):  # type: ignore[union-attr]
            state.begin(owner, inputs.design)
    trial = Tracing(inputs, world)
    with blaming(learner.step):
        try:
            learner.step(trial)
        except WrittenInPlace as written:
            for state in states:
                state.as_cells.add(written.args[0])
            return None
        trial._finish()
        if not all([state.settled() for state in states]):  # noqa: C419 (each must learn from this run)
            return None
    restart = inputs.restarts is not None and graph.truth(Node("field", name=(RESTART, 0)))
    valid = graph.total(dict.fromkeys(required), graph.both, True)
    program = Program(
        {
            node: (first, graph.where(restart, first, then))
            for state in states
            for node, (first, then) in state.cells().items()
        },
        {name: table for state in states for name, table in state.tables().items()},
        restart,
        graph.where(graph.total(dict.fromkeys(trial._checks), graph.both, valid), trial._factor, np.nan),
        [trial._term],
        [],
    )
    return Trace(
        program, graph.where(valid, trial._unchecked, np.nan), trial._seeds, trial._recorded, trial._outcomes
    )


def trace(model: Model, inputs: Inputs, playing: bool = False) -> Trace:
    """`inputs` give the shapes of the fields. Their values play no part."""
    kinds: list[Callable] = [model.learner, *[model.task.world] * playing]
    states = [State(""), State("world_")][: len(kinds)]
    with standing_in(*kinds), np.errstate(all="ignore"):  # type: ignore[arg-type]
        while (found := attempt(model, inputs, states, playing)) is None:
            pass
    return found
