"""The coordinates that the samplers move in, from a quick fit of the population by `em`.

The samplers stay exact however poor that fit is: it sets only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np

from trialwise.inference.density import Layout
from trialwise.inference.division import divided
from trialwise.inference.em.mode import Search
from trialwise.inference.em.normal import Curves
from trialwise.inference.layers import Layer
from trialwise.inference.parts import Parts, Setting, improved


def layer_of(parts: Parts, group: np.ndarray) -> Layer:
    (first, counts), (height, pull, precision, _) = parts.runs(), parts.curves
    following = first + (np.arange(len(first)) - first + 1) % counts
    depths = np.array([np.sum(counts > others) for others in range(1, counts.max(initial=2))])
    return Layer(
        precision.T, pull.T, height, parts.skew.T, parts.owner, following, depths, group[parts.owner]
    )


class Guess(NamedTuple):
    """A normal approximation to the population's posterior, in the coordinates of `em`."""

    search: Search
    point: np.ndarray
    covariance: np.ndarray

    def errors(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())

    def sigma_errors(self) -> np.ndarray:
        return (2 * self.point * self.errors())[self.search.coordinates.roots]

    def moved_to(self, points: np.ndarray) -> Guess:
        """Draws that hardly moved would give too narrow a guess, and few of them give poor correlations."""
        points = np.concatenate(points[..., : len(self.point)])
        widening = (points.std(axis=0) / self.errors()).clip(1)
        return Guess(self.search, points.mean(axis=0), self.covariance * np.outer(widening, widening))

    def raw(self, sigma_unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point and the covariance, with each sigma before its softplus."""
        free = self.search.coordinates.freed(self.point, sigma_unit)
        slopes = self.search.coordinates.placed(free, sigma_unit)[1]
        return free, self.covariance / np.outer(slopes, slopes)

    def setting(self) -> Setting:
        """Wide enough for every plausible population, since the curves must hold under them all."""
        point, own = self.point.copy(), self.search.coordinates
        point[own.roots] = np.sqrt(point[own.roots] ** 2 + self.sigma_errors())
        mean, covariance = self.search.combined(point).expected()
        return Setting(self.search.structure.agent, mean, covariance + 4 * self.covariance[own.mu, own.mu])

    def undivided(self) -> Parts | None:
        """Sessions that share their parameters get one part each."""
        structure = self.search.structure
        return Parts.of(self.search.curves) if structure.repeated and not structure.sessions else None

    def parts(self, tolerance: float) -> Parts:
        return self.undivided() or divided(self.search.curves, self.setting(), tolerance)

    def adjusted(self, parts: Parts) -> Parts:
        """The parts of a neighbouring population, moved to this one."""
        return self.undivided() or improved(parts, self.setting(), 2)[0]

    def arrays(self, parts: Parts, sigma_unit: np.ndarray) -> tuple[Layout, Layer, Layer]:
        """What the density takes. `parts` are of the sequences."""
        s, own = self.search.structure, self.search.coordinates
        subjects, subject = parts, np.arange(len(parts.owner))
        if s.repeated:
            found, subject = self.search.combined(self.point), s.subject[parts.owner]
            precision = (found.total_precision + found.total_precision.mT) / 2
            pull = found.total_pull + np.matvec(precision, s.subject_means(found.centres))
            subjects = Parts.of(Curves(np.zeros(len(pull)), pull, precision, precision))
        sessions = parts if s.sessions else parts.taking(np.empty(0, int))
        (origin, covariance), x_mean = self.raw(sigma_unit), s.subject_means(s.x)
        layout = Layout(
            origin,
            np.linalg.cholesky(covariance),
            sigma_unit,
            own.prior_mean,
            own.prior_sd,
            own.sigma_sd,
            np.append(np.bincount(s.group), len(s.subject) * s.sessions),
            subject,
            s.affected,
            (s.x - x_mean[s.subject])[parts.owner].T,
            x_mean[subjects.owner].T,
            s.agent.model.low,
            s.agent.model.width,
        )
        return layout, layer_of(subjects, s.group), layer_of(sessions, 0 * s.subject)
