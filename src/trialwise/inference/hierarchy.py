"""A hierarchical model in the coordinates that both NUTS engines sample."""

import numpy as np

from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.approximation import Guess
from trialwise.inference.em.mode import Search
from trialwise.inference.engines import Run
from trialwise.inference.parts import Parts
from trialwise.inference.scoring import likelihoods_of

TOLERANCE, FINER = 0.05, 2.5
"""The misfit beyond which a sequence gets another part, and its divisor for each further attempt."""
CHECKED_POINTS = 8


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
        points = np.random.default_rng(0).normal(size=(CHECKED_POINTS, self.size))
        self.likelihood = likelihoods_of(self.scorer, [density.place(x, self.arrays).theta for x in points])

    def __str__(self) -> str:
        return f"{len(self.structure.subject)} sequences in {len(self.parts.owner)} parts"

    def arrays_at(self, point: np.ndarray) -> tuple:
        return self.arrays

    def explain(self, point: np.ndarray) -> None:
        theta = density.place(point, self.arrays_at(point)).theta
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

    def interpreted(self, run: Run, draws: int, rng: np.random.Generator) -> Run:
        """Each point becomes the population in the coordinates of `em`, and each sequence's parameters."""
        run, sequences = self.kept(run, draws), len(self.structure.subject)
        found = np.empty((*run.steps.shape, len(self.guess.point) + sequences * self.structure.parameters))
        for index in np.ndindex(run.steps.shape):
            point = np.array(run.points[index])
            density.draw(point, self.arrays_at(point), self.likelihood, rng.random(sequences), found[index])
        return run._replace(points=found)

    def refined(self, points: np.ndarray) -> Hierarchy:
        """The same posterior, in coordinates that are fitted to these interpreted draws."""
        return Hierarchy(self.guess.moved_to(points), self.tolerance / FINER)
