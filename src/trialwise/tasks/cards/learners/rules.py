from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from trialwise.core.learner import Parameter
from trialwise.tasks.cards.parameters import BETA, TwoRates, by_rule


class Rules(TwoRates):
    """The delta rule over the three sorting rules. A softmax picks a rule, and the rule picks the key.

    P(rule) = softmax(beta * (Q + bias))      Q starts at 1/3
    each rule that the key matches:  Q += (alpha_pos if right else alpha_neg) * (r - Q)
    """

    beta = BETA
    bias_colour = Parameter(-1, 1, "preference for sorting by colour", limits=(-1, 1))
    bias_shape = Parameter(-1, 1, "preference for sorting by shape", limits=(-1, 1))
    families: ClassVar = {
        "single_rate": "alpha beta",
        "dual_rate": "alpha_pos alpha_neg beta",
        "rule_bias": "alpha beta bias_colour bias_shape",
        "chance": "",
    }

    def start(self, design: Any) -> None:
        self.q = np.full(3, 1 / 3)

    def step(self, trial: Any) -> None:
        shares = softmax(self.beta * (self.q + np.array([self.bias_colour, self.bias_shape, 0])))
        used = trial.keys == trial.choose(probabilities=shares @ trial.matches)
        expected = self.q @ used / used.sum()
        trial.record(value=expected, prediction_error=trial.reward - expected, **by_rule(self.q))
        rate = np.where(trial.reward > 0, self.alpha_pos, self.alpha_neg)
        self.q = np.where(used, self.q + rate * (trial.reward - self.q), self.q)
