from typing import Any

import numpy as np
from scipy.special import softmax, xlogy

from trialwise.core.learner import Learner, Parameter
from trialwise.tasks.cards.parameters import BETA, by_rule


class HiddenState(Learner):
    """A Bayesian observer of which rule is in force. Reconstructed from a proposal in Wolpe (2022).

    P(rule) = softmax(beta * b)      the beliefs b start at 1/3
    p = trust for each rule that the key matches, else 1 - trust
    b *= r * p + (1 - r) * (1 - p), scaled to sum to 1;  b = (1 - hazard) * b + hazard * (1 - b) / 2
    """

    task = "wcst"
    hazard = Parameter(0, 0.5, "believed chance that the rule changes on a trial", limits=(0, 1))
    trust = Parameter(0.5, 1, "believed reliability of the feedback", limits=(0, 1))
    beta = BETA

    def start(self, design: Any) -> None:
        self.belief = np.full(3, 1 / 3)

    def step(self, trial: Any) -> None:
        belief = self.belief
        used = trial.keys == trial.choose(probabilities=softmax(self.beta * belief) @ trial.matches)
        pays = np.where(used, self.trust, 1 - self.trust)
        joint = belief * np.where(trial.reward > 0, pays, 1 - pays)
        trial.record(value=belief @ pays, prediction_error=trial.reward - belief @ pays, **by_rule(belief))
        trial.record(surprise=-np.log(joint.sum()), entropy=-xlogy(belief, belief).sum())
        after = joint * (1 / joint.sum())
        self.belief = (1 - self.hazard) * after + self.hazard / 2 * (1 - after)
