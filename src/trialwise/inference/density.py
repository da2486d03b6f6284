"""The hierarchical posterior's log density and gradient. Mirrors `stan/include/hierarchy.stan`.

A point holds `mu`, `log sigma`, `gamma` and `u`, in Stan's order.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from trialwise.inference.link import phi_approx, phi_approx_slope
from trialwise.models.compiled.jit import specialise

register_jitable(phi_approx)
register_jitable(phi_approx_slope)

SCORE: Any = None  # the learner's loop, set at compile time
MEAN_ROOT = 1.35  # of sqrt(1 + u^2) for a standard normal u


class Layout(NamedTuple):
    """The data block of the Stan program, less the trials. Indices count from 0."""

    subject: np.ndarray
    group: np.ndarray
    affected: np.ndarray
    x: np.ndarray
    x_mean: np.ndarray
    low: np.ndarray
    width: np.ndarray
    mu_mean: np.ndarray
    mu_sd: np.ndarray
    sigma_sd: np.ndarray
    gamma_sd: np.ndarray
    precision: np.ndarray
    pull: np.ndarray
    skew: np.ndarray


@register_jitable
def lean(u: float, skew: float) -> tuple[float, float, float]:
    """Stretch one tail of `u` and shorten the other. Also the first and second derivatives."""
    root = np.sqrt(1 + u * u)
    return u + skew * (root - MEAN_ROOT), 1 + skew * u / root, skew / root**3


@register_jitable
def unpack(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    subjects, count = h.pull.shape
    end = len(point) - subjects * count
    start = end - len(h.affected)
    return (
        point[:count],
        point[count:start].reshape(count, -1),
        point[start:end],
        point[end:].reshape(count, -1),
    )


@register_jitable
def place(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each sequence's parameters before the transform, and the steps on the way there."""
    mu, log_sigma, gamma, u = unpack(point, h)
    sigma = np.exp(log_sigma)
    z, scale, pull = np.empty_like(u), np.empty_like(u), np.empty_like(u)
    eta = np.empty((len(mu), len(h.subject)))
    for p in range(len(mu)):
        for i in range(u.shape[1]):
            centre, spread = mu[p], sigma[p, h.group[i]]
            for e in range(len(gamma)):
                centre += h.x_mean[i, e] * gamma[e] * (h.affected[e] == p)
            scale[p, i] = 1 / np.sqrt(1 + spread * spread * h.precision[i, p])
            pull[p, i] = h.pull[i, p] - h.precision[i, p] * centre
            z[p, i] = scale[p, i] * (lean(u[p, i], h.skew[i, p])[0] + scale[p, i] * spread * pull[p, i])
        for s, i in enumerate(h.subject):
            eta[p, s] = mu[p] + sigma[p, h.group[i]] * z[p, i]
    for e in range(len(gamma)):
        for s in range(len(h.subject)):
            eta[h.affected[e], s] += h.x[s, e] * gamma[e]
    return eta, sigma, z, scale, pull


def log_density(point: np.ndarray, arrays: tuple, trials: tuple) -> tuple[float, np.ndarray]:
    h = Layout(*arrays)
    data, lengths, mapping, fixed = trials
    mu, log_sigma, gamma, u = unpack(point, h)
    eta, sigma, z, scale, pull = place(point, h)
    unit, theta = np.empty_like(eta), np.zeros((len(mu), lengths.size))
    for p in range(len(mu)):
        for s in range(len(h.subject)):
            unit[p, s] = phi_approx(eta[p, s])
            theta[p, s] = h.low[p] + h.width[p] * unit[p, s]
    scored = SCORE(data, lengths, mapping, fixed, theta, np.empty((0, 0)))
    total = scored[0, : len(h.subject)].sum()

    gradient = np.zeros_like(point)
    d_mu, d_log_sigma, d_gamma, d_u = unpack(gradient, h)
    for p in range(len(mu)):
        d_shift = np.zeros(u.shape[1])
        for s, i in enumerate(h.subject):
            d_eta = scored[1 + p, s] * h.width[p] * phi_approx_slope(eta[p, s], unit[p, s])
            d_shift[i] += d_eta
            for e in range(len(gamma)):
                d_gamma[e] += d_eta * h.x[s, e] * (h.affected[e] == p)
        for i, g in enumerate(h.group):
            spread, variance = sigma[p, g], scale[p, i] ** 2
            leant, slope, bend = lean(u[p, i], h.skew[i, p])
            total += np.log(scale[p, i] * slope) - 0.5 * z[p, i] ** 2
            d_z = spread * d_shift[i] - z[p, i]
            d_u[p, i] = d_z * scale[p, i] * slope + bend / slope
            d_centre = -d_z * variance * spread * h.precision[i, p]
            z_by_log_sigma = spread * variance * (2 * variance - 1) * pull[p, i]
            z_by_log_sigma -= leant * scale[p, i] * (1 - variance)
            d_log_sigma[p, g] += d_shift[i] * spread * z[p, i] + d_z * z_by_log_sigma - (1 - variance)
            d_mu[p] += d_shift[i] + d_centre
            for e in range(len(gamma)):
                d_gamma[e] += d_centre * h.x_mean[i, e] * (h.affected[e] == p)

        total -= 0.5 * ((mu[p] - h.mu_mean[p]) / h.mu_sd[p]) ** 2
        d_mu[p] -= (mu[p] - h.mu_mean[p]) / h.mu_sd[p] ** 2
        for g in range(sigma.shape[1]):
            total += log_sigma[p, g] - 0.5 * (sigma[p, g] / h.sigma_sd[p]) ** 2
            d_log_sigma[p, g] += 1 - (sigma[p, g] / h.sigma_sd[p]) ** 2
    for e, p in enumerate(h.affected):
        total -= 0.5 * (gamma[e] / h.gamma_sd[p]) ** 2
        d_gamma[e] -= gamma[e] / h.gamma_sd[p] ** 2
    return total, gradient


def natural(points: np.ndarray, arrays: tuple) -> np.ndarray:
    """Each point's parameters, by sequence, on their natural scale."""
    h = Layout(*arrays)
    theta = np.empty((len(points), len(h.subject), len(h.low)))
    for draw in range(len(points)):
        eta = place(points[draw], h)[0]
        for s in range(len(h.subject)):
            for p in range(len(h.low)):
                theta[draw, s, p] = h.low[p] + h.width[p] * phi_approx(eta[p, s])
    return theta


@cache
def compiled(function: Any, score: Any = None) -> Any:
    return specialise(function, score.py_func.__qualname__ if score else "any", SCORE=score)
