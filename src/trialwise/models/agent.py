"""A model facing a set of trials: its likelihood, its trace, and its own play."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from trialwise.models.catalogue import Model
from trialwise.models.compiled import kernels
from trialwise.models.compiled.vector import WIDTH
from trialwise.tasks.columns import DIMENSIONS, KEYS, SEQUENCE, option_count, payoffs

NOT_POINTWISE = np.empty((0, 0))


def in_lanes(array: np.ndarray) -> np.ndarray:
    """Fold the first axis into blocks, with the lanes last. The final block repeats its last item."""
    padded = np.concatenate([array, np.repeat(array[-1:], -len(array) % WIDTH, axis=0)])
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, WIDTH, *array.shape[1:]), 1, -1))


class Agent:
    """Parameter values `theta` have the shape (..., sequences, parameters), and results follow it."""

    def __init__(self, model: Model, trials: pd.DataFrame) -> None:
        self.model = model
        self.mapping, self.offset = model.mapping, model.offset
        self.tangents = tuple(tuple(np.flatnonzero(row).tolist()) for row in self.mapping)
        self.trials = trials[trials["scored"]].reset_index(drop=True)
        by_sequence = self.trials.groupby(SEQUENCE, sort=False)
        self.sequences = self.trials[SEQUENCE].drop_duplicates(ignore_index=True)
        self.positions = by_sequence.ngroup().to_numpy(), by_sequence.cumcount().to_numpy()
        self.lengths = np.bincount(self.positions[0])
        self.options = option_count(trials)
        stimulus = kernels.learner_module(model.learner).encode(self.trials, model)
        responses = self.trials[["choice", "reward"]].to_numpy(int) - [1, 0]
        self.fields = np.column_stack([responses, stimulus]).astype(np.int8)
        self.data = in_lanes(self.rectangle(self.fields))
        self.lane_lengths = in_lanes(self.lengths.astype(np.int32))

    def rectangle(self, rows: np.ndarray) -> np.ndarray:
        """Per-trial rows as sequences x trials. Padding repeats a real trial, so that it stays finite."""
        index = np.zeros((len(self.lengths), self.lengths.max()), int)
        index[self.positions] = np.arange(len(rows))
        return rows[index]

    def only(self, sequence: int) -> "Agent":
        """The likelihood of one sequence, whose lanes then hold different parameter values."""
        single = copy(self)
        single.lengths = self.lengths[[sequence]]
        own = self.data[sequence // WIDTH, : single.lengths[0], :, sequence % WIDTH]
        single.data, single.lane_lengths = in_lanes(own[None]), in_lanes(single.lengths.astype(np.int32))
        return single

    def with_copies(self, sequences: np.ndarray) -> "Agent":
        """These sequences once more, after all the others. Subjects become numbers."""
        if not len(sequences):
            return self
        own = self.trials.assign(subject=self.positions[0])
        copies = own[own["subject"].isin(sequences)].sort_values("subject", kind="stable")
        return Agent(self.model, pd.concat([own, copies.assign(subject=-1 - copies["subject"])]))

    def kernel(self, loop: Any, gradient: bool = False) -> Any:
        tangents = self.tangents if gradient else ((),) * len(self.tangents)
        return kernels.kernel(loop, self.model.learner, self.data.shape[2] - 2, self.options, tangents)

    def _runs(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`theta` with a column per run, and the column that each of its rows went to."""
        sets, count = int(np.prod(theta.shape[:-2])), len(self.lengths)
        stride = 1 if count == 1 else len(self.data) * WIDTH
        columns = (np.arange(sets)[:, None] * stride + np.arange(count)).reshape(theta.shape[:-1])
        runs = np.zeros((theta.shape[-1], -(-sets * stride // WIDTH) * WIDTH))
        runs[:, columns] = np.moveaxis(theta, -1, 0)
        return runs, columns

    def score(self, runs: np.ndarray, gradient: bool, pointwise: np.ndarray = NOT_POINTWISE) -> np.ndarray:
        loop = self.kernel(kernels.score, gradient)
        return loop(self.data, self.lane_lengths, self.mapping, self.offset, runs, pointwise)

    def log_likelihood(self, theta: np.ndarray) -> np.ndarray:
        runs, columns = self._runs(theta)
        return self.score(runs, False)[0, columns]

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        runs, columns = self._runs(theta)
        return np.moveaxis(self.score(runs, True)[1:, columns], 0, -1)

    def pointwise(self, theta: np.ndarray) -> np.ndarray:
        """Log-likelihood with a first axis of trials, zero past a sequence's end."""
        runs, columns = self._runs(theta)
        terms = np.zeros((self.data.shape[1], runs.shape[1]))
        self.score(runs, False, terms)
        return terms.take(columns, axis=1)

    def _follow(self, theta: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
        runs, _ = self._runs(theta)
        luck = np.empty((0, 0, 0)) if rng is None else rng.random((2, self.data.shape[1], runs.shape[1]))
        payoff = in_lanes(self.rectangle(payoffs(self.trials)))
        record = self.kernel(kernels.follow)(self.data, self.mapping, self.offset, runs, payoff, luck)
        return record[:, self.positions[1], self.positions[0]]

    def trace(self, theta: np.ndarray) -> pd.DataFrame:
        """What the model expected on each scored trial, given one row of `theta` per sequence."""
        record = self._follow(theta, None)
        options = [str(option + 1) for option in range(self.options)]
        valued = DIMENSIONS if KEYS[0] in self.trials else options
        names = [f"probability_{option}" for option in options] + [f"value_{name}" for name in valued]
        return self.trials[[*SEQUENCE, "trial", "choice", "reward"]].assign(
            probability=record[4 + self.fields[:, 0], np.arange(len(self.trials))],
            value=record[2],
            prediction_error=record[3],
            **dict(zip(names, record[4:], strict=False)),
        )

    def play(self, theta: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
        """The scored trials with the model's own choices, and the feedback that those earn."""
        choice, reward = self._follow(theta, rng)[:2].astype(int)
        return self.trials.assign(choice=choice + 1, reward=reward)
