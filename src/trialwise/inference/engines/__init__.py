"""Two ways to run NUTS on a `Hierarchy`. Each module has `sample`, which returns a `Run`."""

from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    points: np.ndarray
    """Chains x draws x unconstrained coordinates."""
    diverging: np.ndarray
    steps: np.ndarray
    cpu_seconds: float
    energy: np.ndarray | None = None

    def thinned(self, draws: int) -> "Run":
        """Evenly spaced draws, each with the divergences and steps of all the iterations behind it."""
        thin = self.points.shape[1] // draws
        diverging, steps = (x.reshape(len(x), -1, thin) for x in (self.diverging, self.steps))
        return self._replace(
            points=self.points[:, ::thin].copy(),
            diverging=diverging.any(axis=-1),
            steps=steps.sum(axis=-1),
            energy=None if self.energy is None else self.energy[:, ::thin],
        )
