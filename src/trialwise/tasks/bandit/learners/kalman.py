from typing import Any

import numpy as np

from trialwise.core.learner import Learner, Parameter, share
from trialwise.tasks.bandit.parameters import BETA


class Kalman(Learner):
    """A Kalman filter: an arm's uncertainty sets how fast its mean is learnt (Daw et al. 2006).

    P = softmax(beta * m + bonus * sqrt(v))      m starts at 0.5, and v at 1
    chosen arm:  g = v / (v + 1);  m += g * (r - m);  v *= 1 - g
    every arm:   m += forget * (0.5 - m);  v = (1 - forget)^2 * v + drift
    """

    task = "bandit"
    drift = Parameter(0, 5, "how fast payoffs are believed to wander", limits=(0, 100))
    forget = share("how fast means return to the middle")
    beta = BETA
    bonus = Parameter(-5, 5, "attraction of uncertain arms")

    def start(self, design: Any) -> None:
        self.mean = np.full((design.contexts, design.options), 0.5)
        self.variance = np.ones((design.contexts, design.options))

    def step(self, trial: Any) -> None:
        mean, variance = self.mean[trial.context].copy(), self.variance[trial.context].copy()
        choice = trial.choose(self.beta * mean + self.bonus * np.sqrt(variance))
        gain, error = variance[choice] / (variance[choice] + 1), trial.reward - mean[choice]
        trial.record(value=mean[choice], prediction_error=error, uncertainty=np.sqrt(variance[choice]))
        trial.record(value=mean)
        mean[choice] += gain * error
        variance[choice] *= 1 - gain
        self.mean[trial.context] = mean + self.forget * (0.5 - mean)
        self.variance[trial.context] = (1 - self.forget) ** 2 * variance + self.drift
