"""A quick approximation to each subject's posterior, which chooses the parameterisation.

The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from trialwise.inference.importance import Cloud
from trialwise.inference.modes import Twins, find_twins
from trialwise.models.agent import Agent

ROUNDS, EM_STEPS, TWIN_ROUNDS = 12, 5, 3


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


def fit_population(cloud: Cloud, agent: Agent, subject: np.ndarray) -> tuple[np.ndarray, ...]:
    """`mu`, `sigma` and their errors, by Monte Carlo EM."""
    count, size = cloud.mean.shape
    mu, sigma = np.zeros(size), np.ones(size)
    for _ in range(ROUNDS):
        cloud.draw(agent, subject, mu, sigma)
        for _ in range(EM_STEPS):
            cloud.weigh(mu, sigma)
            mean, square = cloud.average(cloud.eta), cloud.average(cloud.eta**2)
            mu = mean.sum(axis=0) / (count + sigma**2)
            scatter = square - 2 * mean * mu + mu**2
            # The second term stands for the prior, and keeps sigma off zero.
            sigma = np.sqrt((scatter.sum(axis=0) + sigma**2 * (1 - sigma**2 / 4).clip(0)) / count).clip(
                0.05, 4
            )
        cloud.settle()
    scores = np.hstack([(mean - mu) / sigma**2, scatter / sigma**2 - 1])
    errors = np.sqrt(np.diag(np.linalg.inv(scores.T @ scores + np.eye(2 * size))))
    return mu, sigma, errors[:size], sigma * errors[size:]


def fit_twins(cloud: Cloud, agent: Agent, subject: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> Twins:
    """Adds the second views to the cloud, and fits each of a subject's two to its own side of the gate."""
    twins, summits = find_twins(agent, subject, mu, sigma)
    (copied, view), paired = twins.copy_sequences(subject), twins.views(len(cloud.mean))
    viewed, sides = agent.with_copies(copied), np.array([-1, 1])[:, None, None]
    cloud.mean, cloud.covariance = (
        np.concatenate([x, x[twins.twin]]) for x in (cloud.mean, cloud.covariance)
    )
    cloud.mean[paired], cloud.covariance[paired] = summits, np.diag(sigma**2 / 8)
    for _ in range(TWIN_ROUNDS if len(paired) else 0):
        cloud.draw(viewed, view, mu, sigma)
        eta = cloud.eta[paired].reshape(2, -1, len(mu), cloud.points)
        odds = np.sum(twins.gate[..., None] * eta, axis=2) + twins.gate_offset[:, None]
        cloud.heights[paired] += log_expit(sides * odds).reshape(-1, cloud.points)
        cloud.weigh(mu, sigma)
        cloud.settle()
    return twins


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    cloud = Cloud(subject.max() + 1, len(agent.model.ranges))
    mu, sigma, mu_error, sigma_error = fit_population(cloud, agent, subject)
    twins = fit_twins(cloud, agent, subject, mu, sigma)
    variance, offset = np.diagonal(cloud.covariance, axis1=1, axis2=2), cloud.eta - cloud.mean[..., None]
    sites = match(cloud.mean, variance, cloud.average(offset**2 * offset) / variance**1.5, mu, sigma)
    return Approximation(*sites, mu, sigma, mu_error, sigma_error, twins)
