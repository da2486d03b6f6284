from typing import Any

import numpy as np

from trialwise.core.learner import Learner, share
from trialwise.tasks.bandit.parameters import BETA


class Ewa(Learner):
    """Experience-weighted attraction: a well-tried arm moves less (den Ouden et al. 2013).

    P = softmax(beta * Q)      Q and N start at 0
    N' = experience_retain * N + 1;  Q = (retain * N * Q + 2r - 1) / N'      for the chosen arm
    """

    task = "bandit"
    retain = share("share of an arm's earlier rewards that is kept")
    experience_retain = share("share of an arm's experience that is kept")
    beta = BETA

    def start(self, design: Any) -> None:
        self.q = np.zeros((design.contexts, design.options))
        self.experience = np.zeros((design.contexts, design.options))

    def step(self, trial: Any) -> None:
        arm = trial.context, trial.choose(self.beta * self.q[trial.context])
        value, before, outcome = self.q[arm], self.experience[arm], 2 * trial.reward - 1
        trial.record(value=value, prediction_error=outcome - value)
        trial.record(value=self.q[trial.context])
        self.experience[arm] = after = self.experience_retain * before + 1
        self.q[arm] = (self.retain * before * value + outcome) / after
