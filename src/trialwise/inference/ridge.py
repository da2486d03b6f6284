"""Coordinates that follow a long, curved ridge of the posterior, such as rates falling while beta rises.

To move along it, every subject's `u` must change in step, so a chain crawls, or never reaches the far end.
Here one `mu` is the *axis*. `em` fits the rest at stops along it, and every other coordinate is measured from
where it lies at the axis's value, in units of its spread there. The posterior stays as it is.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit, softmax

from trialwise.inference import density
from trialwise.inference.approximation import diagonals, moments, part_clouds
from trialwise.inference.em.mode import Search
from trialwise.inference.em.normal import Combined
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import Hierarchy

FIRST_STEP, GROWTH, MOST_STOPS = 1.5, 1.2, 10
"""Each way from the mode. The first step is in posterior sds."""
DEPTH = 8
"""The ridge ends where the log density is this far below the mode's."""
MOST_AXES, LEAST_TIE, LEAST_REACH = 2, 1.4, 7
"""A normal posterior has a reach of at most 5.7."""
LogDensity = Callable[[np.ndarray], tuple[float, np.ndarray]]


def lengths(search: Search) -> np.ndarray:
    """Each `mu`'s posterior sd, over its sd if all else in the population were known."""
    curvature = search.curvature()
    return np.sqrt(np.linalg.inv(curvature).diagonal() * curvature.diagonal())[search.coordinates.mu]


def stops(mode: Search, axis: int) -> Iterator[Search]:
    def height(search: Search) -> float:
        return mode.log_density(search.point, search.best, exact=False)[0]

    sd = np.sqrt(np.linalg.inv(mode.curvature())[axis, axis])
    yield mode.holding(axis, mode.point[axis], sd / 10)
    for way in (-1, 1):
        search = mode
        for stop in range(MOST_STOPS):
            search = search.holding(axis, search.point[axis] + way * FIRST_STEP * sd * GROWTH**stop, sd / 10)
            yield search
            if height(search) < height(mode) - DEPTH:
                break


def frame(hierarchy: Hierarchy, search: Search) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the sd of each of the sampler's coordinates, at one stop."""
    h, found, own = hierarchy.layout, search.best, search.coordinates
    point, sds = np.zeros(hierarchy.size), np.ones(hierarchy.size)
    at, spread = density.unpack(point, h), density.unpack(sds, h)
    errors = np.sqrt(np.linalg.inv(search.curvature()).diagonal())
    for name in ("mu", "gamma", "slants"):
        getattr(at, name)[:], getattr(spread, name)[:] = (
            x[getattr(own, name)] for x in (search.point, errors)
        )
    for raw, sd, part, unit in (
        (at.raw_sigma, spread.raw_sigma, own.sigma, h.sigma_error.repeat(at.raw_sigma.shape[1])),
        (at.raw_session, spread.raw_session, own.session, h.session_error),
    ):
        soft = search.point[part] ** 2 / unit
        raw.flat = soft + np.log(-np.expm1(-soft))
        sd.flat = 2 * search.point[part] * errors[part] / (unit * expit(raw.ravel()))

    at.u[:], spread.u[:] = subject_frame(hierarchy, found, point)
    return point, sds


