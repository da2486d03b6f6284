from typing import Any

import numpy as np

from trialwise.core.learner import Parameter, share
from trialwise.tasks.igt.utility import Prospect


class Vpp(Prospect):
    """Value plus perseverance: the delta rule, mixed with a fading urge to stay (Worthy et al. 2013).

    u = x^shape for a gain, and -loss_aversion * |x|^shape for a loss      x is the amount over 100
    P = softmax((3^consistency - 1) * (weight * V + (1 - weight) * S))      V and S start at 0
    V[chosen] += alpha * (u - V);  S *= stay_retain;  S[chosen] += stay_gain if x >= 0, else stay_loss
    """

    alpha = share("learning rate")
    stay_gain = Parameter(-10, 10, "urge to stay with a deck after a gain")
    stay_loss = Parameter(-10, 10, "urge to stay with a deck after a loss")
    stay_retain = share("share of that urge kept per trial")
    weight = share("weight of values against that urge")

    def start(self, design: Any) -> None:
        super().start(design)
        self.stay = np.zeros(4)

    def step(self, trial: Any) -> None:
        choice = trial.choose(
            self.sharpness * self.weight * self.values + self.sharpness * (1 - self.weight) * self.stay
        )
        error = self.utility(trial) - self.values[choice]
        trial.record(value=self.values[choice], prediction_error=error)
        trial.record(value=self.values)
        self.values[choice] += self.alpha * error
        self.stay *= self.stay_retain
        self.stay[choice] += np.where(trial.points < 0, self.stay_loss, self.stay_gain)
