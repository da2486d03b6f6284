"""Coordinates that follow a long, curved ridge of the posterior, such as rates falling while beta rises.

Along it, every subject's posterior changes in step, so a chain crawls, or never reaches the far end. Here the
point's first coordinate is the *place* along the ridge. `em` fits the population at stops along it, and all
that shapes the other coordinates passes smoothly from one stop to the next. The posterior stays as it is.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.ndimage import spline_filter1d

from trialwise.compiler.jit import compiled
from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.approximation import Guess
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import FINER, TOLERANCE, Hierarchy
from trialwise.inference.layers import Layer, fused
from trialwise.inference.scoring import score
from trialwise.inference.stops import DEPTH, GROWTH, Stop, distance, longest_direction, stops_along

LEAST_TIE, LEAST_SD = 2, 0.1
"""Of a ridge that is worth following. Over a shorter one, subjects' posteriors hardly change."""
LEAST_STOPS = 7
"""Even a normal posterior has so many. Fewer mean that `em` lost its way, as it can with few people."""
CREEP = 0.3
"""Beyond the stops the coordinates fit badly, so a unit of place covers only so many sds."""
NUDGE = 1e-6


class Course(NamedTuple):
    """`table` has a row for each stop, and its end rows twice."""

    table: np.ndarray
    """The filling, the distance, the origin, the scales' logarithms, and both layers' curves and skews."""
    first: int
    """The place of the first stop."""
    along: np.ndarray
    across: np.ndarray
    mixing: np.ndarray
    """The Cholesky factor of the correlations across the ridge."""


@fused
def blended(table: np.ndarray, row: float) -> tuple[np.ndarray, float]:
    """A quadratic B-spline, level beyond its ends, and the slope of its second column.

    Its weights are positive, so precisions stay positive.
    """
    row = min(max(row, 0.5), len(table) - 1.5) if row == row else 0.5
    middle = min(int(row + 0.5), len(table) - 2)
    earlier, own, later, back, on = (
        table[middle - 1],
        table[middle],
        table[middle + 1],
        middle + 0.5 - row,
        row + 0.5 - middle,
    )
    found, before, after = np.empty(len(own)), back * back / 2, on * on / 2
    for i in range(len(found)):
        found[i] = before * earlier[i] + (1 - before - after) * own[i] + after * later[i]
    return found, back * (own[1] - earlier[1]) + on * (later[1] - own[1])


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
    row, slope = blended(course.table, place - course.first + 1)
    origin, axes, lift = row[2 : 2 + size], np.zeros((size, size)), row[0] + np.log(CREEP + slope)
    for i in range(size):
        origin[i] += course.along[i] * (row[1] + CREEP * place)
    for k in range(size - 1):
        lift, scale = lift + row[2 + size + k], np.exp(row[2 + size + k])
        for i in range(size):
            for j in range(k + 1):
                axes[i, 1 + j] += course.across[i, k] * scale * course.mixing[k, j]
    subjects, rest = refilled(Layer(*arrays[1]), row[2 * size + 1 :])
    return ((origin, axes, *arrays[0][2:]), subjects, refilled(Layer(*arrays[2]), rest)[0]), lift


def log_density(point: np.ndarray, given: tuple) -> tuple[float, np.ndarray]:
    straight, course, likelihood = given
    arrays, lift = bent(point[0], straight, course)
    placed = density.place(point, arrays)
    scored = score(placed.theta, likelihood)
    total, shares = density.weigh(arrays, placed, scored[0])
    gradient = density.pull_back(point, arrays, placed, scored, shares)
    # The place moves everything, so its slope is a difference. The likelihood's tangent saves a second run.
    arrays, later_lift = bent(point[0] + NUDGE, straight, course)
    later = density.place(point, arrays)
    for p in range(len(later.theta)):
        for s in range(later.theta.shape[1]):
            scored[0, s] += scored[1 + p, s] * (later.theta[p, s] - placed.theta[p, s])
    gradient[0] = (density.weigh(arrays, later, scored[0])[0] - total + later_lift - lift) / NUDGE
    return total + lift, gradient


def table_of(rows: list[np.ndarray], places: np.ndarray, heights: np.ndarray, size: int) -> np.ndarray:
    # Valleys are filled to the lower of the summits on either side, and the draws then thinned there.
    rim = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    table = np.column_stack([rim - heights, distance(places) - CREEP * places, rows])
    # So that the population passes through the stops, and does not cut the corners.
    table[:, 1 : 2 + size] = spline_filter1d(table[:, 1 : 2 + size], 2, 0, mode="reflect")
    table[:, 1] = np.maximum.accumulate(table[:, 1])
    return np.concatenate([table[:1], table, table[-1:]])


class Ridge(Hierarchy):
    def __init__(self, mode: Guess, direction: np.ndarray, stops: dict[int, Stop], tolerance: float) -> None:
        super().__init__(mode, tolerance, stops[0].guess.parts(tolerance))
        self.direction, self.stops, self.places = direction, stops, np.array(sorted(stops))
        parts, unit, across, rows = {0: self.parts}, self.layout.sigma_unit, null_space(direction[None]), []
        for place in sorted(stops, key=abs)[1:]:
            parts[place] = stops[place].guess.adjusted(parts[place - np.sign(place)])
        for place in self.places:
            guess = stops[place].guess
            (origin, covariance), (_, *layers) = guess.raw(unit), guess.arrays(parts[place], unit)
            origin += direction * (direction @ (mode.point - origin))
            scales = np.sqrt(np.diagonal(covariance := across.T @ covariance @ across))
            rows.append(
                np.concatenate([origin, np.log(scales), *(x for own in layers for x in own[:4])], None)
            )
            if place == 0:
                mixing = np.linalg.cholesky(covariance) / scales[:, None]
        self.heights = np.array([stops[x].height + np.log(np.cosh(GROWTH * x)) for x in self.places])
        table = table_of(rows, self.places, self.heights, len(direction))
        along = direction * np.sqrt(direction @ mode.covariance @ direction)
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
        point[0] = rng.uniform(*self.places[self.heights >= self.heights.max() - DEPTH / 3][[0, -1]])
        return point

    def kept(self, run: Run, draws: int) -> Run:
        """So many draws of the posterior itself, without the filling."""
        rows, filling = run.points[..., 0] - self.course.first + 1, self.course.table[:, :2]
        weights = np.exp([[-blended(filling, row)[0][0] for row in chain] for chain in rows]).cumsum(axis=1)
        return run.keeping(
            np.array([np.searchsorted(x, x[-1] * (np.arange(draws) + 0.5) / draws) for x in weights])
        )

    def refined(self, points: np.ndarray) -> Ridge:
        return Ridge(self.guess, self.direction, self.stops, self.tolerance / FINER)


def find_ridge(mode: Guess, least_tie: float = LEAST_TIE, tolerance: float = TOLERANCE) -> Ridge | None:
    direction, tie = longest_direction(mode)
    if tie < least_tie or direction @ mode.covariance @ direction < LEAST_SD**2:
        return None
    stops = dict(stops_along(mode, direction))
    return Ridge(mode, direction, stops, tolerance) if len(stops) >= LEAST_STOPS else None
