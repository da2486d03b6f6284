"""Coordinates that follow a long, curved ridge of the posterior, such as rates falling while beta rises.

Along it, every subject's posterior changes in step, so a chain crawls, or never reaches the far end. Here the
point's first coordinate is the *place* along the ridge. `em` fits the population at stops along it, and all
that shapes the other coordinates passes smoothly from one stop to the next. The posterior stays as it is.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.ndimage import spline_filter1d

from trialwise.compiler.jit import compiled
from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.approximation import Guess
from trialwise.inference.em.mode import Search
from trialwise.inference.em.normal import Combined
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import FINER, TOLERANCE, Hierarchy
from trialwise.inference.layers import Layer, fused

STEP, GROWTH, MOST_STOPS, ROUNDS = 1.3, 0.2, 10, 6
"""The first step each way from the mode is in posterior sds. Later ones grow as a hyperbolic sine does."""
DEPTH = 8
"""The ridge ends where the log density is this far below its top."""
LEAST_SD = 0.1
"""Over a shorter ridge, as in a large sample, subjects' posteriors hardly change."""
NUDGE = 1e-6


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
        other.polish(ROUNDS)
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


@fused
def distance(place: float) -> float:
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


class Course(NamedTuple):
    """`table` has a row for each stop, and its end rows twice."""

    table: np.ndarray
    """The filling, the origin, the logarithms of the scales, and then both layers' curves and skews."""
    first: int
    """The place of the first stop."""
    along: np.ndarray
    across: np.ndarray
    mixing: np.ndarray
    """The Cholesky factor of the correlations across the ridge."""


@fused
def blended(table: np.ndarray, row: float) -> np.ndarray:
    """A quadratic B-spline, level beyond its ends. Its weights are positive, so precisions stay so."""
    row = min(max(row, 0.5), len(table) - 1.5) if row == row else 0.5
    middle = min(int(row + 0.5), len(table) - 2)
    before, after = 0.5 * (row - middle - 0.5) ** 2, 0.5 * (row - middle + 0.5) ** 2
    found = np.empty(table.shape[1])
    for i in range(len(found)):
        found[i] = (
            before * table[middle - 1, i]
            + (1 - before - after) * table[middle, i]
            + after * table[middle + 1, i]
        )
    return found


@fused
def refilled(layer: Layer, row: np.ndarray) -> tuple[tuple, np.ndarray]:
    """The layer with its curves and skews from the start of `row`, and the rest of that."""
    pull = layer.precision.size
    height = pull + layer.pull.size
    skew, end = height + len(layer.owner), height + len(layer.owner) + layer.pull.size
    curves = (
        row[:pull].reshape(layer.precision.shape),
        row[pull:height].reshape(layer.pull.shape),
        row[height:skew],
    )
    return (*curves, row[skew:end].reshape(layer.pull.shape), *layer[4:]), row[end:]


@compiled
def bent(place: float, arrays: tuple, given: tuple) -> tuple[tuple, float]:
    """The density's arrays at a place, and the log of its Jacobian and filling."""
    course, size = Course(*given), len(arrays[0][0])
    row = blended(course.table, place - course.first + 1)
    origin, axes, lift = row[1 : 1 + size], np.zeros((size, size)), row[0] + np.log(np.cosh(GROWTH * place))
    for i in range(size):
        origin[i] += course.along[i] * distance(place)
    for k in range(size - 1):
        lift, scale = lift + row[1 + size + k], np.exp(row[1 + size + k])
        for i in range(size):
            for j in range(k + 1):
                axes[i, 1 + j] += course.across[i, k] * scale * course.mixing[k, j]
    subjects, rest = refilled(Layer(*arrays[1]), row[2 * size :])
    return ((origin, axes, *arrays[0][2:]), subjects, refilled(Layer(*arrays[2]), rest)[0]), lift


