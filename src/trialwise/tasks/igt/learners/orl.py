from typing import Any

import numpy as np

from trialwise.core.learner import Learner, Parameter, share


class Orl(Learner):
    """Outcome-representation learning: a deck's value, how often it wins, and staying (Haines et al. 2018).

    P = softmax(V + frequency_weight * F + stay_weight * S)      all start at 0; x is the amount over 100
    own, other = alpha_pos, alpha_neg if x >= 0, else the reverse
    chosen deck:  V += own * (x - V);  F += own * (sign(x) - F);  S = 1
    other decks:  F += other * (-sign(x) / 3 - F);  then for every deck  S /= 3^stay_decay
    """

    task = "igt"
    alpha_pos = share("learning rate after gains")
    alpha_neg = share("learning rate after losses")
    stay_decay = Parameter(0, 5, "how fast the urge to stay fades", limits=(0, 20))
    frequency_weight = Parameter(-10, 10, "liking for decks that seldom lose")
    stay_weight = Parameter(-10, 10, "urge to stay with a deck")
    signed = ("frequency_weight", "stay_weight")

    def start(self, design: Any) -> None:
        self.unit = design.unit
        self.values, self.frequency, self.stay = np.zeros(4), np.zeros(4), np.zeros(4)

    def step(self, trial: Any) -> None:
        choice = trial.choose(
            self.values + self.frequency_weight * self.frequency + self.stay_weight * self.stay
        )
        lost, sign, chosen = trial.points < 0, np.sign(trial.points), np.arange(4) == choice
        own, other = np.where(lost, [self.alpha_neg, self.alpha_pos], [self.alpha_pos, self.alpha_neg])
        error = trial.points / self.unit - self.values[choice]
        trial.record(value=self.values[choice], prediction_error=error)
        trial.record(value=self.values, frequency=self.frequency)
        self.values[choice] += own * error
        self.frequency += np.where(chosen, own, other) * (np.where(chosen, sign, -sign / 3) - self.frequency)
        self.stay = np.where(chosen, 1, self.stay) * 3**-self.stay_decay
