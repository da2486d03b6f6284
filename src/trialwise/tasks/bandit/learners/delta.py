from typing import Any, ClassVar

import numpy as np

from trialwise.core.learner import Learner, Parameter, share
from trialwise.tasks.bandit.parameters import BETA


class Delta(Learner):
    """The delta rule: the chosen arm's value moves towards its reward, and choices follow a softmax.

    P = (1 - lapse) * softmax(beta * Q + stay * [previous choice]) + lapse / K      Q starts at 1/K
    chosen arm:  Q += (alpha_pos if r > Q else alpha_neg) * (r - Q)
    other arms:  Q += alpha_unchosen * (r_other - Q), then Q += forget * (1/K - Q)
    """

    task = "bandit"
    alpha = share("learning rate", sets=("alpha_pos", "alpha_neg"))
    alpha_pos = share("learning rate after outcomes that are better than expected")
    alpha_neg = share("learning rate after outcomes that are worse than expected")
    beta = BETA
    stay = Parameter(-5, 5, "tendency to repeat the previous choice")
    lapse = share("share of choices that are guesses")
    alpha_unchosen = share("learning rate of the arms that were not chosen")
    forget = share("how fast the values of the other arms return to their start")
    families: ClassVar = {
        "single_rate": "alpha beta",
        "dual_rate": "alpha_pos alpha_neg beta",
        "sticky": "alpha beta stay",
        "dual_sticky": "alpha_pos alpha_neg beta stay",
        "lapsing": "alpha beta lapse",
        "double_update": "alpha beta alpha_unchosen",
        "forgetting": "alpha beta forget",
    }
    products = (("alpha_pos", "beta"), ("alpha_neg", "beta"))

    def start(self, design: Any) -> None:
        self.arms = np.arange(design.options)
        self.q = np.full((design.contexts, design.options), 1 / design.options)
        self.previous = np.full(design.contexts, -1)

    def step(self, trial: Any) -> None:
        q, start = self.q[trial.context], 1 / len(self.arms)
        choice = trial.choose(
            self.beta * q + self.stay * (self.arms == self.previous[trial.context]), lapse=self.lapse
        )
        error = trial.reward - q[choice]
        trial.record(value=q[choice], prediction_error=error)
        trial.record(value=q)
        chosen = q[choice] + np.where(error > 0, self.alpha_pos, self.alpha_neg) * error
        others = q + self.alpha_unchosen * (trial.other_reward - q)
        self.q[trial.context] = np.where(self.arms == choice, chosen, others + self.forget * (start - others))
        self.previous[trial.context] = choice
