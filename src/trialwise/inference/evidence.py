"""One sequence's likelihood, integrated over a flat prior on the ranges.

Importance sampling on the logit scale, from a mixture of Student distributions that is fitted to the
integrand in a few rounds. A wide component stays in the mixture, so that no mode is out of reach.
Independently scrambled Sobol sequences give the estimate and its error.
"""

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri
from scipy.stats import chi2, qmc

from trialwise.inference.agent import Agent

FREEDOM, COMPONENTS, WIDE_SHARE, WIDE_SCALE = 5, 6, 0.1, 2.5
REPLICATES, FIRST, MOST = 8, 256, 4096
ERROR_PER_PARAMETER = 0.005


class Mixture(NamedTuple):
    shares: np.ndarray
    centres: np.ndarray
    roots: np.ndarray
    """Cholesky factors of the scale matrices."""

    def draw(self, base: np.ndarray) -> np.ndarray:
        """`base` holds a uniform number, then a standard Student vector."""
        which = np.searchsorted(self.shares.cumsum()[:-1], base[:, 0])
        return self.centres[which] + np.einsum("nij,nj->ni", self.roots[which], base[:, 1:])

    def densities(self, points: np.ndarray) -> np.ndarray:
        """Components x points, weighted by their shares."""
        k = points.shape[1]
        standard = np.linalg.inv(self.roots) @ (points.T - self.centres[:, :, None])
        distance = np.einsum("cin,cin->cn", standard, standard)
        constant = np.exp(lgamma((FREEDOM + k) / 2) - lgamma(FREEDOM / 2) - k / 2 * log(FREEDOM * pi))
        heights = constant * self.shares / np.diagonal(self.roots, axis1=1, axis2=2).prod(axis=1)
        return heights[:, None] * (1 + distance / FREEDOM) ** (-(FREEDOM + k) / 2)


def with_wide_component(shares: np.ndarray, centres: np.ndarray, scales: np.ndarray, wide: float) -> Mixture:
    k = centres.shape[1]
    return Mixture(
        np.append((1 - wide) * shares / shares.sum(), wide),
        np.vstack([centres, np.zeros(k)]),
        np.concatenate([np.linalg.cholesky(scales), WIDE_SCALE * np.eye(k)[None]]),
    )


def refit(points: np.ndarray, weights: np.ndarray, mixture: Mixture | None) -> Mixture:
    """One weighted EM step. Without a mixture, components start as slices along the widest direction."""
    # Capping the largest weights stops a component from collapsing on a few lucky points.
    weights = np.minimum(weights, np.partition(weights, -16)[-16]) + 1e-300
    weights /= weights.sum()
    centred = points - weights @ points
    overall = (centred.T * weights) @ centred + 1e-6 * np.eye(points.shape[1])
    if mixture is None:
        order = np.argsort(centred @ np.linalg.eigh(overall)[1][:, -1])
        slices = np.empty(len(points))
        slices[order] = (weights[order].cumsum() - weights[order] / 2) * COMPONENTS // 1
        owned = weights * (slices == np.arange(COMPONENTS)[:, None])
    else:
        densities = mixture.densities(points)[:-1]
        owned = weights * densities / densities.sum(axis=0)
    owned = owned + 0.005 * weights
    shares = owned.sum(axis=1)
    centres = owned @ points / shares[:, None]
    offsets = points.T - centres[:, :, None]
    scales = (offsets * owned[:, None]) @ offsets.transpose(0, 2, 1) / shares[:, None, None]
    return with_wide_component(shares, centres, scales + 0.01 * overall, WIDE_SHARE)


def base_points(dimensions: int, rng: np.random.Generator) -> np.ndarray:
    """Replicates x points, for `Mixture.draw`. The last replicate is kept for fitting the mixture."""
    uniform = np.stack(
        [qmc.Sobol(dimensions + 2, rng=rng).random(2 * MOST) for _ in range(REPLICATES + 1)]
    ).clip(1e-12)
    stretch = np.sqrt(FREEDOM / chi2.ppf(uniform[..., -1:], FREEDOM))
    return np.concatenate([uniform[..., :1], ndtri(uniform[..., 1:-1]) * stretch], axis=-1)


def integrate(
    single: Agent, theta: np.ndarray, peak: float, curvature: np.ndarray, base: np.ndarray
) -> tuple[float, float]:
    """The log evidence and its standard error, given the optimum."""
    model = single.model

    def sample(mixture: Mixture, base: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = mixture.draw(base)
        unit = expit(points)
        likelihood = np.exp(single.log_likelihood((model.low + model.width * unit)[:, None])[:, 0] - peak)
        return points, likelihood * (unit * (1 - unit)).prod(axis=1) / mixture.densities(points).sum(axis=0)

    unit = ((theta - model.low) / model.width).clip(1e-3, 0.98)
    slope = model.width * unit * (1 - unit)
    values, vectors = np.linalg.eigh(curvature * np.outer(slope, slope))
    local = (vectors / (np.abs(values) + 0.25)) @ vectors.T
    mixture = with_wide_component(np.ones(2), np.tile(logit(unit), (2, 1)), np.stack([local, 6 * local]), 0.4)
    for round_, fitting in enumerate(base[-1, : 4 * 512].reshape(4, 512, -1)):
        points, weights = sample(mixture, fitting)
        mixture = refit(points, weights, mixture if round_ > 1 else None)

    size = FIRST
    while True:
        # Each size has points of its own, so that no estimate uses those that shaped its mixture.
        points, weights = sample(mixture, base[:-1, size : 2 * size].reshape(-1, base.shape[-1]))
        means = weights.reshape(REPLICATES, -1).mean(axis=1)
        error = means.std(ddof=1) / means.mean() / np.sqrt(REPLICATES)
        if error < ERROR_PER_PARAMETER * len(theta) or size == MOST:
            return peak + np.log(means.mean()), error
        mixture, size = refit(points, weights, refit(points, weights, mixture)), 2 * size
