from typing import Any

import numpy as np

from trialwise.core.learner import Parameter, share
from trialwise.tasks.weather.sets import Proposed


class ActorCritic(Proposed):
    """Each set of cues has a critic of rewards, and an actor, who picks answers. Reconstructed.

    P = softmax(mean of H over the active sets)      H and V start at 0; R is 1 if right, and -1 if wrong
    each active set:  H[chosen] += gain * w * (R - V);  V += alpha * w * (R - V)
    """

    alpha = share("the critic's learning rate")
    gain = Parameter(0, 5, "the actor's step size", limits=(0, 100))

    def start(self, design: Any) -> None:
        # Only the second answer's lead over the first matters.
        self.expected, self.lead = np.zeros(self.sets), np.zeros(self.sets)

    def step(self, trial: Any) -> None:
        active = self.active(trial)
        choice = trial.choose([0, active @ self.lead / active.sum()])
        outcome, value = 2 * trial.reward - 1, active @ self.expected / active.sum()
        trial.record(value=value, prediction_error=outcome - value)
        error = np.where(active, self.weight(active) * (outcome - self.expected), 0)
        self.lead += self.gain * (2 * choice - 1) * error
        self.expected += self.alpha * error
