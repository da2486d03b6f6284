from typing import Any

import numpy as np

from trialwise.core.learner import Parameter
from trialwise.tasks.weather.sets import Proposed


class Uncertainty(Proposed):
    """A set of cues that is less well known learns faster, and has less say. Reconstructed.

    V = mean of Q over the active sets, weighted by 1 / v;  P = softmax(beta * V)
    each active set:  g = w * v / (v + 1);  Q[chosen] += g * (R - Q);  v *= 1 - g
    every set:  v += drift      Q starts at 0, and v at doubt; R is 1 if right, and -1 if wrong
    """

    doubt = Parameter(0.01, 2, "uncertainty at the start", limits=(1e-6, 100))
    drift = Parameter(0, 0.2, "growth of uncertainty per trial", limits=(0, 10))
    beta = Parameter(0, 20, "inverse temperature", limits=(0, 100))

    def start(self, design: Any) -> None:
        self.q, self.variance = np.zeros((self.sets, 2)), np.full(self.sets, self.doubt)

    def step(self, trial: Any) -> None:
        active = self.active(trial)
        say = np.where(active, 1 / self.variance, 0)
        values = say @ self.q / say.sum()
        choice = trial.choose(self.beta * values)
        outcome = 2 * trial.reward - 1
        trial.record(value=values[choice], prediction_error=outcome - values[choice])
        trial.record(value=values, uncertainty=np.sqrt(1 / say.sum()))
        gain = np.where(active, self.weight(active) * self.variance / (self.variance + 1), 0)
        self.q[:, choice] += gain * (outcome - self.q[:, choice])
        self.variance = self.variance * (1 - gain) + self.drift
