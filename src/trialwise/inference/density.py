"""The hierarchical posterior's log density and gradient. A test holds it equal to `hierarchy.stan`.

A point holds `mu`, `raw_sigma`, `gamma` and `u`, in Stan's order. Each subject is one *part* of the density,
which takes the subject's `u` to their parameters. A subject whose posterior has two modes is *split* into two
parts, whose densities add. The second parts come after all the subjects, and score the same sequences again.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from trialwise.compiler.jit import call, compiled
from trialwise.inference.link import phi_approx, phi_approx_slope

register_jitable(phi_approx)
register_jitable(phi_approx_slope)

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
    split: np.ndarray
    gate: np.ndarray
    gate_offset: np.ndarray


@register_jitable
def unpack(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count = len(h.low)
    end = len(point) - count * (len(h.group) - len(h.split))
    start = end - len(h.affected)
    return (
        point[:count],
        point[count:start].reshape(count, -1),
        point[start:end],
        point[end:].reshape(count, -1),
    )


class Steps(NamedTuple):
    """The way from `u` to a part's parameters. Each is parameters x parts."""

    centre: np.ndarray
    """The population's mean, with the subject's mean effects."""
    spread: np.ndarray
    """Its standard deviation."""
    leant: np.ndarray
    """`u`, skewed."""
    z: np.ndarray
    """The subject's distance from `centre`, in units of `spread`."""
    root: np.ndarray
    slope: np.ndarray
    """Of `leant`, by `u`."""
    scale: np.ndarray
    """Of `z`, by `leant`."""
    pull: np.ndarray


@compiled
def place(point: np.ndarray, arrays: tuple, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, Steps]:
    """Each sequence's parameters, padded to `columns`, then `sigma` and the steps on the way there."""
    h = Layout(*arrays)
    mu, raw_sigma, gamma, u = unpack(point, h)
    count, subjects = u.shape
    sigma, theta = np.empty_like(raw_sigma), np.zeros((count, columns))
    steepness, room = np.empty_like(theta), np.empty((8, count, len(h.group)))
    steps = Steps(room[0], room[1], room[2], room[3], room[4], room[5], room[6], room[7])
    for p in range(count):
        centre, spread, leant, z = steps.centre[p], steps.spread[p], steps.leant[p], steps.z[p]
        root, slope, scale, pull = steps.root[p], steps.slope[p], steps.scale[p], steps.pull[p]
        for g in range(sigma.shape[1]):
            sigma[p, g] = h.sigma_error[p] * np.logaddexp(0.0, raw_sigma[p, g])
        for v, g in enumerate(h.group):
            centre[v], spread[v] = mu[p], sigma[p, g]
            for e in range(len(gamma)):
                centre[v] += h.x_mean[v, e] * gamma[e] * (h.affected[e] == p)
            own, skew = u[p, v if v < subjects else h.split[v - subjects]], h.skew[p, v]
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


@compiled
def weigh(
    point: np.ndarray, arrays: tuple, steps: Steps, log_lik: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The subjects' log density, each part's share of its subject, and the gates' part of the gradient."""
    h = Layout(*arrays)
    count, parts = h.pull.shape
    heights, jacobian, shares, d_shift = (
        np.zeros(parts),
        np.ones(parts),
        np.ones(parts),
        np.zeros((count, parts)),
    )
    for p in range(count):
        z, slope, scale = steps.z[p], steps.slope[p], steps.scale[p]
        for v in range(parts):
            heights[v] -= 0.5 * z[v] * z[v]
            jacobian[v] *= scale[v] * slope[v]
    heights += np.log(jacobian)
    for s, v in enumerate(h.subject):
        heights[v] += log_lik[s]
    subjects = parts - len(h.split)
    for k, first in enumerate(h.split):
        second = subjects + k
        for v, sign in ((first, -1), (second, 1)):
            odds = h.gate_offset[k]
            for p in range(count):
                odds += h.gate[p, k] * (point[p] + steps.spread[p, v] * steps.z[p, v])
            heights[v] -= np.logaddexp(0.0, -sign * odds)
            for p in range(count):
                d_shift[p, v] = sign * h.gate[p, k] / (1 + np.exp(sign * odds))
        both = np.logaddexp(heights[first], heights[second])
        shares[first], shares[second] = np.exp(heights[first] - both), np.exp(heights[second] - both)
        heights[first] = both
    return heights[:subjects].sum(), shares, d_shift


@register_jitable
def pull_back(
    point: np.ndarray, arrays: tuple, placed: tuple, scored: np.ndarray
) -> tuple[float, np.ndarray]:
    """Adds the priors and Jacobians to the likelihood, and carries its gradient back to the point."""
    h, (_, sigma, steepness, steps), gradient = Layout(*arrays), placed, np.zeros_like(point)
    mu, raw_sigma, gamma, u = unpack(point, h)
    d_mu, d_raw_sigma, d_gamma, d_u = unpack(gradient, h)
    total, shares, d_shifts = weigh(point, arrays, steps, scored[0])
    for p in range(len(mu)):
        spread, z, root = steps.spread[p], steps.z[p], steps.root[p]
        slope, scale, pull = steps.slope[p], steps.scale[p], steps.pull[p]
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
            subject = v if v < u.shape[1] else h.split[v - u.shape[1]]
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


@compiled
def log_density(point: np.ndarray, arrays: tuple, likelihood: tuple) -> tuple[float, np.ndarray]:
    """`likelihood` holds a gradient kernel's address, the room that it needs, its data and their lengths."""
    address, scratch, data, lengths = likelihood
    placed = place(point, arrays, lengths.size)
    size = (1 + len(placed[0])) * lengths.size
    room = np.empty(size + scratch)
    given = data.ctypes.data, lengths.ctypes.data, data.shape[0], data.shape[1]
    call(address, (*given, placed[0].ctypes.data, lengths.size, room.ctypes.data, 0, room[size:].ctypes.data))
    return pull_back(point, arrays, placed, room[:size].reshape(-1, lengths.size))
