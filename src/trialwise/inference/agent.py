"""A model facing a set of trials: its likelihood, its trace, and its own play."""

from copy import copy
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from trialwise.compiler.runs import Runs
from trialwise.compiler.tracing import trace
from trialwise.compiler.vectors import DOUBLE, SINGLE, Lanes
from trialwise.core import plain
from trialwise.core.columns import SEQUENCE
from trialwise.core.mistakes import LearnerError
from trialwise.core.model import Model
from trialwise.inference.forms import Follower, Form, context_by_context, contexts_of

CHECKED_TRIALS = 40
"""Of the first sequence, which every model runs both as written and compiled."""
CHECKED_RUNS = 256
ROUGH_FROM = 5000
"""For fewer trials, compiling in single precision would take longer than it saves."""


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
        self.form = self.quickest = Form(self.model, self.inputs)
        self.lanes = DOUBLE
        self.blocks: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}
        self.only(0).compare_with_plain()
        self.quickest = self.with_contexts_apart() or self.form

    @property
    def rows_in_turn(self) -> np.ndarray:
        return self.rows[np.arange(self.rows.shape[1]) < self.lengths[:, None]]

    def with_contexts_apart(self) -> Form | None:
        """If contexts share no state, only one need be held at a time, which is several times as fast."""
        if (contexts := contexts_of(self.inputs)) == 1 or not self.form.program.state_size:
            return None
        form = Form(self.model, context_by_context(self.inputs, self.rows_in_turn))
        if contexts * form.program.state_size != self.form.program.state_size:
            return None
        shape = -(-CHECKED_RUNS // len(self.lengths)), len(self.lengths), len(self.model.ranges)
        theta = self.model.low + self.model.width * np.random.default_rng(0).random(shape)
        apart, written = (self.run(x, "value", theta)[0] for x in (form, self.form))
        return form if np.allclose(apart, written, 1e-10, 1e-10) else None

    def taking(self, sequences: Any) -> Agent:
        """Scores these sequences, by position. It has no `trace` and no `play`."""
        other = copy(self)
        other.lengths, other.blocks = self.lengths[sequences], {}
        other.rows = self.rows[sequences, : other.lengths.max()]
        return other

    def only(self, sequence: int) -> Agent:
        return self.taking([sequence])

    def rough(self) -> Agent:
        """For searching: in single precision, which is twice as fast."""
        other = copy(self)
        other.lanes = SINGLE if len(self.trials) >= ROUGH_FROM else DOUBLE
        return other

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
        theta = self.model.low + self.model.width * np.linspace(0.43, 0.27, len(self.model.ranges))
        fast = self.run(self.form, "value", theta[None])[0][0, 0]
        if not np.isnan(fast) and not np.isclose(fast, self.as_written(0, theta).sum(), 1e-6, 1e-6):
            raise LearnerError(
                f"{self.model.learner.__name__} gives another likelihood when it is compiled. Set all its"
                " state"
                " in `start`, keep it in numbers and arrays on `self`, and use nothing that changes"
                " elsewhere."
            )

    def data(self, form: Form, runs: Runs) -> tuple[np.ndarray, np.ndarray]:
        """The trials and the lengths, as a kernel takes them."""
        if (key := (form, runs.width, runs.alone)) not in self.blocks:
            self.blocks[key] = runs.blocks(form.table[self.rows]), runs.blocks(self.lengths)
        return self.blocks[key]

    def side_by_side(self, lanes: Lanes) -> Runs:
        return Runs((), len(self.lengths), lanes.width, alone=False)

    def run(
        self, form: Form, kind: str, theta: np.ndarray, lanes: Lanes = DOUBLE
    ) -> tuple[np.ndarray, np.ndarray]:
        """A kernel's sums and rows, unchecked."""
        (sets, sequences), width = (theta.shape[:-2], len(self.lengths)), lanes.width
        # A table is quick only where all of a block's runs read the same place in it.
        alone = prod(sets) >= width and (sequences < 4 * width or bool(form.program.tables))
        runs = Runs(sets, sequences, width, alone)
        sums, rows = form.kernel(kind, lanes)(*self.data(form, runs), runs.fold(theta))
        return runs.unfold(sums), runs.unfold(rows)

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
        form = self.form if kind == "pointwise" else self.quickest
        sums, rows = self.run(form, kind, theta, self.lanes)
        if self.lanes is not DOUBLE and not np.isfinite(sums).all():
            sums, rows = self.run(form, kind, theta)
        if not np.isfinite(sums).all():
            self.explain(sums[0], theta, strict)
            sums[1:] = np.nan_to_num(sums[1:], posinf=0, neginf=0)
        return sums, rows

    def log_likelihood(self, theta: np.ndarray, strict: bool = False) -> np.ndarray:
        return self.score("value", theta, strict)[0][0]

    def with_gradient(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihood, and its gradient in the shape of `theta`."""
        sums = self.score("gradient", theta)[0]
        return sums[0], sums[1:].transpose(*range(1, sums.ndim), 0)

    def pointwise(self, theta: np.ndarray) -> np.ndarray:
        """Log-likelihood with a first axis of trials, zero past a sequence's end."""
        return self.score("pointwise", theta)[1][0]

    def trace(self, theta: np.ndarray) -> pd.DataFrame:
        """What the model expected on each scored trial, given one row of `theta` per sequence."""
        traced = self.form.traced
        follower = Follower(traced, traced.recorded, self.inputs, self.rows, self.lengths)
        found, log_lik = follower(theta, self.positions)
        self.explain(log_lik, theta, strict=False)
        return self.trials[[*SEQUENCE, "trial", "choice", "reward"]].join(pd.DataFrame(found))

    @cached_property
    def player(self) -> Follower:
        inputs = self.inputs._replace(values=self.inputs.values | self.model.task.hidden(self.trials))
        traced = trace(self.model, inputs, playing=True)
        return Follower(traced, traced.outcomes, inputs, self.rows, self.lengths)

    def play(self, theta: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
        """The scored trials with the model's own choices, and what the task's world makes of those."""
        self.player.shuffle(rng)
        outcomes, log_lik = self.player(theta, self.positions)
        played = self.model.task.played(self.trials, outcomes)
        if np.isnan(log_lik).any():
            Agent(self.model, played).log_likelihood(theta, strict=True)
            raise LearnerError(f"{self.model.task.world.__name__} uses an index that is outside its array.")
        return played
