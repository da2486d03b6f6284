"""A hierarchical model of one sample: what both engines sample."""

from collections.abc import Mapping
from copy import copy

import numpy as np
import pandas as pd
from natsort import natsorted

from trialwise.compiler.native import Density
from trialwise.inference import density
from trialwise.inference.agent import Agent
from trialwise.inference.approximation import Approximation, approximate
from trialwise.inference.design import check_groups, regressors, sequence_rows
from trialwise.inference.refinement import refine
from trialwise.inference.settings import Prior, Regression, priors_of


class Hierarchy:
    def __init__(
        self,
        agent: Agent,
        subjects: pd.DataFrame | None = None,
        regression: Regression | None = None,
        priors: Mapping[str, Prior] = {},
    ) -> None:
        self.agent, model = agent, agent.model
        regression = regression or Regression(model=model.name)
        rows = sequence_rows(agent.trials, subjects)
        subject = pd.factorize(rows["subject"])[0]
        people = rows.drop_duplicates("subject")
        check_groups(rows, regression)
        labels = people["group"] if regression.sigma_by_group else pd.Series("all", people.index)
        self.groups = natsorted(labels.unique())

        matrix, columns = regressors(rows, regression)
        shifted = pd.DataFrame({"parameter": regression.parameters or model.parameters})
        self.effects = columns.merge(shifted, how="cross")
        x = matrix[self.effects["name"]].astype(float)
        chosen = priors_of(model.parameters, priors)
        self.structure = {
            "subject": subject,
            "group": labels.map(self.groups.index).to_numpy(int),
            "affected": self.effects["parameter"].map(model.parameters.index).to_numpy(int),
            "x": x.to_numpy(float),
            "x_mean": x.groupby(subject).mean().to_numpy(float),
            "low": model.low,
            "width": model.width,
        } | {
            field: np.array([getattr(prior, field) for prior in chosen], float)
            for field in Prior.model_fields
        }
        self.size = len(model.ranges) * (1 + len(self.groups) + len(people)) + len(self.effects)
        self.set_coordinates(approximate(agent, subject))

    def set_coordinates(self, guess: Approximation) -> None:
        self.copied, part = guess.splits.copy_sequences(self.structure["subject"])
        scored = np.concatenate([np.arange(len(self.agent.lengths)), self.copied])
        self.approximation, self.scorer, split = guess, self.agent.taking(scored), guess.splits.split
        arrays = self.structure | {"subject": part}
        for name, rows in {"x": self.copied, "group": split, "x_mean": split}.items():
            arrays[name] = np.concatenate([arrays[name], arrays[name][rows]])
        fitted = guess._asdict() | guess.splits._asdict()
        arrays |= {name: fitted[name].T for name in density.Layout._fields if name in fitted}
        # Copies, since a read-only or transposed array would be another type to the compiler.
        self.layout = density.Layout(**{name: np.array(array, order="C") for name, array in arrays.items()})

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
            agent.log_likelihood(density.place(point, arrays, len(agent.lengths))[0].T)

        return Density(density.log_density, (arrays, likelihood), self.size, explain)

    def variances(self) -> np.ndarray:
        """A guess at each coordinate's posterior variance."""
        h, guess = self.layout, self.approximation
        variances = np.ones(self.size)
        mu, raw_sigma, gamma, _ = density.unpack(variances, h)
        information = guess.precision / (1 + guess.sigma**2 * guess.precision)
        mu[:], raw_sigma[:] = guess.mu_error**2, len(self.groups)
        gamma[:] = 1 / (
            np.sum(information[h.subject][:, h.affected] * h.x**2, axis=0) + h.gamma_sd[h.affected] ** -2
        )
        return variances

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A point near the posterior, whose population values scatter more widely than it does."""
        point, guess = rng.uniform(-1, 1, self.size), self.approximation
        mu, raw_sigma, gamma, u = density.unpack(point, self.layout)
        point[: -u.size] *= 3 * np.sqrt(self.variances()[: -u.size])
        mu[:], gamma[:] = guess.mu + mu.clip(-1, 1), gamma.clip(-1, 1)
        raw_sigma += (guess.sigma / guess.sigma_error)[:, None]
        return point
