"""Importance samples of every subject's parameters, given a population."""

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from trialwise.inference.agent import Agent
from trialwise.inference.link import natural
from trialwise.inference.subjects import by_subject

FEWEST_POINTS = 16
"""That carry a subject's weight, so that a proposal cannot collapse on one lucky point."""


def log_normal(eta: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    return -0.5 * sigma**-2 @ (eta - mu[:, None]) ** 2 - np.log(sigma).sum()


class Cloud:
    """`eta` is subjects x parameters x points. Each new set is drawn around the last one's moments."""

    def __init__(self, count: int, size: int) -> None:
        self.sobol, self.points = qmc.Sobol(size, rng=0), 256 if size < 4 else 512
        self.mean, self.covariance = np.zeros((count, size)), np.tile(np.eye(size), (count, 1, 1))

    def draw(self, agent: Agent, subject: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> None:
        """Half of the points come from the population, so that no mode is out of reach."""
        normal, half, centre = ndtri(self.sobol.random(self.points)).T, self.points // 2, self.mean[..., None]
        root = np.linalg.cholesky(1.5 * self.covariance)
        wide = np.broadcast_to((mu + 1.2 * sigma * normal[:, half:].T).T, (*self.mean.shape, half))
        self.eta = np.concatenate([centre + root @ normal[:, :half], wide], axis=-1)
        distance = np.sum((np.linalg.inv(root) @ (self.eta - centre)) ** 2, axis=1)
        near = -0.5 * distance - np.linalg.slogdet(root)[1][:, None]
        proposed = np.logaddexp(near, log_normal(self.eta, mu, 1.2 * sigma))
        theta = natural(self.eta.transpose(2, 0, 1), agent.model.low, agent.model.width)[:, subject]
        log_lik = agent.log_likelihood(theta)
        agent.refuse_impossible(log_lik, theta)
        self.heights = by_subject(log_lik, subject).T.clip(-1e300) - proposed

    def weigh(self, mu: np.ndarray, sigma: np.ndarray) -> None:
        log_weight = self.heights + log_normal(self.eta, mu, sigma)
        cap = np.partition(log_weight, -FEWEST_POINTS)[:, [-FEWEST_POINTS]]
        self.weight = softmax(np.minimum(log_weight, cap), axis=1)[..., None]

    def average(self, values: np.ndarray) -> np.ndarray:
        return (values @ self.weight)[..., 0]

    def settle(self) -> None:
        self.mean = self.average(self.eta)
        offset = self.eta - self.mean[..., None]
        self.covariance = offset @ (offset.mT * self.weight) + 1e-6 * np.eye(offset.shape[1])
