"""The hierarchical posterior's log density and gradient. Mirrors `stan/include/hierarchy.stan`.

A point holds `mu`, `raw_sigma`, `gamma` and `u`, in Stan's order.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from trialwise.inference.link import phi_approx, phi_approx_slope
from trialwise.models.compiled.jit import specialise

register_jitable(phi_approx)
register_jitable(phi_approx_slope)

# Compiled functions, set at compile time. Only SCORE, the learner's loop, differs between models.
PLACE: Any = None
SCORE: Any = None
PULL_BACK: Any = None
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
    sigma_error: np.ndarray
    precision: np.ndarray
    pull: np.ndarray
    skew: np.ndarray


@register_jitable
def unpack(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count, subjects = h.pull.shape
    end = len(point) - subjects * count
    start = end - len(h.affected)
    return (
        point[:count],
        point[count:start].reshape(count, -1),
        point[start:end],
        point[end:].reshape(count, -1),
    )


@register_jitable
def steps_of(steps: np.ndarray, p: int) -> tuple[np.ndarray, ...]:
    """One parameter's rows, taken singly so that the compiler knows them to be contiguous."""
    return steps[0, p], steps[1, p], steps[2, p], steps[3, p], steps[4, p], steps[5, p], steps[6, p]


def place(point: np.ndarray, arrays: tuple, columns: int) -> tuple[np.ndarray, ...]:
    """Each sequence's parameters, padded to `columns`, then `sigma` and the steps on the way there."""
    h = Layout(*arrays)
    mu, raw_sigma, gamma, u = unpack(point, h)
    count, subjects = u.shape
    sigma, theta = np.empty_like(raw_sigma), np.zeros((count, columns))
    steepness, steps = np.empty_like(theta), np.empty((7, count, subjects))
    for p in range(count):
        centre, spread, leant, z, root, scale, pull = steps_of(steps, p)
        for g in range(sigma.shape[1]):
            sigma[p, g] = h.sigma_error[p] * np.logaddexp(0.0, raw_sigma[p, g])
        for i in range(subjects):
            centre[i] = mu[p]
            for e in range(len(gamma)):
                centre[i] += h.x_mean[i, e] * gamma[e] * (h.affected[e] == p)
            spread[i], pull[i] = sigma[p, h.group[i]], h.pull[p, i] - h.precision[p, i] * centre[i]
        for i in range(subjects):
            root[i] = np.sqrt(1 + u[p, i] * u[p, i])
        for i in range(subjects):
            scale[i] = 1 / np.sqrt(1 + spread[i] * spread[i] * h.precision[p, i])
        for i in range(subjects):
            leant[i] = u[p, i] + h.skew[p, i] * (root[i] - MEAN_ROOT)
            z[i] = scale[i] * (leant[i] + scale[i] * spread[i] * pull[i])
        for s, i in enumerate(h.subject):
            eta = mu[p] + spread[i] * z[i]
            for e in range(len(gamma)):
                eta += h.x[s, e] * gamma[e] * (h.affected[e] == p)
            unit = phi_approx(eta)
            theta[p, s] = h.low[p] + h.width[p] * unit
            steepness[p, s] = h.width[p] * phi_approx_slope(eta, unit)
    return theta, sigma, steepness, steps


def pull_back(
    point: np.ndarray, arrays: tuple, placed: tuple, scored: np.ndarray
) -> tuple[float, np.ndarray]:
    """Adds the priors and Jacobians to the likelihood, and carries its gradient back to the point."""
    h, (_, sigma, steepness, steps) = Layout(*arrays), placed
    mu, raw_sigma, gamma, u = unpack(point, h)
    total, gradient = scored[0, : len(h.subject)].sum(), np.zeros_like(point)
    d_mu, d_raw_sigma, d_gamma, d_u = unpack(gradient, h)
    for p in range(len(mu)):
        _, spread, _, z, root, scale, pull = steps_of(steps, p)
        d_shift, d_sigma, jacobian = np.zeros(len(z)), np.zeros(sigma.shape[1]), 1.0
        for s, i in enumerate(h.subject):
            d_eta = scored[1 + p, s] * steepness[p, s]
            d_shift[i] += d_eta
            for e in range(len(gamma)):
                d_gamma[e] += d_eta * h.x[s, e] * (h.affected[e] == p)
        for i, g in enumerate(h.group):
            variance, lean = scale[i] * scale[i], root[i] + h.skew[p, i] * u[p, i]
            inverse = 1 / (root[i] * root[i] * lean)
            slope, shrinkage = lean * lean * root[i] * inverse, variance * spread[i] * h.precision[p, i]
            total -= 0.5 * z[i] * z[i]
            jacobian *= scale[i] * slope
            if not 1e-200 < jacobian < 1e200:  # logarithms are dear, so take few
                total, jacobian = total + np.log(jacobian), 1.0
            d_z = spread[i] * d_shift[i] - z[i]
            d_u[p, i] = d_z * scale[i] * slope + h.skew[p, i] * inverse
            z_by_sigma = variance * variance * pull[i] - shrinkage * z[i]
            d_sigma[g] += d_shift[i] * z[i] + d_z * z_by_sigma - shrinkage
            d_mu[p] += d_shift[i] - d_z * shrinkage
            for e in range(len(gamma)):
                d_gamma[e] -= d_z * shrinkage * h.x_mean[i, e] * (h.affected[e] == p)

        total += np.log(jacobian) - 0.5 * ((mu[p] - h.mu_mean[p]) / h.mu_sd[p]) ** 2
        d_mu[p] -= (mu[p] - h.mu_mean[p]) / h.mu_sd[p] ** 2
        for g in range(len(d_sigma)):
            log_slope = -np.logaddexp(0.0, -raw_sigma[p, g])
            total += log_slope - 0.5 * (sigma[p, g] / h.sigma_sd[p]) ** 2
            d_sigma[g] -= sigma[p, g] / h.sigma_sd[p] ** 2
            d_raw_sigma[p, g] = 1 + np.exp(log_slope) * (h.sigma_error[p] * d_sigma[g] - 1)
    for e, p in enumerate(h.affected):
        total -= 0.5 * (gamma[e] / h.gamma_sd[p]) ** 2
        d_gamma[e] -= gamma[e] / h.gamma_sd[p] ** 2
    return total, gradient


def log_density(point: np.ndarray, arrays: tuple, trials: tuple) -> tuple[float, np.ndarray]:
    data, lengths, mapping, fixed = trials
    placed = PLACE(point, arrays, lengths.size)
    return PULL_BACK(point, arrays, placed, SCORE(data, lengths, mapping, fixed, placed[0], np.empty((0, 0))))


@cache
def compiled(function: Any) -> Any:
    return specialise(function, "any")


@cache
def compiled_log_density(score: Any) -> Any:
    parts = {"PLACE": compiled(place), "SCORE": score, "PULL_BACK": compiled(pull_back)}
    return specialise(log_density, score.py_func.__qualname__, **parts)
