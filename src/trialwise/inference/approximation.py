"""A quick approximation to each subject's posterior, which chooses the parameterisation.

The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from trialwise.inference.agent import Agent
from trialwise.inference.importance import Cloud
from trialwise.inference.modes import Splits, find_splits

ROUNDS, EM_STEPS, SPLIT_ROUNDS = 12, 5, 3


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
    splits: Splits
    """The rows of `precision`, `pull` and `skew` end with their second parts."""

    def with_splits(self, splits: Splits, sites: Iterable[np.ndarray], subjects: int) -> "Approximation":
        """`sites` hold the `precision`, `pull` and `skew` of the split subjects' two parts."""
        whole = [
            np.concatenate([x[:subjects], x[splits.split]]) for x in (self.precision, self.pull, self.skew)
        ]
        for x, own in zip(whole, sites, strict=True):
            x[splits.parts(subjects)] = own
        return self._replace(precision=whole[0], pull=whole[1], skew=whole[2], splits=splits)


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


def sites_of(cloud: Cloud, mu: np.ndarray, sigma: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    variance, offset = np.diagonal(cloud.covariance, axis1=1, axis2=2), cloud.eta - cloud.mean[..., None]
    return match(cloud.mean, variance, cloud.average(offset**2 * offset) / variance**1.5, mu, sigma)


def fit_parts(
    splits: Splits, summits: np.ndarray, agent: Agent, subject: np.ndarray, mu: np.ndarray, sigma: np.ndarray
) -> Cloud:
    """Fits each of a split subject's two parts to its own side of the gate."""
    own, count = np.flatnonzero(np.isin(subject, splits.split)), len(splits.split)
    scorer, part = agent.taking(np.tile(own, 2)), np.searchsorted(splits.split, subject[own])
    cloud, sides = Cloud(2 * count, len(mu)), np.array([-1, 1])[:, None, None]
    cloud.mean[:], cloud.covariance[:] = summits, np.diag(sigma**2 / 8)
    for _ in range(SPLIT_ROUNDS):
        cloud.draw(scorer, np.concatenate([part, part + count]), mu, sigma)
        eta = cloud.eta.reshape(2, count, len(mu), cloud.points)
        odds = np.sum(splits.gate[..., None] * eta, axis=2) + splits.gate_offset[:, None]
        cloud.heights += log_expit(sides * odds).reshape(-1, cloud.points)
        cloud.weigh(mu, sigma)
        cloud.settle()
    return cloud


def approximate(agent: Agent, subject: np.ndarray) -> Approximation:
    cloud = Cloud(subject.max() + 1, len(agent.model.ranges))
    mu, sigma, mu_error, sigma_error = fit_population(cloud, agent, subject)
    splits, summits = find_splits(agent, subject, mu, sigma)
    guess = Approximation(*sites_of(cloud, mu, sigma), mu, sigma, mu_error, sigma_error, splits)
    if not len(splits.split):
        return guess
    parts = fit_parts(splits, summits, agent, subject, mu, sigma)
    return guess.with_splits(splits, sites_of(parts, mu, sigma), len(cloud.mean))
