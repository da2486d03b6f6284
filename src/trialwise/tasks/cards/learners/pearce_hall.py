from typing import Any

import numpy as np
from scipy.special import softmax

from trialwise.core.learner import Learner, share
from trialwise.tasks.cards.parameters import BETA, by_rule


class PearceHall(Learner):
    """Rules whose learning rates follow surprise. Reconstructed from a proposal in Wolpe (2022).

    P(rule) = softmax(beta * Q)      Q starts at 1/3, and A at 1
    each rule that the key matches:  e = r - Q;  Q += alpha * A * e;  A += eta * (|e| - A)
    """

    task = "wcst"
    alpha = share("highest learning rate")
    eta = share("how fast the learning rate follows surprise")
    beta = BETA

    def start(self, design: Any) -> None:
        self.q, self.associability = np.full(3, 1 / 3), np.ones(3)

    def step(self, trial: Any) -> None:
        used = trial.keys == trial.choose(probabilities=softmax(self.beta * self.q) @ trial.matches)
        error, expected = trial.reward - self.q, self.q @ used / used.sum()
        trial.record(value=expected, prediction_error=trial.reward - expected, **by_rule(self.q))
        trial.record(associability=self.associability @ used / used.sum())
        self.q += np.where(used, self.alpha * self.associability * error, 0)
        self.associability += np.where(used, self.eta * (abs(error) - self.associability), 0)
