from typing import Any, ClassVar

import numpy as np

from trialwise.core.learner import Learner, Parameter, share


class Pavlovian(Learner):
    """Action values, a bias to go, and a pull to go when reward is near (Guitart-Masip et al. 2012).

    P(go) = (1 - lapse) * logistic(Q[go] - Q[no-go] + go_bias + pavlovian * V) + lapse / 2
    felt = (sensitivity_pos if x >= 0 else sensitivity_neg) * x      x is the outcome over the largest
    for the stimulus shown:  Q[chosen] += alpha * (felt - Q);  V += alpha * (felt - V)      from 0
    """

    task = "go_nogo"
    alpha = share("learning rate")
    sensitivity = Parameter(0, 50, "felt size of an outcome", sets=("sensitivity_pos", "sensitivity_neg"))
    sensitivity_pos = Parameter(0, 50, "felt size of a gain")
    sensitivity_neg = Parameter(0, 50, "felt size of a loss")
    lapse = share("share of responses that are guesses")
    go_bias = Parameter(-5, 5, "tendency to go")
    pavlovian = Parameter(-5, 5, "pull to go for stimuli that promise reward, and to hold back for others")
    families: ClassVar = {
        "instrumental": "alpha sensitivity lapse",
        "biased": "alpha sensitivity lapse go_bias",
        "pavlovian": "alpha sensitivity lapse go_bias pavlovian",
        "pavlovian_dual": "alpha sensitivity_pos sensitivity_neg lapse go_bias pavlovian",
    }
    signed = ("go_bias", "pavlovian")

    def start(self, design: Any) -> None:
        self.largest = design.largest
        self.q, self.v = np.zeros((design.contexts, 2)), np.zeros(design.contexts)

    def step(self, trial: Any) -> None:
        q, v = self.q[trial.context], self.v[trial.context]
        choice = trial.choose([0, q[1] - q[0] + self.go_bias + self.pavlovian * v], lapse=self.lapse)
        felt = (
            np.where(trial.points < 0, self.sensitivity_neg, self.sensitivity_pos)
            * trial.points
            / self.largest
        )
        trial.record(value=q[choice], prediction_error=felt - q[choice], stimulus_value=v)
        trial.record(value=q)
        self.q[trial.context, choice] += self.alpha * (felt - q[choice])
        self.v[trial.context] += self.alpha * (felt - v)
