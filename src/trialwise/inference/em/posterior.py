"""The population's posterior as a normal distribution, and the checks of that answer.

It starts from the curvature at the mode. Each round then takes the exact gradient at populations drawn from
it, and moves it to the normal that fits them best. The fit has converged when new populations and new points
leave it where it is, and the log density at them is close to a normal's.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from trialwise.inference.em.integrals import Points
from trialwise.inference.em.mode import MOST_POINTS, Search, positive
from trialwise.inference.em.normal import Curves
from trialwise.inference.structure import Population

DRAWS, ROUNDS = 1024, 6
MAX_SHIFT, MAX_STRETCH, MAX_MISFIT = 0.25, 0.2, 0.15
"""A mean's change in sds, a log sd's change, and the error of the log density for each coordinate."""


class Approximate(NamedTuple):
    populations: list[Population]
    theta: np.ndarray
    """Draws x sequences x parameters. Each sequence's draws follow its own marginal posterior."""
    verdict: dict[str, float]


def sharpen(search: Search) -> tuple[np.ndarray, float]:
    """Adds points until more would not move the mode. Gives its covariance, and that last move in sds."""
    while True:
        covariance = np.linalg.inv(search.curvature())
        finer, error = search.with_more_points(covariance)
        if error < MAX_SHIFT or finer.count > MOST_POINTS:
            return covariance, error
        search.points = finer
        search.polish()


class Normal:
    """Over the search's coordinates, but with each sigma behind a softplus, so that none crosses zero."""

    def __init__(self, search: Search, covariance: np.ndarray) -> None:
        self.search, self.coordinates = search, search.coordinates
        root, error = (x[search.coordinates.roots] for x in (search.point, np.sqrt(covariance.diagonal())))
        self.knee = root * np.minimum(error, root / 2) * 2
        self.mean = self.coordinates.freed(search.point, self.knee)
        self.scale = np.linalg.cholesky(covariance) / self.placed(self.mean)[1][:, None]

    def placed(self, free: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.coordinates.placed(free, self.knee)

    def log_density(
        self, free: np.ndarray, points: Points, theta: np.ndarray, rng: np.random.Generator
    ) -> tuple[float, np.ndarray]:
        """With its gradient. Fills `theta` with the subjects' draws under this population."""
        search, (point, slopes, bends) = self.search, self.placed(free)
        clouds, parts = points.clouds(*search.combined(point).expected(), search.curves), []
        for (rows, _), cloud in zip(points.batches, clouds, strict=True):
            theta[:, rows] = cloud.resample(len(theta), rng)
            parts.append(cloud.curves())
        height, gradient = search.log_density(point, search.combined(point, Curves.joined(parts)), exact=True)
        return height + np.log(slopes).sum(), gradient * slopes + bends

    def improve(self, theta: np.ndarray, rate: float, rng: np.random.Generator) -> dict[str, float]:
        """One round, which moves by the share `rate`. Returns how far off the last answer was."""
        search, size = self.search, len(self.mean)
        pairs = size + 2
        nodes = np.linalg.qr(rng.normal(size=(pairs, size)))[0] * np.sqrt(pairs)
        nodes = np.vstack([nodes, -nodes])
        points = Points(search.structure.agent, search.points.count, int(rng.integers(2**31)))
        found = [
            self.log_density(self.mean + self.scale @ node, points, theta[i :: len(nodes)], rng)
            for i, node in enumerate(nodes)
        ]
        heights, slopes = np.array([x[0] for x in found]), np.array([x[1] for x in found]) @ self.scale
        precision, pull = positive(-nodes.T @ slopes / len(nodes), 0.25), slopes.mean(axis=0)
        covariance = self.scale @ np.linalg.inv(precision) @ self.scale.T
        move, sds = self.scale @ np.linalg.solve(precision, pull), np.sqrt(covariance.diagonal())
        fitted = nodes @ pull - 0.5 * np.vecdot(nodes @ precision, nodes)
        errors = {
            "shift": np.max(np.abs(move) / sds),
            "stretch": np.max(np.abs(np.log(sds / np.linalg.norm(self.scale, axis=1)))),
            "misfit": np.std(heights - fitted) / np.sqrt(size),
        }
        self.mean = self.mean + rate * move / max(1, errors["shift"])
        self.scale = np.linalg.cholesky(rate * covariance + (1 - rate) * self.scale @ self.scale.T)
        return errors

    def populations(self, rng: np.random.Generator) -> list[Population]:
        normal = ndtri(qmc.Sobol(len(self.mean), rng=rng).random(DRAWS).clip(1e-9))
        free = self.mean + rng.permutation(normal) @ self.scale.T
        return [self.coordinates.population(self.placed(row)[0]) for row in free]


def people_alone(search: Search, rng: np.random.Generator) -> np.ndarray:
    """Draws x sequences x parameters, from one round. People's posteriors need no finer population."""
    theta = np.empty((DRAWS, len(search.structure.subject), search.structure.parameters))
    Normal(search, np.linalg.inv(search.curvature())).improve(theta, 1, rng)
    return theta


def approximate(search: Search, rng: np.random.Generator) -> Approximate:
    covariance, integration = sharpen(search)
    normal = Normal(search, covariance)
    theta = np.empty((DRAWS, len(search.structure.subject), search.structure.parameters))
    for attempt in range(1, ROUNDS + 1):
        # Later rounds are averaged with the earlier ones, since a round has an error of its own.
        errors = normal.improve(theta, min(1, 2 / (1 + attempt)), rng)
        if steady := errors["shift"] < MAX_SHIFT and errors["stretch"] < MAX_STRETCH:
            break
    converged = search.settled and steady and integration < MAX_SHIFT and errors["misfit"] < MAX_MISFIT
    verdict: dict[str, float] = {
        "converged": int(converged),
        "attempts": attempt,
        "chains": 1,
        "draws": DRAWS,
    }
    verdict |= {f"em_{name}": error for name, error in (errors | {"integration": integration}).items()}
    return Approximate(normal.populations(rng), theta, verdict)
