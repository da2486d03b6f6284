"""Draws subjects' parameters from stated distributions."""

import numpy as np
from scipy import stats

from trialwise.core.model import Model
from trialwise.errors import InputError
from trialwise.simulation.settings import Distribution, Population


def quantile(stated: float | Distribution, low: float, high: float, shares: np.ndarray) -> np.ndarray:
    if not isinstance(stated, Distribution):
        return np.full(shares.shape, stated if low <= stated <= high else np.nan)
    if stated.normal:
        law = stats.norm(*stated.normal)
    elif stated.beta:
        law = stats.beta(*stated.beta, loc=low, scale=high - low)
    else:
        start, end = stated.uniform or (low, high)
        law = stats.uniform(start, end - start)
    below, within = law.cdf(low), law.cdf(high) - law.cdf(low)
    return law.ppf(below + within * shares) if within > 0 else np.full(shares.shape, np.nan)


def draw(
    model: Model,
    stated: Population,
    count: int,
    rng: np.random.Generator,
    otherwise: np.ndarray | None = None,
) -> np.ndarray:
    """Subjects x parameters. Those not stated come from `otherwise`, or the middle half of the range."""
    shares = rng.random((count, len(model.ranges)))
    theta = model.low + model.width * (0.25 + shares / 2) if otherwise is None else otherwise.copy()
    for p, (name, (low, high)) in enumerate(model.ranges.items()):
        if name in stated:
            theta[:, p] = quantile(stated[name], low, high, shares[:, p])
            if np.isnan(theta[:, p]).any():
                raise InputError(
                    f"The stated {name} lies outside its range, {low} to {high}. Change one of them."
                )
    return theta
