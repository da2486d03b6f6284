from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from trialwise.core.learner import Parameter
from trialwise.tasks.cards.parameters import TwoRates, by_rule


class Attention(TwoRates):
    """Attention to the three dimensions, shifted by feedback (Bishara et al. 2010).

    P(rule) = a^consistency, scaled to sum to 1      the attention a starts at 1/3
    s = a on the dimensions that the feedback supports, scaled to sum to 1
    a = 0.9997 * (a + (alpha_pos if right else alpha_neg) * (s - a)) + 0.0001
    """

    consistency = Parameter(0, 5, "decision consistency", limits=(0, 20))
    families: ClassVar = {"attention": "alpha_pos alpha_neg consistency"}

    def start(self, design: Any) -> None:
        self.attention = np.full(3, 1 / 3)

    def step(self, trial: Any) -> None:
        attention = self.attention
        # Relative to the first dimension's, which saves a logarithm.
        logs = np.append(0, np.log(attention[1:] / attention[0]))
        used = trial.keys == trial.choose(probabilities=softmax(self.consistency * logs) @ trial.matches)
        trial.record(
            value=attention @ used, prediction_error=trial.reward - attention @ used, **by_rule(attention)
        )
        supported = used == (trial.reward > 0)
        # An error on a key that matches every dimension supports none of them, so attention stays.
        rate = np.where(supported.any(), np.where(trial.reward > 0, self.alpha_pos, self.alpha_neg), 0)
        gain = rate / np.where(supported.any(), np.where(supported, attention, 0).sum(), 1)
        self.attention = (
            attention * np.where(supported, 0.9997 * (1 - rate + gain), 0.9997 * (1 - rate)) + 0.0001
        )
