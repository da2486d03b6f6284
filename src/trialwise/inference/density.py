"""The hierarchical posterior's log density and gradient. Mirrors `stan/include/hierarchy.stan`.

A point holds `mu`, `raw_sigma`, `gamma` and `u`, in Stan's order. A *view* takes a subject's `u` to its
parameters. A subject with two modes has two views, whose densities add. The second view has its own copies
of the sequences.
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
    twin: np.ndarray
    gate: np.ndarray
    gate_offset: np.ndarray


@register_jitable
def unpack(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count = len(h.low)
    end = len(point) - count * (len(h.group) - len(h.twin))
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
    return (
        steps[0, p],
        steps[1, p],
        steps[2, p],
        steps[3, p],
        steps[4, p],
        steps[5, p],
        steps[6, p],
        steps[7, p],
    )


def place(point: np.ndarray, arrays: tuple, columns: int) -> tuple[np.ndarray, ...]:
    """Each sequence's parameters, padded to `columns`, then `sigma` and the steps on the way there."""
    h = Layout(*arrays)
    mu, raw_sigma, gamma, u = unpack(point, h)
    count, subjects = u.shape
    sigma, theta = np.empty_like(raw_sigma), np.zeros((count, columns))
    steepness, steps = np.empty_like(theta), np.empty((8, count, len(h.group)))
    for p in range(count):
        centre, spread, leant, z, root, slope, scale, pull = steps_of(steps, p)
        for g in range(sigma.shape[1]):
            sigma[p, g] = h.sigma_error[p] * np.logaddexp(0.0, raw_sigma[p, g])
        for v, g in enumerate(h.group):
            centre[v], spread[v] = mu[p], sigma[p, g]
            for e in range(len(gamma)):
                centre[v] += h.x_mean[v, e] * gamma[e] * (h.affected[e] == p)
            own, skew = u[p, v if v < subjects else h.twin[v - subjects]], h.skew[p, v]
            root[v] = np.sqrt(1 + own * own)
            leant[v], slope[v] = own + skew * (root[v] - MEAN_ROOT), 1 + skew * own / root[v]
        for v in range(len(z)):
            scale[v] = 1 / np.sqrt(1 + spread[v] * spread[v] * h.precision[p, v])
        for v in range(len(z)):
            pull[v] = h.pull[p, v] - h.precision[p, v] * centre[v]
            z[v] = scale[v] * (leant[v] + scale[v] * spread[v] * pull[v])
        for s, v in enumerate(h.subject):
            eta = mu[p] + spread[v] * z[v]
            for e in range(len(gamma)):
                eta += h.x[s, e] * gamma[e] * (h.affected[e] == p)
            unit = phi_approx(eta)
            theta[p, s] = h.low[p] + h.width[p] * unit
            steepness[p, s] = h.width[p] * phi_approx_slope(eta, unit)
    return theta, sigma, steepness, steps


@register_jitable
def weigh(
    point: np.ndarray, arrays: tuple, steps: np.ndarray, log_lik: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The subjects' log density, each view's share of its subject, and the gates' part of the gradient."""
    h = Layout(*arrays)
    count, views = h.pull.shape
    heights, jacobian, shares, d_shift = (
        np.zeros(views),
        np.ones(views),
        np.ones(views),
        np.zeros((count, views)),
    )
    for p in range(count):
        _, _, _, z, _, slope, scale, _ = steps_of(steps, p)
        for v in range(views):
            heights[v] -= 0.5 * z[v] * z[v]
            jacobian[v] *= scale[v] * slope[v]
    heights += np.log(jacobian)
    for s, v in enumerate(h.subject):
        heights[v] += log_lik[s]
    subjects = views - len(h.twin)
    for k, first in enumerate(h.twin):
        second = subjects + k
        for v, sign in ((first, -1), (second, 1)):
            odds = h.gate_offset[k]
            for p in range(count):
                odds += h.gate[p, k] * (point[p] + steps[1, p, v] * steps[3, p, v])
            heights[v] -= np.logaddexp(0.0, -sign * odds)
            for p in range(count):
                d_shift[p, v] = sign * h.gate[p, k] / (1 + np.exp(sign * odds))
        both = np.logaddexp(heights[first], heights[second])
        shares[first], shares[second] = np.exp(heights[first] - both), np.exp(heights[second] - both)
        heights[first] = both
    return heights[:subjects].sum(), shares, d_shift


def pull_back(
    point: np.ndarray, arrays: tuple, placed: tuple, scored: np.ndarray
) -> tuple[float, np.ndarray]:
    """Adds the priors and Jacobians to the likelihood, and carries its gradient back to the point."""
    h, (_, sigma, steepness, steps), gradient = Layout(*arrays), placed, np.zeros_like(point)
    mu, raw_sigma, gamma, u = unpack(point, h)
    d_mu, d_raw_sigma, d_gamma, d_u = unpack(gradient, h)
    total, shares, d_shifts = weigh(point, arrays, steps, scored[0])
    for p in range(len(mu)):
        _, spread, _, z, root, slope, scale, pull = steps_of(steps, p)
        d_shift, d_sigma = d_shifts[p], np.zeros(sigma.shape[1])
        for s, v in enumerate(h.subject):
            d_eta = scored[1 + p, s] * steepness[p, s]
            d_shift[v] += d_eta
            for e in range(len(gamma)):
                d_gamma[e] += shares[v] * d_eta * h.x[s, e] * (h.affected[e] == p)
        for v, g in enumerate(h.group):
            share, variance, d_z = shares[v], scale[v] * scale[v], spread[v] * d_shift[v] - z[v]
            shrinkage, bend = (
                variance * spread[v] * h.precision[p, v],
                h.skew[p, v] / (root[v] ** 3 * slope[v]),
            )
            subject = v if v < u.shape[1] else h.twin[v - u.shape[1]]
            d_u[p, subject] += share * (d_z * scale[v] * slope[v] + bend)
            z_by_sigma = variance * variance * pull[v] - shrinkage * z[v]
            d_sigma[g] += share * (d_shift[v] * z[v] + d_z * z_by_sigma - shrinkage)
            d_mu[p] += share * (d_shift[v] - d_z * shrinkage)
            for e in range(len(gamma)):
                d_gamma[e] -= share * d_z * shrinkage * h.x_mean[v, e] * (h.affected[e] == p)

        total -= 0.5 * ((mu[p] - h.mu_mean[p]) / h.mu_sd[p]) ** 2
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
