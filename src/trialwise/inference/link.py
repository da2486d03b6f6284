"""The link from the real line to a parameter's range: Stan's `Phi_approx`."""

from typing import Any

import numpy as np


def phi_approx(eta: Any) -> Any:
    return 1 / (1 + np.exp(-eta * (1.5976 + 0.07056 * eta * eta)))


def phi_approx_slope(eta: Any, phi: Any) -> Any:
    return phi * (1 - phi) * (1.5976 + 3 * 0.07056 * eta * eta)


def natural(eta: Any, low: Any, width: Any) -> Any:
    """A parameter within its range. Beyond 15 the link is flat, and its exponential would overflow."""
    return low + width * phi_approx(eta.clip(-15, 15))
