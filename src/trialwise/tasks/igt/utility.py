"""What the prospect-valence models share."""

from typing import Any

import numpy as np

from trialwise.core.learner import Learner, Parameter


class Prospect(Learner):
    task = "igt"
    shape = Parameter(0, 2, "sensitivity to the size of an outcome", limits=(0, 5))
    loss_aversion = Parameter(0, 10, "weight of losses against gains", limits=(0, 100))
    consistency = Parameter(0, 5, "how closely choices follow values", limits=(0, 10))

    def start(self, design: Any) -> None:
        self.unit, self.values = design.unit, np.zeros(4)
        self.sharpness = 3**self.consistency - 1

    def utility(self, trial: Any) -> Any:
        size = abs(trial.points) / self.unit
        return np.where(size == 0, 0, size**self.shape * np.where(trial.points < 0, -self.loss_aversion, 1))
