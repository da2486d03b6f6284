from typing import Any

from trialwise.core.learner import share
from trialwise.tasks.igt.utility import Prospect


class PvlDecay(Prospect):
    """Prospect valence learning in which every deck's value fades (Ahn et al. 2014).

    u = x^shape for a gain, and -loss_aversion * |x|^shape for a loss      x is the amount over 100
    P = softmax((3^consistency - 1) * V);  V *= retain;  V[chosen] += u      V starts at 0
    """

    retain = share("share of a deck's value kept per trial")

    def step(self, trial: Any) -> None:
        choice = trial.choose(self.sharpness * self.values)
        trial.record(value=self.values[choice], utility=self.utility(trial))
        trial.record(value=self.values)
        self.values *= self.retain
        self.values[choice] += self.utility(trial)
