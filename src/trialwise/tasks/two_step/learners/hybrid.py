from typing import Any, ClassVar

import numpy as np

from trialwise.core.learner import Learner, Parameter, share


class Hybrid(Learner):
    """The first choice mixes planning over the transitions with what has paid before (Daw et al. 2011).

    first:   P = softmax(beta_mb * T @ max(Q2) + beta_mf * Q1 + stay * [previous first choice])
    second:  P = softmax(beta_second * Q2[state])      T holds the transitions; values start at 0
    e = r - Q2[chosen];  Q1[chosen] += alpha * (Q2[chosen] - Q1 + trace * e);  Q2[chosen] += alpha * e
    """

    task = "two_step"
    alpha = share("learning rate")
    trace = share("how far the final reward reaches back to the first choice")
    beta_mb = Parameter(0, 20, "weight of model-based values", limits=(-100, 100))
    beta_mf = Parameter(0, 20, "weight of model-free values", limits=(-100, 100))
    beta_second = Parameter(0, 20, "inverse temperature of the second choice", limits=(0, 100))
    stay = Parameter(-5, 5, "tendency to repeat the first choice")
    families: ClassVar = {
        "hybrid": "alpha trace beta_mb beta_mf beta_second stay",
        "model_free": "alpha trace beta_mf beta_second stay",
        "model_based": "alpha beta_mb beta_second stay",
    }
    signed = ("stay",)

    def start(self, design: Any) -> None:
        self.first, self.second, self.previous = np.zeros(2), np.zeros((2, 2)), np.zeros(2)
        self.edge = 2 * design.common - 1

    def step(self, trial: Any) -> None:
        best = self.second.max(axis=1)
        planned = (best[1] - best[0]) * np.where(trial.leads_to == 0, self.edge, -self.edge)
        habit = self.beta_mf * self.first + self.stay * self.previous
        choice = trial.choose([habit[0], habit[1] + self.beta_mb * planned])
        arm = trial.state, trial.choose(self.beta_second * self.second[trial.state])
        value, error = self.second[arm], trial.reward - self.second[arm]
        trial.record(value=value, prediction_error=error, first_error=value - self.first[choice])
        trial.record(value=self.first, planned_lead=planned)
        self.first[choice] += self.alpha * (value - self.first[choice] + self.trace * error)
        self.second[arm] += self.alpha * error
        self.previous = 1.0 * (np.arange(2) == choice)
