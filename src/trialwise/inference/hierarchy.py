"""A hierarchical model in the coordinates that both NUTS engines sample."""

from copy import copy

import numpy as np
import pandas as pd

from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.agent import Agent
from trialwise.inference.approximation import Approximation, approximate
from trialwise.inference.em.mode import Search
from trialwise.inference.refinement import refine
from trialwise.inference.settings import Assumptions, Regression
from trialwise.inference.structure import Structure


class Hierarchy(Structure):
    def __init__(
        self,
        agent: Agent,
        subjects: pd.DataFrame | None = None,
        regression: Regression | None = None,
        assumptions: Assumptions = Assumptions(),
    ) -> None:
        super().__init__(agent, subjects, regression, assumptions)
        self.search = Search(self).run()
        layers = 1 + len(self.groups) + len(self.ids) + self.sessions * (1 + len(self.subject))
        self.size = self.parameters * layers + len(self.effects) + self.pairs
        self.set_coordinates(approximate(self.search))

    def set_coordinates(self, guess: Approximation) -> None:
        split, model, x_mean = guess.splits.split, self.agent.model, self.subject_means(self.x)
        # Only subjects with one sequence are split, so `split` counts sequences too.
        scored, parts = (np.concatenate([np.arange(len(x)), split]) for x in (self.subject, self.ids))
        self.approximation, self.scorer = guess, self.agent.taking(scored)
        fitted = guess._asdict() | guess.splits._asdict()
        arrays = {name: fitted[name].T for name in density.Layout._fields if name in fitted} | {
            "subject": np.concatenate([self.subject, len(self.ids) + np.arange(len(split))]),
            "group": self.group[parts],
            "affected": self.affected,
            "x": (self.x - x_mean[self.subject])[scored],
            "x_mean": x_mean[parts],
            "low": model.low,
            "width": model.width,
            **self.priors,
        }
        # Copies, since a read-only or transposed array would be another type to the compiler.
        copies = {name: np.array(array, order="C") for name, array in arrays.items()}
        self.layout = density.Layout(**copies, pairs=self.pairs)

    def refined(self, points: np.ndarray) -> "Hierarchy":
        """The same posterior, in coordinates that are fitted to these chains of draws from it."""
        other = copy(self)
        other.set_coordinates(refine(self.approximation, self.layout, points))
        return other

    def log_density(self) -> Density:
        agent, arrays = self.scorer, tuple(self.layout)
        kernel = agent.kernel("gradient")
        likelihood = kernel.address, kernel.scratch, agent.data, agent.block_lengths

        def explain(point: np.ndarray) -> None:
            agent.log_likelihood(density.place(point, arrays, len(agent.lengths)).theta.T)

        return Density(density.log_density, (arrays, likelihood), self.size, explain)

    def variances(self) -> np.ndarray:
        """A guess at each coordinate's posterior variance."""
        variances, errors = np.ones(self.size), np.linalg.inv(self.search.curvature()).diagonal()
        own, coordinates = density.unpack(variances, self.layout), self.search.coordinates
        own.mu[:] = self.approximation.mu_error**2
        own.gamma[:], own.slants[:] = errors[coordinates.gamma], errors[coordinates.slants]
        return variances

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A point near the posterior, whose population values scatter more widely than it does."""
        point, guess = rng.uniform(-1, 1, self.size), self.approximation
        at, shared = density.unpack(point, self.layout), slice(self.search.coordinates.size)
        point[shared] *= 3 * np.sqrt(self.variances()[shared])
        at.mu[:], at.gamma[:], at.slants[:] = (
            guess.mu + at.mu.clip(-1, 1),
            at.gamma.clip(-1, 1),
            at.slants.clip(-1, 1),
        )
        at.raw_sigma[:] += (guess.sigma / guess.sigma_error)[:, None]
        at.raw_session[:] += guess.sigma_session / guess.session_error
        return point
