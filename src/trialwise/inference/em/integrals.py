"""Each sequence's likelihood against a normal prior, by importance sampling at quasi-random points."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from trialwise.inference.agent import Agent
from trialwise.inference.em.normal import Curves, outer
from trialwise.inference.link import natural

BITS = 16
NORMAL = ndtri((np.arange(2**BITS) + 0.5) / 2**BITS)
NEAR, WIDE, WIDE_SHARE = 1.15, 1.25, 0.25
"""Most points follow the last posterior. The others follow the prior, so that no mode is out of reach."""
SHARPEST = 1e10
"""A posterior's precision over its prior's. Beyond it, rounding could make a variance negative."""
BATCH = 2**16
"""Points that are held at once."""


@cache
def net(size: int, points: int) -> np.ndarray:
    return (qmc.Sobol(size, rng=0).random(points).T * 2**BITS).astype(np.uint16)


class Cloud(NamedTuple):
    """Weighted points for some sequences. Arrays end in an axis of points."""

    prior_mean: np.ndarray
    prior_root: np.ndarray
    mean: np.ndarray
    root: np.ndarray
    """With `mean`, the posterior that the last curves give, in units of the prior."""
    y: np.ndarray
    """The points, in units of that posterior."""
    theta: np.ndarray
    log_weights: np.ndarray
    control: np.ndarray
    """The weights if the last curves were exact. Their known answer cancels much of the points' error."""

    def eta(self) -> np.ndarray:
        return self.prior_mean[..., None] + self.prior_root @ (self.mean[..., None] + self.root @ self.y)

    def log_integral(self) -> np.ndarray:
        top = self.log_weights.max(axis=1)
        return top + np.log(np.exp(self.log_weights - top[:, None]).sum(axis=1) / self.control.sum(axis=1))

    def weights(self) -> np.ndarray:
        """The largest are capped, so that the next points cannot collapse on a lucky few."""
        rank = 2 * self.y.shape[1] + 6
        cap = np.minimum(np.partition(self.log_weights, -rank)[:, -rank] + 2, self.log_weights.max(axis=1))
        weights = np.exp((self.log_weights - cap[:, None]).clip(max=0))
        return weights / weights.sum(axis=1, keepdims=True)

    def moments(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weighted = self.y * (weights / weights.sum(axis=1, keepdims=True))[:, None]
        mean = weighted.sum(axis=2)
        return mean, weighted @ self.y.mT - outer(mean)

    def resample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` x sequences x parameters: the points, each as often as its weight asks."""
        rows = np.arange(len(self.y))[:, None]
        marks = rows + (np.arange(count) + rng.random(rows.shape)) / count
        picked = np.searchsorted(self.weights().cumsum(), marks) - rows * self.y.shape[2]
        return self.theta[rows.T, :, rng.permuted(picked.clip(0, self.y.shape[2] - 1), axis=1).T]

    def curves(self) -> Curves:
        """Those that give the same integral, posterior mean and covariance."""
        (mean, covariance), (offset, scatter) = self.moments(self.weights()), self.moments(self.control)
        correction = self.root @ np.linalg.inv(np.linalg.cholesky(scatter))
        mean = self.mean + np.matvec(correction, mean - offset)
        variances, axes = np.linalg.eigh(correction @ covariance @ correction.mT)
        kept, along = variances.clip(1e-10, 1), np.vecmat(mean, axes)
        axes = np.linalg.inv(self.prior_root).mT @ axes
        precision, excess = ((axes * x[:, None]) @ axes.mT for x in (1 / kept - 1, variances - kept))
        pull, moved = np.matvec(axes, along / kept), np.matvec(precision, self.prior_mean)
        height = self.log_integral() - 0.5 * np.sum(along**2 / kept + np.log(kept), axis=1)
        return Curves(height - np.vecdot(pull + moved / 2, self.prior_mean), pull + moved, precision, excess)


class Points:
    """The same standard points at every call, so that the integrals are smooth in the population.

    Each sequence has its own scrambling of them, so that errors cancel over people.
    """

    def __init__(self, agent: Agent, count: int, seed: int = 0) -> None:
        self.count, sequences, size = count, len(agent.lengths), len(agent.model.ranges)
        self.shifts = np.random.default_rng(seed).integers(
            2**BITS, size=(sequences, size, 1), dtype=np.uint16
        )
        step = max(BATCH // count, 16)
        self.batches = [
            (rows, agent.taking(rows)) for rows in (slice(i, i + step) for i in range(0, sequences, step))
        ]

    def clouds(self, mean: np.ndarray, covariance: np.ndarray, curves: Curves) -> Iterator[Cloud]:
        for rows, agent in self.batches:
            normal = NORMAL[net(mean.shape[1], self.count) ^ self.shifts[rows]]
            yield draw(agent, normal, mean[rows], covariance[rows], curves.pull[rows], curves.precision[rows])

    def curves(self, mean: np.ndarray, covariance: np.ndarray, curves: Curves) -> Curves:
        return Curves.joined(cloud.curves() for cloud in self.clouds(mean, covariance, curves))


def draw(
    agent: Agent,
    normal: np.ndarray,
    prior_mean: np.ndarray,
    prior_covariance: np.ndarray,
    pull: np.ndarray,
    precision: np.ndarray,
) -> Cloud:
    size, wide = normal.shape[1], int(WIDE_SHARE * normal.shape[2])
    prior_root = np.linalg.cholesky(prior_covariance)
    sharpness, axes = np.linalg.eigh(prior_root.mT @ precision @ prior_root)
    covariance = (axes / (1 + sharpness.clip(0, SHARPEST))[:, None]) @ axes.mT
    mean = np.matvec(covariance, np.vecmat(pull - np.matvec(precision, prior_mean), prior_root))
    root, y = np.linalg.cholesky(covariance), NEAR * normal
    y[..., :wide] = np.linalg.inv(root) @ (WIDE * normal[..., :wide] - mean[..., None])
    x = mean[..., None] + root @ y

    model, volume = agent.model, np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1, keepdims=True)
    theta = natural(prior_mean[..., None] + prior_root @ x, model.low[:, None], model.width[:, None])
    log_lik = agent.log_likelihood(theta.transpose(2, 0, 1))
    agent.refuse_impossible(log_lik, theta.transpose(2, 0, 1))
    prior, near = (-0.5 * np.einsum("spk,spk->sk", v, v) for v in (x, y))
    proposed = np.log(
        (1 - WIDE_SHARE) / NEAR**size * np.exp(near / NEAR**2 - volume)
        + WIDE_SHARE / WIDE**size * np.exp(prior / WIDE**2)
    )
    log_weights = log_lik.T.clip(-1e9) + prior - proposed
    return Cloud(prior_mean, prior_root, mean, root, y, theta, log_weights, np.exp(near - volume - proposed))
