from typing import Any

import numpy as np

from trialwise.core.learner import Learner, Parameter, share


class ActorCritic(Learner):
    """A critic learns the usual reward, and an actor comes to prefer the arms that beat it.

    P = softmax(H)      H starts at 0, and V at 0.5
    H *= retain;  H[chosen] += gain * (r - V);  V += alpha * (r - V)
    """

    task = "bandit"
    alpha = share("the critic's learning rate")
    gain = Parameter(0, 10, "the actor's step size", limits=(0, 200))
    retain = share("share of a preference kept per trial")

    def start(self, design: Any) -> None:
        self.usual = np.full(design.contexts, 0.5)
        self.preference = np.zeros((design.contexts, design.options))

    def step(self, trial: Any) -> None:
        choice = trial.choose(self.preference[trial.context])
        error = trial.reward - self.usual[trial.context]
        trial.record(value=self.usual[trial.context], prediction_error=error)
        trial.record(value=self.preference[trial.context])
        self.preference[trial.context] *= self.retain
        self.preference[trial.context, choice] += self.gain * error
        self.usual[trial.context] += self.alpha * error