def subject_frame(hierarchy: Hierarchy, found: Combined, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and sd of `u`, at a point where it is zero. A split subject has one `u` for two parts."""
    h, splits, count = hierarchy.layout, hierarchy.approximation.splits, len(hierarchy.ids)
    whose, shares = np.concatenate([np.arange(count), h.split]), np.ones(len(h.group))
    mean, variance = (
        (hierarchy.subject_means(found.centres) + found.own)[whose],
        diagonals(found.covariance)[whose],
    )
    if len(h.split):
        clouds, parts = part_clouds(found, splits), splits.parts(count)
        mean[parts], variance[parts], _ = moments(clouds)
        heights = np.concatenate([cloud.log_integral() for cloud in clouds])
        shares[parts] = softmax(heights.reshape(2, -1), axis=0).ravel()
    # Back from each part's mean to `leant`, and through the skew to `u`.
    steps = density.place(point, tuple(h), len(h.subject)).parts
    slope = steps.spread * steps.scale
    leant = (
        (mean.T - steps.centre - steps.spread * steps.z) / slope + steps.leant + h.skew * density.MEAN_ROOT
    )
    u = (leant - h.skew * np.sqrt(leant**2 + 1 - h.skew**2)) / (1 - h.skew**2)
    variance = variance.T / (slope * (1 + h.skew * u / np.sqrt(1 + u**2))) ** 2
    first, second = (np.array([np.bincount(whose, shares * row) for row in x]) for x in (u, u**2 + variance))
    return first, np.sqrt(second - first**2)


def log_mass(mode: Search, stop: Search, axis: int) -> float:
    """The marginal log density of the axis at a stop, by Laplace's method."""
    others = np.delete(np.delete(stop.curvature(), axis, 0), axis, 1)
    return mode.log_density(stop.point, stop.best, exact=False)[0] - np.linalg.slogdet(others)[1] / 2


class Ridge:
    def __init__(self, hierarchy: Hierarchy, axis: int) -> None:
        self.hierarchy, self.axis, mode = hierarchy, axis, hierarchy.search
        found = sorted(stops(mode, axis), key=lambda stop: stop.point[axis])
        means, sds = np.array([frame(hierarchy, stop) for stop in found]).swapaxes(0, 1)
        self.knots, heights = means[:, axis].copy(), np.array([log_mass(mode, x, axis) for x in found])
        means[:, axis], sds[:, axis] = 0, 1
        # Level at both ends, so that they can stay constant beyond them.
        self.spline = CubicSpline(self.knots, np.stack([means, np.log(sds)], axis=1), bc_type="clamped")
        # Valleys are filled to the lower of the summits on either side, and the draws then thinned there.
        rim = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
        self.filling = CubicSpline(self.knots, rim - heights, bc_type="clamped")
        self.inner = self.knots[heights >= heights.max() - DEPTH / 2][[0, -1]]
        self.reach = np.ptp(self.inner) / np.sqrt(np.linalg.inv(mode.curvature())[axis, axis])
        """The length of the ridge in the sds that the mode suggests."""

    def place(self, points: np.ndarray) -> np.ndarray:
        return points[..., self.axis].clip(self.knots[0], self.knots[-1])

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """Anywhere along the ridge, so that chains disagree if they cannot travel it."""
        point = rng.uniform(-1, 1, self.hierarchy.size)
        point[self.axis] = rng.uniform(*self.inner)
        return point

    def log_density(self) -> LogDensity:
        straight = self.hierarchy.log_density()

        def function(point: np.ndarray) -> tuple[float, np.ndarray]:
            place = self.place(point)
            (means, logs), (moves, growth) = self.spline(place), self.spline(place, 1)
            sds = np.exp(logs)
            height, gradient = straight(means + sds * point)
            along = gradient @ (moves + growth * sds * point) + growth.sum() + self.filling(place, 1)
            gradient *= sds
            gradient[self.axis] += along
            return height + logs.sum() + self.filling(place), gradient

        return function

    def straightened(self, run: Run, draws: int) -> Run:
        """So many draws of the posterior itself, in the hierarchy's own coordinates."""
        weights = np.exp(-self.filling(self.place(run.points))).cumsum(axis=1)
        kept = np.array([np.searchsorted(x, x[-1] * (np.arange(draws) + 0.5) / draws) for x in weights])
        run = run.keeping(kept)
        means, logs = np.moveaxis(self.spline(self.place(run.points)), -2, 0)
        return run._replace(points=means + np.exp(logs) * run.points)


def find_ridge(hierarchy: Hierarchy) -> Ridge | None:
    """The longest, if any is much longer than a normal posterior's."""
    tied = lengths(hierarchy.search)
    ridges = [Ridge(hierarchy, axis) for axis in np.argsort(-tied)[:MOST_AXES] if tied[axis] > LEAST_TIE]
    return max((x for x in ridges if x.reach > LEAST_REACH), key=lambda x: x.reach, default=None)
