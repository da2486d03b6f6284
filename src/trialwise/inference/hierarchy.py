"""A hierarchical model in the coordinates that both NUTS engines sample."""

import numpy as np

from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.approximation import Guess
from trialwise.inference.em.mode import Search
from trialwise.inference.engines import Run
from trialwise.inference.parts import Parts
from trialwise.inference.structure import Population

TOLERANCE, FINER = 0.03, 3
"""The misfit beyond which a sequence gets another part, and its divisor for each further attempt."""


def mode_of(search: Search) -> Guess:
    return Guess(search, search.point, np.linalg.inv(search.curvature()))


class Hierarchy:
    def __init__(self, guess: Guess, tolerance: float = TOLERANCE, parts: Parts | None = None) -> None:
        self.guess, self.tolerance, self.parts = guess, tolerance, parts or guess.parts(tolerance)
        self.search, self.structure = guess.search, guess.search.structure
        self.layout, self.subjects, self.sessions = guess.arrays(self.parts, guess.sigma_errors())
        # Copies, since a read-only or transposed array would be another type to the compiler.
        self.arrays = tuple(
            tuple(np.array(array, order="C") for array in group)
            for group in (self.layout, self.subjects, self.sessions)
        )
        self.size = len(guess.point) + self.structure.parameters * int(self.layout.members.sum())
        self.scorer = self.structure.agent.taking(self.parts.owner)
        kernel = self.scorer.kernel("gradient")
        self.likelihood = kernel.address, kernel.scratch, self.scorer.data, self.scorer.block_lengths

    def __str__(self) -> str:
        return f"{len(self.structure.subject)} sequences in {len(self.parts.owner)} parts"

    def arrays_at(self, point: np.ndarray) -> tuple:
        return self.arrays

    def explain(self, point: np.ndarray) -> None:
        theta = density.place(point, self.arrays_at(point), len(self.scorer.lengths)).theta
        self.scorer.log_likelihood(theta.T)

    def log_density(self) -> Density:
        return Density(density.log_density, (self.arrays, self.likelihood), self.size, self.explain)

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A point near the posterior, whose population values scatter more widely than it does."""
        point = rng.uniform(-1, 1, self.size)
        point[: len(self.guess.point)] *= 2.5
        return point

    def kept(self, run: Run, draws: int) -> Run:
        return run.thinned(draws)

    def draws(self, points: np.ndarray, rng: np.random.Generator) -> tuple[list[Population], np.ndarray]:
        """What chains of points mean: populations, and chains x draws x sequences x parameters."""
        s, own, populations = self.structure, self.search.coordinates, []
        theta, sigmas = (
            np.empty((*points.shape[:2], len(s.subject), s.parameters)),
            s.parameters * len(s.groups),
        )
        for index in np.ndindex(points.shape[:2]):
            point, luck = np.array(points[index]), rng.random(len(s.subject))
            above, sigma, root, found = density.draw(point, self.arrays_at(point), self.likelihood, luck)
            daily = sigma[sigmas:] if s.sessions else np.zeros(s.parameters)
            populations.append(
                Population(
                    above[own.mu], sigma[:sigmas].reshape(s.parameters, -1), above[own.gamma], daily, root
                )
            )
            theta[index] = found[:, : len(luck)].T
        return populations, theta

    def refined(self, points: np.ndarray) -> Hierarchy:
        """The same posterior, in closer coordinates that are fitted to these draws of its population."""
        # The first guess keeps the covariance from collapsing if the chains were stuck.
        covariance = np.cov(points.T) + self.guess.covariance / 10
        return Hierarchy(Guess(self.search, points.mean(axis=0), covariance), self.tolerance / FINER)
