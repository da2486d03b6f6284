"""A model facing a set of trials: its likelihood, its trace, and its own play."""

from copy import copy
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from trialwise.compiler.derivatives import with_gradient
from trialwise.compiler.machine import Kernel
from trialwise.compiler.program import Program
from trialwise.compiler.tracing import LUCK, RESTART, Trace, trace
from trialwise.compiler.vectors import DOUBLE
from trialwise.core import plain
from trialwise.core.columns import SEQUENCE
from trialwise.core.mistakes import LearnerError
from trialwise.core.model import Model
from trialwise.core.timeline import Inputs

WIDTH = DOUBLE.width
CHECKED_TRIALS = 40
"""Of the first sequence, which every model runs both as written and compiled."""


def in_blocks(array: np.ndarray, width: int = WIDTH) -> np.ndarray:
    """Folds the first axis into blocks of `width`, which go last. The final block repeats its last item."""
    padded = np.concatenate([array, np.repeat(array[-1:], -len(array) % width, axis=0)])
    return np.ascontiguousarray(
        np.moveaxis(padded.reshape(len(padded) // width, width, *array.shape[1:]), 1, -1)
    )


@lru_cache(64)
def places(sets: tuple[int, ...], sequences: int) -> tuple[np.ndarray, int]:
    """The run of each sequence under each set of parameters, and the number of runs."""
    count, stride = prod(sets), 1 if sequences == 1 else sequences + -sequences % WIDTH
    columns = np.arange(count)[:, None] * stride + np.arange(sequences)
    return columns.reshape(*sets, sequences), count * stride + -count * stride % WIDTH


def columns_of(inputs: Inputs, fields: list[Any], rng: np.random.Generator | None = None) -> np.ndarray:
    """Trials x fields."""
    count = len(inputs.values["choice"])
    values: dict[str, Any] = inputs.values | {RESTART: inputs.restarts}
    table = np.empty((count, len(fields)))
    for k, (name, i) in enumerate(fields):
        table[:, k] = (
            rng.random(count) if rng and name == LUCK else np.reshape(values[name], (count, -1))[:, i]
        )
    return table


class Agent:
    """Parameter values `theta` have the shape (..., sequences, parameters), and results follow it."""

    def __init__(self, model: Model, trials: pd.DataFrame) -> None:
        self.trials = trials[trials["scored"]].reset_index(drop=True)
        by_sequence = self.trials.groupby(SEQUENCE, sort=False)
        self.sequences = self.trials[SEQUENCE].drop_duplicates(ignore_index=True)
        self.positions = by_sequence.ngroup().to_numpy(), by_sequence.cumcount().to_numpy()
        self.lengths = np.bincount(self.positions[0])
        self.rows = np.zeros((len(self.lengths), self.lengths.max()), int)
        """Sequences x trials: each one's row of `trials`. Padding repeats a real trial."""
        self.rows[self.positions] = np.arange(len(self.trials))

        self.inputs = model.task.inputs(self.trials)
        self.model = model.on(self.inputs.design)
        self.traced = trace(self.model, self.inputs)
        self.program = self.traced.program.pruned()
        self.fields = self.program.fields
        table = columns_of(self.inputs, self.fields)
        small = table.clip(-128, 127).round()
        self.table = small.astype(np.int8) if np.array_equal(small, table) else table
        self.kernels: dict[str, Kernel] = {}
        self.arrange()
        self.only(0).compare_with_plain()

    def arrange(self) -> None:
        self.data, self.block_lengths = in_blocks(self.table[self.rows]), in_blocks(self.lengths)

    def taking(self, sequences: Any) -> Agent:
        """Scores these sequences, by position. It has no `trace` and no `play`."""
        other = copy(self)
        other.lengths = self.lengths[sequences]
        other.rows = self.rows[sequences, : other.lengths.max()]
        other.arrange()
        return other

    def only(self, sequence: int) -> Agent:
        """The likelihood of one sequence, whose blocks then hold different parameter values."""
        return self.taking([sequence])

    @property
    def gradient_program(self) -> Program:
        return with_gradient(self.program, self.traced.seeds, len(self.model.ranges))

    def kernel(self, kind: str) -> Kernel:
        """`gradient`, or else `pointwise` or `value`."""
        if kind not in self.kernels:
            plainer = self.program.pointwise() if kind == "pointwise" else self.program
            program = self.gradient_program if kind == "gradient" else plainer
            self.kernels[kind] = Kernel(program, self.fields, self.data.dtype == np.int8)
        return self.kernels[kind]

    def place(self, row: int) -> str:
        subject, session, trial = self.trials.loc[row, [*SEQUENCE, "trial"]]
        return f"subject {subject}, session {session}, trial {trial}"

    def as_written(self, sequence: int, theta: np.ndarray, impossible: bool = False) -> np.ndarray:
        """Each trial's log-likelihood, from the learner's own code. That raises what is wrong with it."""
        rows = self.rows[sequence, : self.lengths[sequence]]
        return plain.log_likelihoods(self.model, self.inputs, rows, theta, self.place, impossible)

    def compare_with_plain(self) -> None:
        """Catches what tracing cannot see, such as a counter that is kept outside the learner."""
        self.lengths = self.lengths.clip(max=CHECKED_TRIALS)
        self.arrange()
        theta = self.model.low + self.model.width * np.linspace(0.43, 0.27, len(self.model.ranges))
        fast = self.kernel("value")(self.data, self.block_lengths, self.runs(theta[None])[0])[0][0, 0]
        if not np.isnan(fast) and not np.isclose(fast, self.as_written(0, theta).sum(), 1e-6, 1e-6):
            raise LearnerError(
                f"{self.model.learner.__name__} gives another likelihood when it is compiled. Set all its"
                " state"
                " in `start`, keep it in numbers and arrays on `self`, and use nothing that changes"
                " elsewhere."
            )

    def runs(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`theta` with a column per run, and the column that each of its rows went to."""
        columns, count = places(theta.shape[:-2], len(self.lengths))
        runs = np.zeros((count, theta.shape[-1]))
        runs[columns] = theta
        return runs.T, columns

    def explain(self, log_lik: np.ndarray, theta: np.ndarray, strict: bool) -> None:
        """Raises the cause of a NaN. Unless `strict`, one at the very end of a range counts as impossible."""
        failed = np.isnan(log_lik) & np.isfinite(theta).all(axis=-1)
        if not strict:
            inside = np.abs((theta - self.model.low) / self.model.width - 0.5) < 0.5 - 1e-12
            log_lik[failed] = -np.inf
            failed &= inside.all(axis=-1)
        for index in map(tuple, np.argwhere(failed)[:1]):
            self.as_written(index[-1], theta[index])
            raise LearnerError(
                f"{self.model.learner.__name__} gives NaN for {self.place(self.rows[index[-1], 0])} or later,"
                f" with {dict(zip(self.model.parameters, theta[index].tolist(), strict=True))}. Look for an"
                " overflow, or for a division by zero."
            )

    def refuse_impossible(self, log_lik: np.ndarray, theta: np.ndarray) -> None:
        """Raises if a sequence has no probability under any set of values in `theta`."""
        for sequence in np.flatnonzero(np.isneginf(log_lik).all(axis=0))[:1]:
            self.as_written(sequence, theta[len(theta) // 2, sequence], impossible=True)

    def score(self, kind: str, theta: np.ndarray, strict: bool = False) -> tuple[np.ndarray, np.ndarray]:
        runs, columns = self.runs(theta)
        sums, rows = self.kernel(kind)(self.data, self.block_lengths, runs)
        sums = sums[:, columns]
        if not np.isfinite(sums).all():
            self.explain(sums[0], theta, strict)
            sums[1:] = np.nan_to_num(sums[1:], posinf=0, neginf=0)
        return sums, rows.take(columns, axis=2) if len(rows) else rows

    def log_likelihood(self, theta: np.ndarray, strict: bool = False) -> np.ndarray:
        return self.score("value", theta, strict)[0][0]

    def with_gradient(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihood, and its gradient in the shape of `theta`."""
        sums = self.score("gradient", theta)[0]
        return sums[0], sums[1:].transpose(*range(1, sums.ndim), 0)

    def pointwise(self, theta: np.ndarray) -> np.ndarray:
        """Log-likelihood with a first axis of trials, zero past a sequence's end."""
        return self.score("pointwise", theta)[1][0]

    def follow(
        self, traced: Trace, wanted: dict, inputs: Inputs, theta: np.ndarray, rng: np.random.Generator | None
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Each wanted value on each trial, and each sequence's log-likelihood."""
        program = traced.program._replace(rows=list(wanted.values())).pruned()
        kind, fields = "play" if rng else "trace", program.fields
        if kind not in self.kernels:
            self.kernels[kind] = Kernel(program, fields, small=False)
        data = in_blocks(columns_of(inputs, fields, rng)[self.rows])
        sums, rows = self.kernels[kind](data, self.block_lengths, self.runs(theta)[0])
        found = dict(zip(wanted, rows[:, self.positions[1], self.positions[0]], strict=True))
        return found, sums[0, : len(self.lengths)]

    def trace(self, theta: np.ndarray) -> pd.DataFrame:
        """What the model expected on each scored trial, given one row of `theta` per sequence."""
        found, log_lik = self.follow(self.traced, self.traced.recorded, self.inputs, theta, None)
        self.explain(log_lik, theta, strict=False)
        return self.trials[[*SEQUENCE, "trial", "choice", "reward"]].join(pd.DataFrame(found))

    @cached_property
    def playing(self) -> tuple[Trace, Inputs]:
        inputs = self.inputs._replace(values=self.inputs.values | self.model.task.hidden(self.trials))
        return trace(self.model, inputs, playing=True), inputs

    def play(self, theta: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
        """The scored trials with the model's own choices, and what the task's world makes of those."""
        traced, inputs = self.playing
        outcomes, log_lik = self.follow(traced, traced.outcomes, inputs, theta, rng)
        played = self.model.task.played(self.trials, outcomes)
        if np.isnan(log_lik).any():
            Agent(self.model, played).log_likelihood(theta, strict=True)
            raise LearnerError(f"{self.model.task.world.__name__} uses an index that is outside its array.")
        return played
