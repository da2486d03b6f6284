from typing import Any

import numpy as np

from trialwise.core.learner import Learner, share
from trialwise.tasks.bandit.parameters import BETA


class PearceHall(Learner):
    """The delta rule, with a learning rate that follows recent surprise (Li et al. 2011).

    P = softmax(beta * Q)      Q starts at 1/K, and A at 1
    chosen arm:  e = r - Q;  Q += alpha * A * e;  A += eta * (|e| - A)
    """

    task = "bandit"
    alpha = share("highest learning rate")
    eta = share("how fast the learning rate follows surprise")
    beta = BETA

    def start(self, design: Any) -> None:
        self.q = np.full((design.contexts, design.options), 1 / design.options)
        self.associability = np.ones((design.contexts, design.options))

    def step(self, trial: Any) -> None:
        arm = trial.context, trial.choose(self.beta * self.q[trial.context])
        error = trial.reward - self.q[arm]
        trial.record(value=self.q[arm], prediction_error=error, associability=self.associability[arm])
        trial.record(value=self.q[trial.context])
        self.q[arm] += self.alpha * self.associability[arm] * error
        self.associability[arm] += self.eta * (abs(error) - self.associability[arm])
