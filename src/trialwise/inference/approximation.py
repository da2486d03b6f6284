"""A quick approximation to each subject's posterior, which chooses the parameterisation.

The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, ndtri, softmax
from scipy.stats import qmc

from trialwise.inference.link import natural
from trialwise.inference.modes import Twins, by_subject, find_twins
from trialwise.models.agent import Agent

ROUNDS, EM_STEPS, TWIN_ROUNDS = 12, 5, 3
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
    mu_error: np.ndarray
    """The posterior standard deviation of `mu`."""
    sigma_error: np.ndarray
    twins: Twins
    """The rows of `precision`, `pull` and `skew` end with their second views."""


def match(
    mean: np.ndarray, variance: np.ndarray, skewness: np.ndarray, mu: np.ndarray, sigma: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `precision`, `pull` and `skew` that give subjects' posteriors these moments."""
    precision = (1 / variance - sigma**-2).clip(0)
    return precision, mean * (precision + sigma**-2) - mu / sigma**2, (skewness / 2).clip(-0.8, 0.8)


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


def weights(heights: np.ndarray, eta: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    weight = heights + log_normal(eta, mu, sigma)
    return softmax(np.minimum(weight, np.partition(weight, -FEWEST_POINTS)[:, [-FEWEST_POINTS]]), axis=1)[
        ..., None
    ]


def moments(eta: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = eta @ weight
    return mean[..., 0], (eta - mean) @ ((eta - mean).mT * weight) + 1e-6 * np.eye(eta.shape[1])


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    """Monte Carlo EM: importance samples give each subject's moments, and those give the population."""
    model, count, size = agent.model, subject.max() + 1, len(agent.model.ranges)
    sobol, points = qmc.Sobol(size, rng=0), 256 if size < 4 else 512
    mean, covariance = np.zeros((count, size)), np.tile(np.eye(size), (count, 1, 1))
    mu, sigma = np.zeros(size), np.ones(size)

    def sample(agent: Agent, view: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eta, proposed = propose(mean, covariance, mu, sigma, ndtri(sobol.random(points)).T)
        theta = natural(eta.transpose(2, 0, 1), model.low, model.width)[:, view]
        return eta, by_subject(agent.log_likelihood(theta), view).T - proposed

    for _ in range(ROUNDS):
        eta, heights = sample(agent, subject)
        for _ in range(EM_STEPS):
            weight = weights(heights, eta, mu, sigma)
            mean, square = (eta @ weight)[..., 0], (eta**2 @ weight)[..., 0]
            mu = mean.sum(axis=0) / (count + sigma**2)
            scatter = np.sum(square - 2 * mean * mu + mu**2, axis=0)
            # The second term stands for the prior, and keeps sigma off zero.
            sigma = np.sqrt((scatter + sigma**2 * (1 - sigma**2 / 4).clip(0)) / count).clip(0.05, 4)
        mean, covariance = moments(eta, weight)
    scores = np.hstack([(mean - mu) / sigma**2, (square - 2 * mean * mu + mu**2) / sigma**2 - 1])
    errors = np.sqrt(np.diag(np.linalg.inv(scores.T @ scores + np.eye(2 * size))))

    # With the population fixed, each mode of a subject with two is now fitted on its own side of the gate.
    twins, summits = find_twins(agent, subject, mu, sigma)
    (copied, view), paired = twins.copy_sequences(subject), twins.views(count)
    viewed, sides = agent.with_copies(copied), np.array([-1, 1])[:, None, None]
    mean, covariance = (np.concatenate([x, x[twins.twin]]) for x in (mean, covariance))
    mean[paired], covariance[paired] = summits, np.diag(sigma**2 / 8)
    for _ in range(TWIN_ROUNDS if len(paired) else 0):
        eta, heights = sample(viewed, view)
        odds = np.sum(twins.gate[..., None] * eta[paired].reshape(2, -1, size, points), axis=2)
        heights[paired] += log_expit(sides * (odds + twins.gate_offset[:, None])).reshape(-1, points)
        weight = weights(heights, eta, mu, sigma)
        mean, covariance = moments(eta, weight)

    variance, offset = np.diagonal(covariance, axis1=1, axis2=2), eta - mean[..., None]
    skewness = ((offset**2 * offset) @ weight)[..., 0] / variance**1.5
    sites = match(mean, variance, skewness, mu, sigma)
    return Approximation(*sites, mu, sigma, errors[:size], sigma * errors[size:], twins)
