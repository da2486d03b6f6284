from typing import Any

from trialwise.core.learner import share
from trialwise.tasks.igt.utility import Prospect


class PvlDelta(Prospect):
    """Prospect valence learning with the delta rule (Ahn et al. 2008).

    u = x^shape for a gain, and -loss_aversion * |x|^shape for a loss      x is the amount over 100
    P = softmax((3^consistency - 1) * V);  V[chosen] += alpha * (u - V)      V starts at 0
    """

    alpha = share("learning rate")

    def step(self, trial: Any) -> None:
        choice = trial.choose(self.sharpness * self.values)
        error = self.utility(trial) - self.values[choice]
        trial.record(value=self.values[choice], prediction_error=error)
        trial.record(value=self.values)
        self.values[choice] += self.alpha * error
