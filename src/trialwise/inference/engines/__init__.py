"""Two ways to run NUTS on a `Hierarchy`. Each module has `sample`, which returns a `Run`."""

from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    points: np.ndarray
    """Chains x draws x unconstrained coordinates."""
    diverging: np.ndarray
    steps: np.ndarray
    cpu_seconds: float
