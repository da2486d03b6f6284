"""What a hierarchical model says about one sample, whichever engine fits it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from natsort import natsorted

from trialwise.inference.agent import Agent
from trialwise.inference.design import check_groups, regressors, sequence_rows
from trialwise.inference.link import natural
from trialwise.inference.settings import Assumptions, Prior, Regression, priors_of

LKJ_POWER = 3
"""With the number of parameters: the power of a root's diagonal in an LKJ(2) prior on its slants."""


class Population(NamedTuple):
    """One value of everything above the subjects, on the scale before the link."""

    mu: np.ndarray
    sigma: np.ndarray
    """Parameters x groups."""
    gamma: np.ndarray
    sigma_session: np.ndarray
    """Zeros if a subject's sessions share their parameters."""
    root: np.ndarray
    """The Cholesky factor of the correlations between subjects' parameters."""

    @property
    def reliability(self) -> np.ndarray:
        return self.sigma**2 / (self.sigma**2 + self.sigma_session[:, None] ** 2)


def correlation_root(slants: np.ndarray, size: int) -> np.ndarray:
    """Free numbers below a diagonal of ones, with each row then scaled to length one."""
    rows = np.eye(size)
    for p in range(size if len(slants) else 0):
        for q in range(p):
            rows[p, q] = slants[p * (p - 1) // 2 + q]
        length = np.sqrt(np.sum(rows[p] * rows[p]))
        for q in range(p + 1):
            rows[p, q] /= length
    return rows


class Structure:
    """With `apart`, every sequence counts as a subject of its own."""

    def __init__(
        self,
        agent: Agent,
        subjects: pd.DataFrame | None = None,
        regression: Regression | None = None,
        assumptions: Assumptions = Assumptions(),
        apart: bool = False,
    ) -> None:
        self.agent, model = agent, agent.model
        regression = regression or Regression(model=model.name)
        rows = sequence_rows(agent.trials, subjects)
        self.subject = np.arange(len(rows)) if apart else pd.factorize(rows["subject"])[0]
        people = rows.iloc[np.unique(self.subject, return_index=True)[1]]
        self.ids = pd.Index(people["subject"])
        check_groups(rows, regression)
        labels = people["group"] if regression.sigma_by_group else pd.Series("all", people.index)
        self.groups = natsorted(labels.unique())
        self.group = labels.map(self.groups.index).to_numpy(int)

        matrix, columns = regressors(rows, regression)
        shifted = pd.DataFrame({"parameter": regression.parameters or model.parameters})
        self.effects = columns.merge(shifted, how="cross")
        self.x = matrix[self.effects["name"]].to_numpy(float)
        self.affected = self.effects["parameter"].map(model.parameters.index).to_numpy(int)

        self.parameters = len(model.ranges)
        self.repeated = len(people) < len(rows)
        self.sessions = self.repeated and assumptions.sessions_vary
        self.pairs = self.parameters * (self.parameters - 1) // 2 * assumptions.correlated
        """The number of correlations."""
        chosen = priors_of(model.parameters, assumptions.priors)
        self.priors: Mapping[str, np.ndarray] = {
            field: np.array([getattr(prior, field) for prior in chosen], float)
            for field in Prior.model_fields
        }

    def by_subject(self, values: np.ndarray) -> np.ndarray:
        """Sums the first axis from sequences to subjects."""
        if not self.repeated:
            return values
        total = np.zeros((len(self.ids), *values.shape[1:]))
        np.add.at(total, self.subject, values)
        return total

    def subject_means(self, values: np.ndarray) -> np.ndarray:
        return self.by_subject(values) / np.bincount(self.subject)[:, None]

    def centres(self, population: Population) -> np.ndarray:
        """Sequences x parameters: what the regression expects of each."""
        return population.mu + (self.x * population.gamma) @ np.eye(self.parameters)[self.affected]

    def natural(self, eta: np.ndarray) -> np.ndarray:
        return natural(eta, self.agent.model.low, self.agent.model.width)

    def new_people(self, population: Population, rng: np.random.Generator) -> np.ndarray:
        """Sequences x parameters, for people from `population` who take the subjects' places."""
        own = (
            rng.normal(size=(len(self.ids), self.parameters))
            @ population.root.T
            * population.sigma.T[self.group]
        )
        daily = rng.normal(size=(len(self.subject), self.parameters)) * population.sigma_session
        return self.natural(self.centres(population) + own[self.subject] + daily)
