from typing import Any

import numpy as np
from scipy.special import xlogy

from trialwise.core.learner import Learner, Parameter
from trialwise.tasks.bandit.parameters import BETA


class HiddenState(Learner):
    """A Bayesian observer who believes that one arm is the good one, and that this can change.

    P = softmax(beta * b)      the beliefs b start at 1/K
    p = trust for the chosen arm, else 1 - trust;  b *= r * p + (1 - r) * (1 - p), scaled to sum to 1
    b = (1 - hazard) * b + hazard * (1 - b) / (K - 1)
    """

    task = "bandit"
    hazard = Parameter(0, 0.5, "believed chance that the good arm changes on a trial", limits=(0, 1))
    trust = Parameter(0.5, 1, "believed reliability of the feedback", limits=(0, 1))
    beta = BETA

    def start(self, design: Any) -> None:
        self.arms = np.arange(design.options)
        self.belief = np.full((design.contexts, design.options), 1 / design.options)

    def step(self, trial: Any) -> None:
        belief = self.belief[trial.context]
        choice = trial.choose(self.beta * belief)
        pays = np.where(self.arms == choice, self.trust, 1 - self.trust)
        joint = belief * (trial.reward * pays + (1 - trial.reward) * (1 - pays))
        trial.record(value=belief @ pays, prediction_error=trial.reward - belief @ pays)
        trial.record(value=belief, surprise=-np.log(joint.sum()), entropy=-xlogy(belief, belief).sum())
        after = joint * (1 / joint.sum())
        self.belief[trial.context] = (1 - self.hazard) * after + self.hazard / (len(after) - 1) * (1 - after)
