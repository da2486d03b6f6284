"""A quick approximation to each subject's posterior, which chooses the parameterisation.

The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from trialwise.inference import density
from trialwise.inference.link import natural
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
    mu_error: np.ndarray
    """The posterior standard deviation of `mu`."""
    sigma_error: np.ndarray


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


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    """Monte Carlo EM: importance samples give each subject's moments, and those give the population."""
    model, count, size = agent.model, subject.max() + 1, len(agent.model.ranges)
    sobol, points = qmc.Sobol(size, rng=0), 256 if size < 4 else 512
    mean, covariance = np.zeros((count, size)), np.tile(np.eye(size), (count, 1, 1))
    mu, sigma = np.zeros(size), np.ones(size)
    for _ in range(ROUNDS):
        eta, proposed = propose(mean, covariance, mu, sigma, ndtri(sobol.random(points)).T)
        theta = natural(eta.transpose(2, 0, 1), model.low, model.width)[:, subject]
        heights = -proposed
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
    scores = np.hstack([(mean - mu) / sigma**2, ((mean - mu) ** 2 + variance) / sigma**2 - 1])
    errors = np.sqrt(np.diag(np.linalg.inv(scores.T @ scores + np.eye(2 * size))))
    return Approximation(
        *match(mean, variance, skewness, mu, sigma), mu, sigma, errors[:size], sigma * errors[size:]
    )


def approximate_from_draws(points: np.ndarray, layout: density.Layout) -> Approximation:
    """From an earlier run, which sees the whole of a long ridge where EM stops at one place on it."""
    place, arrays = density.compiled(density.place), tuple(layout)
    moments, population = np.zeros((7, *layout.pull.shape)), []
    for point in points:
        _, sigma, _, steps = place(point, arrays, len(layout.subject))
        centre, spread, leant, z = steps[:4]
        eta = centre + spread * z
        moments += [centre, spread * spread, eta, eta * eta, leant, leant * leant, leant * leant * leant]
        population.append([density.unpack(point, layout)[0], sigma.mean(axis=1)])
    centre, scatter, mean, square, first, second, third = moments.transpose(0, 2, 1) / len(points)
    skewness = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    return Approximation(
        *match(mean, square - mean**2, skewness, centre, np.sqrt(scatter)),
        *np.mean(population, axis=0),
        *np.std(population, axis=0),
    )
