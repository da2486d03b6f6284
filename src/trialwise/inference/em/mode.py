"""The most probable population."""

from typing import Self

import numpy as np
from scipy.optimize import BFGS, Bounds, minimize

from trialwise.inference.em.coordinates import Coordinates
from trialwise.inference.em.integrals import Points
from trialwise.inference.em.normal import Combined, Curves
from trialwise.inference.structure import Structure

LEAPS, ROUNDS, SETTLED = 12, 60, 0.005
"""The search ends when a round promises less log density than this."""
REACH = 0.5
MORE_POINTS, MOST_POINTS, COARSE = 4, 4096, 0.5
"""The points are too few if so many times as many would move the mode by `COARSE` posterior sds."""
LEAST_ROOT = 0.01
"""Of a sigma. Much nearer to zero, the integrals lose their precision."""


def positive(curvature: np.ndarray, least: float) -> np.ndarray:
    """Away from the mode, or by chance, a direction can curve the wrong way."""
    values, axes = np.linalg.eigh((curvature + curvature.T) / 2)
    found = (axes * np.abs(values).clip(least)) @ axes.T
    return (found + found.T) / 2


def usual_points(size: int) -> int:
    return 128 if size < 4 else 256 if size < 6 else 512


class Search:
    """`shares` weighs the subjects, for a model that holds only for some of them."""

    def __init__(self, structure: Structure, jacobian: bool = True) -> None:
        self.structure, self.coordinates, self.jacobian = structure, Coordinates(structure), jacobian
        self.point, self.shares = self.coordinates.start(), np.ones(len(structure.ids))
        self.curves = Curves.flat(len(structure.subject), structure.parameters)
        self.points = Points(structure.agent, usual_points(structure.parameters))
        self.settled = False
        self.known_curvature: np.ndarray | None = None

    @property
    def best(self) -> Combined:
        return self.combined(self.point)

    def combined(self, point: np.ndarray, curves: Curves | None = None) -> Combined:
        return Combined(self.structure, self.coordinates.population(point), curves or self.curves)

    def integrated(self, point: np.ndarray, points: Points | None = None) -> Combined:
        """With new curves, which are exact at `point`."""
        return self.combined(
            point, (points or self.points).curves(*self.combined(point).expected(), self.curves)
        )

    def scores(self, found: Combined, exact: bool = True) -> np.ndarray:
        """Subjects x coordinates: the gradient of each one's integrated log-likelihood."""
        return self.coordinates.scores(found.population, *found.derivatives(exact))

    def log_density(self, point: np.ndarray, found: Combined, exact: bool) -> tuple[float, np.ndarray]:
        height, slope = self.coordinates.log_prior(point, found.population.root, self.jacobian)
        return height + self.shares @ found.log_lik, slope + self.shares @ self.scores(found, exact)

    def reach(self) -> np.ndarray:
        """How far each coordinate may move before the integrals are taken again."""
        reach, roots = np.full(len(self.point), REACH), self.coordinates.roots
        reach[roots] = 0.3 * self.point[roots]
        return reach

    def leap(self) -> float:
        """New curves, then the best population near by if they held. Returns the gain that they promise."""
        start, found = self.point, self.integrated(self.point)
        self.curves, scale = found.curves, np.sqrt(1 + self.shares.sum())
        height = self.log_density(start, found, exact=False)[0]

        def depth(step: np.ndarray) -> tuple[float, np.ndarray]:
            point = start + step / scale
            value, gradient = self.log_density(point, self.combined(point), exact=False)
            return height - value, -gradient / scale

        bounds, options = Bounds(*np.outer([-scale, scale], self.reach())), {"maxiter": 8, "ftol": 0.01}
        best = minimize(depth, 0 * start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        self.point = start + best.x / scale
        return -best.fun

    def polish(self, rounds: int | None = None, enough: float = SETTLED) -> None:
        """Quasi-Newton steps on the exact gradient, which also follow a ridge that the curves do not see."""
        hessian, step, before, self.known_curvature = None, None, None, None
        for _ in range(rounds or ROUNDS):
            found = self.integrated(self.point)
            self.curves, slope = found.curves, self.log_density(self.point, found, exact=True)[1]
            if hessian is None:
                hessian = BFGS("damp_update", init_scale=self.differences(exact=False))
                hessian.initialize(len(slope), "hess")
            else:
                hessian.update(step, before - slope)
            step, before = np.linalg.solve(hessian.get_matrix(), slope), slope
            self.settled = bool(step @ slope / 2 < enough)
            if self.settled:
                return
            step /= max(1, np.max(np.abs(step) / self.reach()))
            roots = self.coordinates.roots
            step[roots] = np.maximum(step[roots], LEAST_ROOT - self.point[roots])
            self.point = self.point + step
        self.curves = self.integrated(self.point).curves

    def run(self) -> Self:
        self.curves = self.integrated(self.point).curves
        for _ in range(LEAPS):
            if self.leap() < 1 + self.shares.sum() / 50:
                break
        self.polish()
        return self

    def with_more_points(self, covariance: np.ndarray) -> tuple[Points, float]:
        """Those points, and by how many sds they would move the mode."""
        finer = Points(self.structure.agent, MORE_POINTS * self.points.count, self.points.count)
        before, after = (
            self.log_density(self.point, self.integrated(self.point, points), exact=True)[1]
            for points in (self.points, finer)
        )
        return finer, np.max(np.abs(covariance @ (after - before)) / np.sqrt(covariance.diagonal()))

    def sharpened(self) -> Self:
        """For results that are quoted. The usual points can miss people's narrow, distant modes."""
        while self.points.count < MOST_POINTS:
            finer, shift = self.with_more_points(np.linalg.inv(self.differences(exact=False)))
            if shift < COARSE:
                break
            self.points = finer
            self.polish(enough=10 * SETTLED)
        return self

    def curvature(self) -> np.ndarray:
        """Minus the Hessian of the log density, at the mode."""
        if self.known_curvature is None:
            self.known_curvature = self.differences(exact=True)
        return self.known_curvature

    def differences(self, exact: bool) -> np.ndarray:
        """The curvature. Unless `exact`, the curves are taken to hold everywhere."""
        steps = self.reach() / 500
        slopes = []
        for point in self.point + np.vstack([0 * steps, np.diag(steps)]):
            found = self.integrated(point) if exact else self.combined(point)
            slopes.append(self.log_density(point, found, exact)[1])
        return positive((slopes[0] - np.array(slopes[1:])) / steps[:, None], 0.25)
