from typing import Any

import numpy as np

from trialwise.core.learner import Parameter, share
from trialwise.tasks.weather.sets import Proposed


class TwoSystems(Proposed):
    """Habits, beside a model-based system that counts which weather followed each pattern. Reconstructed.

    Q = mean over the active sets, each with  Q[chosen] += alpha * w * (R - Q)      R is 1 or -1
    N *= memory_retain;  N[pattern, weather] += 1;  M = (N[pattern] - N[pattern, other]) / (sum + 2)
    P = softmax(beta * ((1 - memory_weight) * Q + memory_weight * M))
    """

    alpha = share("learning rate of habits")
    beta = Parameter(0, 20, "inverse temperature", limits=(0, 100))
    memory_retain = share("share of the counts kept per trial")
    memory_weight = share("weight of the model-based system")

    def start(self, design: Any) -> None:
        self.q, self.counts = np.zeros((self.sets, 2)), np.zeros((15, 2))

    def step(self, trial: Any) -> None:
        active, counts = self.active(trial), self.counts[trial.pattern]
        habit, known = active @ self.q / active.sum(), (counts - counts[::-1]) / (counts.sum() + 2)
        values = habit + self.memory_weight * (known - habit)
        choice = trial.choose(self.beta * values)
        outcome = 2 * trial.reward - 1
        trial.record(value=values[choice], prediction_error=outcome - values[choice])
        trial.record(value=values)
        step = self.alpha * self.weight(active)
        self.q[:, choice] += np.where(active, step * (outcome - self.q[:, choice]), 0)
        self.counts *= self.memory_retain
        self.counts[trial.pattern] += (np.arange(2) == choice) == (outcome > 0)
