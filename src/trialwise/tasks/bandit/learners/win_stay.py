from typing import Any

import numpy as np

from trialwise.core.learner import Learner, share


class WinStay(Learner):
    """Win-stay, lose-shift: only the last choice and its reward matter.

    P(repeat) = r * stay_win + (1 - r) * (1 - shift_loss)      the other arms share the rest
    """

    task = "bandit"
    stay_win = share("chance of repeating a choice that was rewarded")
    shift_loss = share("chance of leaving a choice that was not rewarded")

    def start(self, design: Any) -> None:
        self.arms = np.arange(design.options)
        self.previous = np.zeros(design.contexts)
        self.repeat = np.full(design.contexts, 1 / design.options)

    def step(self, trial: Any) -> None:
        repeat, same = self.repeat[trial.context], self.arms == self.previous[trial.context]
        choice = trial.choose(probabilities=np.where(same, repeat, (1 - repeat) / (len(self.arms) - 1)))
        self.previous[trial.context] = choice
        self.repeat[trial.context] = trial.reward * self.stay_win + (1 - trial.reward) * (1 - self.shift_loss)
