"""A quick approximation to each subject's likelihood, which chooses the parameterisation.

One parameter at a time, it evaluates every subject's likelihood on a grid, fits the population by EM,
and matches the moments of each subject's posterior. The samplers stay exact however poor it is: it sets
only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from trialwise.inference.link import phi_approx
from trialwise.models.agent import Agent

STEP = 0.125
GRID = np.arange(-7, 7, STEP)[:, None]
SWEEPS, EM_STEPS = 6, 8


class Approximation(NamedTuple):
    precision: np.ndarray
    """Of the normal likelihood that would give the same posterior mean and variance."""
    pull: np.ndarray
    """That likelihood's mean times its precision."""
    skew: np.ndarray
    """A rate near 1 has a one-sided likelihood. This is how far to lean `u` to follow it."""
    mu: np.ndarray
    sigma: np.ndarray
    uncertainty: np.ndarray
    """The posterior variances of `mu`, and below them of `log sigma`."""


def match_moments(
    mean: np.ndarray, variance: np.ndarray, skewness: np.ndarray, centre: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The precision, pull and skew that turn a normal prior into a posterior with these moments."""
    precision = (1 / variance - spread**-2).clip(0)
    return precision, mean * (precision + spread**-2) - centre / spread**2, (skewness / 2).clip(-0.8, 0.8)


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    model, shape = agent.model, (subject.max() + 1, len(agent.model.ranges))
    mean, variance, skewness = np.zeros(shape), np.ones(shape), np.zeros(shape)
    mu, sigma = np.zeros(shape[1]), np.ones(shape[1])
    for p in [*range(shape[1])] * SWEEPS:
        unit = np.repeat(phi_approx(mean)[None, subject], len(GRID), axis=0)
        unit[..., p] = phi_approx(GRID)
        profile = np.zeros((len(GRID), shape[0]))
        np.add.at(profile, (slice(None), subject), agent.log_likelihood(model.low + model.width * unit))
        for _ in range(EM_STEPS):
            mu[p] = mean[:, p].sum() / (shape[0] + sigma[p] ** 2)
            scatter = np.sum((mean[:, p] - mu[p]) ** 2 + variance[:, p])
            sigma[p] = np.sqrt((scatter + 1) / (shape[0] + 1)).clip(STEP, 3)
            weight = softmax(profile - 0.5 * ((GRID - mu[p]) / sigma[p]) ** 2, axis=0)
            mean[:, p] = np.sum(weight * GRID, axis=0)
            variance[:, p] = np.sum(weight * (GRID - mean[:, p]) ** 2, axis=0) + STEP**2 / 12
        skewness[:, p] = np.sum(weight * (GRID - mean[:, p]) ** 3, axis=0) / variance[:, p] ** 1.5
    scores = np.hstack([(mean - mu) / sigma**2, ((mean - mu) ** 2 + variance) / sigma**2 - 1])
    uncertainty = np.diag(np.linalg.inv(scores.T @ scores + np.eye(2 * len(mu)))).reshape(2, -1)
    return Approximation(*match_moments(mean, variance, skewness, mu, sigma), mu, sigma, uncertainty)
