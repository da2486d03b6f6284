"""What a sampler's points mean: populations, and subjects' parameters."""

import numpy as np

from trialwise.inference.density import place, unpack, weigh
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.structure import Population


def draw(hierarchy: Hierarchy, point: np.ndarray, rng: np.random.Generator) -> tuple[Population, np.ndarray]:
    """The population and `theta` at a point. Of a subject's two parts, one is drawn by its share."""
    h, scorer, count = hierarchy.layout, hierarchy.scorer, len(hierarchy.agent.lengths)
    at, placed = unpack(point, h), place(point, tuple(h), len(scorer.lengths))
    theta = placed.theta
    if len(h.split):
        shares = weigh(tuple(h), placed, scorer.log_likelihood(theta.T))[1][count:]
        second = np.flatnonzero(rng.random(len(shares)) < shares)
        theta[:, h.split[second]] = theta[:, count + second]
    population = Population(at.mu, placed.sigma, at.gamma, placed.sigma_session, placed.correlation_root)
    return population, theta[:, :count].T


def population_of(hierarchy: Hierarchy, points: np.ndarray) -> np.ndarray:
    """All that lies above the subjects, as quantities x chains x draws."""
    h, values = hierarchy.layout, np.moveaxis(points, -1, 0)
    at = unpack(np.arange(hierarchy.size), h)
    sigma = h.sigma_error[:, None, None, None] * np.logaddexp(0, values[at.raw_sigma])
    return np.concatenate(
        [values[at.mu], *sigma, values[at.gamma], values[at.raw_session], values[at.slants]]
    )