def log_density(point: np.ndarray, given: tuple) -> tuple[float, np.ndarray]:
    straight, course, likelihood = given
    (arrays, lift), columns = bent(point[0], straight, course), likelihood[-1].size
    placed = density.place(point, arrays, columns)
    scored = density.score(placed.theta, likelihood)
    total, shares = density.weigh(arrays, placed, scored[0])
    gradient = density.pull_back(point, arrays, placed, scored, shares)
    # The place moves everything, so its slope is a difference. The likelihood's tangent saves a second run.
    arrays, later_lift = bent(point[0] + NUDGE, straight, course)
    later = density.place(point, arrays, columns)
    for p in range(len(later.theta)):
        for s in range(columns):
            scored[0, s] += scored[1 + p, s] * (later.theta[p, s] - placed.theta[p, s])
    gradient[0] = (density.weigh(arrays, later, scored[0])[0] - total + later_lift - lift) / NUDGE
    return total + lift, gradient


class Ridge(Hierarchy):
    def __init__(self, mode: Guess, direction: np.ndarray, stops: dict[int, Stop], tolerance: float) -> None:
        super().__init__(mode, tolerance, stops[0].guess.parts(tolerance))
        self.direction, self.stops, self.places = direction, stops, np.array(sorted(stops))
        parts, unit, across = {0: self.parts}, self.layout.sigma_unit, null_space(direction[None])
        for place in sorted(stops, key=abs)[1:]:
            parts[place] = stops[place].guess.adjusted(parts[place - np.sign(place)])
        rows, along = [], direction * np.sqrt(direction @ mode.covariance @ direction)
        for place in self.places:
            guess = stops[place].guess
            (origin, covariance), (_, *layers) = guess.raw(unit), guess.arrays(parts[place], unit)
            origin += direction * (direction @ (mode.point - origin))
            scales = np.sqrt(np.diagonal(covariance := across.T @ covariance @ across))
            rows.append(
                np.concatenate([[0], origin, np.log(scales), *(x for own in layers for x in own[:4])], None)
            )
            if place == 0:
                mixing = np.linalg.cholesky(covariance) / scales[:, None]
        self.heights = np.array([stops[x].height for x in self.places]) + np.log(
            np.cosh(GROWTH * self.places)
        )
        # Valleys are filled to the lower of the summits on either side, and the draws then thinned there.
        rim = np.minimum(np.maximum.accumulate(self.heights), np.maximum.accumulate(self.heights[::-1])[::-1])
        table, origins = np.array(rows), slice(1, 1 + len(direction))
        table[:, 0], table[:, origins] = (
            rim - self.heights,
            spline_filter1d(table[:, origins], 2, 0, mode="reflect"),
        )
        table = np.concatenate([table[:1], table, table[-1:]])
        self.course = Course(table, int(self.places[0]), along, np.ascontiguousarray(across), mixing)

    def __str__(self) -> str:
        return f"{super().__str__()}, along a ridge of {len(self.stops)} stops"

    def arrays_at(self, point: np.ndarray) -> tuple:
        return bent(point[0], self.arrays, tuple(self.course))[0]

    def log_density(self) -> Density:
        return Density(
            log_density, (self.arrays, tuple(self.course), self.likelihood), self.size, self.explain
        )

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """Anywhere along the ridge, so that chains disagree if they cannot travel it."""
        point = super().start(rng)
        point[0] = rng.uniform(*self.places[self.heights >= self.heights.max() - DEPTH / 2][[0, -1]])
        return point

    def kept(self, run: Run, draws: int) -> Run:
        """So many draws of the posterior itself, without the filling."""
        rows, filling = run.points[..., 0] - self.course.first + 1, self.course.table[:, :1]
        weights = np.exp([[-blended(filling, row)[0] for row in chain] for chain in rows]).cumsum(axis=1)
        return run.keeping(
            np.array([np.searchsorted(x, x[-1] * (np.arange(draws) + 0.5) / draws) for x in weights])
        )

    def refined(self, points: np.ndarray) -> Ridge:
        return Ridge(self.guess, self.direction, self.stops, self.tolerance / FINER)


def find_ridge(mode: Guess, least_tie: float, tolerance: float = TOLERANCE) -> Ridge | None:
    direction, tie = longest_direction(mode)
    if tie < least_tie or direction @ mode.covariance @ direction < LEAST_SD**2:
        return None
    return Ridge(mode, direction, dict(stops_along(mode, direction)), tolerance)
