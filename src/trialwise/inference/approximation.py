"""A quick approximation to each subject's posterior, which chooses the parameterisation.

Monte Carlo EM: importance samples of each subject's parameters give their moments, and those give the
population. The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from trialwise.inference.link import phi_approx
from trialwise.models.agent import Agent

ROUNDS, EM_STEPS = 12, 5
FEWEST_POINTS = 16
"""That carry a subject's weight, so that a proposal cannot collapse on one lucky point."""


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


def propose(
    mean: np.ndarray, covariance: np.ndarray, mu: np.ndarray, sigma: np.ndarray, normal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Subjects x parameters x points, half of them from the population, and their log density."""
    root, half = np.linalg.cholesky(1.5 * covariance), normal.shape[1] // 2
    wide = np.broadcast_to((mu + 1.2 * sigma * normal[:, half:].T).T, (*mean.shape, half))
    eta = np.concatenate([mean[..., None] + root @ normal[:, :half], wide], axis=-1)
    near = (
        -0.5 * np.sum((np.linalg.inv(root) @ (eta - mean[..., None])) ** 2, axis=1)
        - np.linalg.slogdet(root)[1][:, None]
    )
    return eta, np.logaddexp(near, log_normal(eta, mu, 1.2 * sigma))


def log_normal(eta: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    return -0.5 * sigma**-2 @ (eta - mu[:, None]) ** 2 - np.log(sigma).sum()


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    model, count, size = agent.model, subject.max() + 1, len(agent.model.ranges)
    sobol, points = qmc.Sobol(size, rng=0), 256 if size < 4 else 512
    mean, covariance = np.zeros((count, size)), np.tile(np.eye(size), (count, 1, 1))
    mu, sigma = np.zeros(size), np.ones(size)
    for _ in range(ROUNDS):
        eta, density = propose(mean, covariance, mu, sigma, ndtri(sobol.random(points)).T)
        theta = model.low + model.width * phi_approx(eta.clip(-15, 15)).transpose(2, 0, 1)[:, subject]
        heights = -density
        np.add.at(heights, subject, agent.log_likelihood(theta).T)
        for _ in range(EM_STEPS):
            weight = heights + log_normal(eta, mu, sigma)
            weight = softmax(
                np.minimum(weight, np.partition(weight, -FEWEST_POINTS)[:, [-FEWEST_POINTS]]), axis=1
            )[..., None]
            mean, square = (eta @ weight)[..., 0], (eta**2 @ weight)[..., 0]
            mu = mean.sum(axis=0) / (count + sigma**2)
            scatter = np.sum(square - 2 * mean * mu + mu**2, axis=0)
            # The second term stands for the prior, and keeps sigma off zero.
            sigma = np.sqrt((scatter + sigma**2 * (1 - sigma**2 / 4).clip(0)) / count).clip(0.05, 4)
        offset = eta - mean[..., None]
        covariance = offset @ (offset.transpose(0, 2, 1) * weight) + 1e-6 * np.eye(size)
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    skewness = ((offset**2 * offset) @ weight)[..., 0] / variance**1.5
    precision = (1 / variance - sigma**-2).clip(0)
    pull = mean * (precision + sigma**-2) - mu / sigma**2
    scores = np.hstack([(mean - mu) / sigma**2, ((mean - mu) ** 2 + variance) / sigma**2 - 1])
    uncertainty = np.diag(np.linalg.inv(scores.T @ scores + np.eye(2 * size))).reshape(2, -1)
    return Approximation(precision, pull, (skewness / 2).clip(-0.8, 0.8), mu, sigma, uncertainty)
