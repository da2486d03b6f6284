"""The most probable populations along the posterior's longest direction, which `ridge` then follows."""

from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from trialwise.inference.approximation import Guess
from trialwise.inference.em.mode import Search
from trialwise.inference.em.normal import Combined

ROUNDS, SETTLED = 15, 0.03
STEP, GROWTH, MOST_STOPS = 1.3, 0.2, 10
"""The first step each way from the mode is in posterior sds. Later ones grow as a hyperbolic sine does."""
DEPTH = 10
"""The ridge ends where the log density is this far below its top."""


class Held(Search):
    """The most probable population among those with `direction @ point` near `value`."""

    def __init__(self, mode: Search, direction: np.ndarray, sd: float) -> None:
        vars(self).update(vars(mode))
        self.direction, self.value, self.sd = direction, direction @ mode.point, sd

    def log_density(self, point: np.ndarray, found: Combined, exact: bool) -> tuple[float, np.ndarray]:
        height, slope = super().log_density(point, found, exact)
        z = (self.direction @ point - self.value) / self.sd
        return height - z * z / 2, slope - z / self.sd * self.direction

    def moved(self, step: np.ndarray) -> Held:
        other, roots = copy(self), self.coordinates.roots
        step[roots] = step[roots].clip(-self.reach()[roots], self.reach()[roots])
        other.point, other.value = self.point + step, self.value + self.direction @ step
        other.curves = other.integrated(other.point).curves
        other.polish(ROUNDS, SETTLED)
        return other

    def stop(self) -> Stop:
        curvature = self.differences(exact=False)
        height = self.log_density(self.point, self.best, exact=False)[0] - np.linalg.slogdet(curvature)[1] / 2
        return Stop(Guess(self, self.point, np.linalg.inv(curvature)), height)


class Stop(NamedTuple):
    guess: Guess
    height: float
    """The log density of the ridge there, by Laplace's method."""


def longest_direction(mode: Guess) -> tuple[np.ndarray, float]:
    """Among the means, and its posterior sd over what that would be if they were not tied to the rest."""
    scale, mu, direction = (
        np.sqrt(mode.search.curvature().diagonal()),
        mode.search.coordinates.mu,
        0 * mode.point,
    )
    variances, axes = np.linalg.eigh((mode.covariance * np.outer(scale, scale))[mu, mu])
    direction[mu] = axes[:, -1]
    return direction, np.sqrt(variances[-1])


def distance(place: Any) -> Any:
    """From the mode, in posterior sds."""
    return STEP * np.sinh(GROWTH * place) / GROWTH


def stops_along(mode: Guess, direction: np.ndarray) -> Iterator[tuple[int, Stop]]:
    sd = np.sqrt(direction @ mode.covariance @ direction)
    middle = Held(mode.search, direction, sd / 10)
    yield 0, (stop := middle.stop())
    top = stop.height
    for way in (-1, 1):
        search, course = middle, mode.covariance @ direction
        for place in way * np.arange(1, 1 + MOST_STOPS):
            step = course / (direction @ course) * sd * (distance(place) - distance(place - way))
            search, course = (further := search.moved(step)), further.point - search.point
            yield int(place), (stop := search.stop())
            if stop.height < (top := max(top, stop.height)) - DEPTH:
                break
