"""A model's compiled forms: as it is written, and with each context's trials in a row."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from trialwise.compiler.derivatives import with_gradient
from trialwise.compiler.machine import Kernel
from trialwise.compiler.program import Program
from trialwise.compiler.runs import Runs
from trialwise.compiler.tracing import LUCK, RESTART, Trace, trace
from trialwise.compiler.vectors import DOUBLE, Lanes
from trialwise.core.model import Model
from trialwise.core.timeline import Category, Inputs


def columns_of(inputs: Inputs, fields: list[Any]) -> np.ndarray:
    """Trials x fields. Luck is left at zero."""
    count = len(inputs.values["choice"])
    values: dict[str, Any] = inputs.values | {RESTART: inputs.restarts}
    table = np.zeros((count, len(fields)))
    for k, (name, i) in enumerate(fields):
        if name != LUCK:
            table[:, k] = np.reshape(values[name], (count, -1))[:, i]
    return table


class Form:
    """A program, the table of data that it reads, and its kernels."""

    def __init__(self, model: Model, inputs: Inputs) -> None:
        self.traced, self.parameters = trace(model, inputs), len(model.ranges)
        self.program = self.traced.program.pruned()
        self.fields = self.program.fields
        table = columns_of(inputs, self.fields)
        small = table.clip(-128, 127).round()
        self.table = small.astype(np.int8) if np.array_equal(small, table) else table
        self.kernels: dict[tuple[str, str], Kernel] = {}

    @cached_property
    def gradient_program(self) -> Program:
        return with_gradient(
            self.program._replace(factor=self.traced.unchecked), self.traced.seeds, self.parameters
        )

    def kernel(self, kind: str, lanes: Lanes = DOUBLE) -> Kernel:
        """`gradient`, or else `pointwise` or `value`."""
        if (key := (kind, lanes.number)) not in self.kernels:
            plainer = self.program.pointwise() if kind == "pointwise" else self.program
            program = self.gradient_program if kind == "gradient" else plainer
            self.kernels[key] = Kernel(program, self.fields, self.table.dtype == np.int8, lanes)
        return self.kernels[key]


class Follower:
    """Keeps the `wanted` values of every trial, as a model follows the data or plays."""

    def __init__(
        self, traced: Trace, wanted: dict, inputs: Inputs, rows: np.ndarray, lengths: np.ndarray
    ) -> None:
        program = traced.program._replace(rows=list(wanted.values())).pruned()
        self.names, self.rows, self.count = list(wanted), rows, len(inputs.values["choice"])
        self.runs = Runs((), len(lengths), DOUBLE.width, alone=False)
        self.kernel = Kernel(program, fields := program.fields, small=False)
        self.lucky = [k for k, (name, _) in enumerate(fields) if name == LUCK]
        self.data, self.lengths = (
            self.runs.blocks(columns_of(inputs, fields)[rows]),
            self.runs.blocks(lengths),
        )

    def shuffle(self, rng: np.random.Generator) -> None:
        for k in self.lucky:
            self.data[:, :, k] = self.runs.blocks(rng.random(self.count)[self.rows])

    def __call__(self, theta: np.ndarray, positions: tuple) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The values at these sequences and trials, and each sequence's log-likelihood."""
        sums, rows = self.kernel(self.data, self.lengths, self.runs.fold(theta))
        return dict(zip(self.names, rows[:, positions[1], positions[0]], strict=True)), self.runs.unfold(
            sums
        )[0]


def contexts_of(inputs: Inputs) -> int:
    named = (item for item in inputs.timeline if item.name == "context" and isinstance(item, Category))
    return next((inputs.design.levels(item) or 1 for item in named), 1)


def context_by_context(inputs: Inputs, rows: np.ndarray) -> Inputs:
    """As if one context were learnt after another, each afresh. `rows` are the sequences' trials in turn."""
    context = inputs.values["context"][rows]
    episode = np.cumsum(inputs.values["number"][rows] == 0) * contexts_of(inputs) + context
    order, source = np.argsort(episode, kind="stable"), np.empty_like(rows)
    source[rows], restarts = rows[order], np.empty(len(rows), bool)
    restarts[rows] = np.diff(episode[order], append=-1) != 0
    timeline = [replace(x, levels=1) if x.name == "context" else x for x in inputs.timeline]  # type: ignore[call-arg]
    values = {name: column[source] for name, column in inputs.values.items()}
    return Inputs(inputs.design, tuple(timeline), values, restarts)
