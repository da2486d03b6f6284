"""The hierarchical posterior's log density and gradient. A test holds it equal to `hierarchy.stan`.

Each subject is one *part* of the density, which takes the subject's `u` to their parameters. A subject whose
posterior has two modes is *split* into two parts, whose densities add. The second parts come after all the
subjects, and score the same sequences again. Where sessions vary, no subject is split.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from trialwise.compiler.jit import call, compiled
from trialwise.inference.link import phi_approx, phi_approx_slope
from trialwise.inference.structure import LKJ_POWER, correlation_root

for function in (phi_approx, phi_approx_slope, correlation_root):
    register_jitable(function)

MEAN_ROOT = 1.35  # of sqrt(1 + u^2) for a standard normal u


class Layout(NamedTuple):
    """The data block of the Stan program, less the trials. Indices count from 0."""

    subject: np.ndarray
    group: np.ndarray
    affected: np.ndarray
    x: np.ndarray
    """Less the subject's `x_mean`."""
    x_mean: np.ndarray
    low: np.ndarray
    width: np.ndarray
    mu_mean: np.ndarray
    mu_sd: np.ndarray
    sigma_sd: np.ndarray
    session_sd: np.ndarray
    gamma_sd: np.ndarray
    sigma_error: np.ndarray
    session_error: np.ndarray
    """Empty unless sessions vary, as are the next two."""
    session_precision: np.ndarray
    session_pull: np.ndarray
    precision: np.ndarray
    pull: np.ndarray
    skew: np.ndarray
    split: np.ndarray
    gate: np.ndarray
    gate_offset: np.ndarray
    pairs: int


class Point(NamedTuple):
    """A point's coordinates, in Stan's order."""

    mu: np.ndarray
    raw_sigma: np.ndarray
    gamma: np.ndarray
    raw_session: np.ndarray
    slants: np.ndarray
    u: np.ndarray
    session_u: np.ndarray


@register_jitable
def unpack(point: np.ndarray, h: Layout) -> Point:
    count = len(h.low)
    sessions = len(point) - h.session_pull.size
    subjects = sessions - count * (len(h.group) - len(h.split))
    slants = subjects - h.pairs
    raw_session = slants - len(h.session_error)
    gamma = raw_session - len(h.affected)
    return Point(
        point[:count],
        point[count:gamma].reshape(count, -1),
        point[gamma:raw_session],
        point[raw_session:slants],
        point[slants:subjects],
        point[subjects:sessions].reshape(count, -1),
        point[sessions:].reshape(h.session_pull.shape),
    )


class Steps(NamedTuple):
    """The way from a `u` to a value whose prior is normal. Each is parameters x parts, or x sequences."""

    centre: np.ndarray
    """The prior's mean."""
    spread: np.ndarray
    """Its standard deviation."""
    leant: np.ndarray
    """`u`, skewed."""
    z: np.ndarray
    """The value's distance from `centre`, in units of `spread`."""
    root: np.ndarray
    slope: np.ndarray
    """Of `leant`, by `u`."""
    scale: np.ndarray
    """Of `z`, by `leant`."""
    pull: np.ndarray


class Placed(NamedTuple):
    theta: np.ndarray
    steepness: np.ndarray
    sigma: np.ndarray
    sigma_session: np.ndarray
    correlation_root: np.ndarray
    parts: Steps
    sessions: Steps


@register_jitable
def empty_steps(count: int, size: int) -> Steps:
    room = np.empty((8, count, size))
    return Steps(room[0], room[1], room[2], room[3], room[4], room[5], room[6], room[7])


@register_jitable
def standardise(steps: Steps, p: int, precision: np.ndarray, site: np.ndarray) -> None:
    """From `leant` to `z`, so that `leant` is standard normal if the likelihood is the normal one given."""
    centre, spread, leant, z = steps.centre[p], steps.spread[p], steps.leant[p], steps.z[p]
    scale, pull = steps.scale[p], steps.pull[p]
    for v in range(len(z)):
        scale[v] = 1 / np.sqrt(1 + spread[v] * spread[v] * precision[v])
    for v in range(len(z)):
        pull[v] = site[v] - precision[v] * centre[v]
        z[v] = scale[v] * (leant[v] + scale[v] * spread[v] * pull[v])


@register_jitable
def standardised_slopes(
    spread: float, z: float, scale: float, pull: float, precision: float, d_value: float, d_z: float
) -> tuple[float, float, float]:
    """Back through `standardise`, with the prior of `z` and the Jacobian: by `leant`, `centre`, `spread`."""
    d_z += spread * d_value - z
    variance = scale * scale
    shrinkage = variance * spread * precision
    d_spread = d_value * z + d_z * (variance * variance * pull - shrinkage * z) - shrinkage
    return d_z * scale, d_value - d_z * shrinkage, d_spread


@compiled
def place(point: np.ndarray, arrays: tuple, columns: int) -> Placed:
    """Each sequence's parameters, padded to `columns`, and the steps on the way there."""
    h = Layout(*arrays)
    mu, raw_sigma, gamma, raw_session, slants, u, session_u = unpack(point, h)
    count, subjects = u.shape
    sigma, theta, sigma_session = np.empty_like(raw_sigma), np.zeros((count, columns)), np.zeros(count)
    steepness, lower = np.empty_like(theta), correlation_root(slants, count)
    parts, sessions = empty_steps(count, len(h.group)), empty_steps(count, session_u.shape[1])
    for p in range(count):
        centre, spread, leant, z = parts.centre[p], parts.spread[p], parts.leant[p], parts.z[p]
        root, slope, eta = parts.root[p], parts.slope[p], theta[p]
        for g in range(sigma.shape[1]):
            sigma[p, g] = h.sigma_error[p] * np.logaddexp(0.0, raw_sigma[p, g])
        for v, g in enumerate(h.group):
            centre[v], spread[v] = mu[p], sigma[p, g] * lower[p, p]
            for e in range(len(gamma)):
                centre[v] += h.x_mean[v, e] * gamma[e] * (h.affected[e] == p)
            for q in range(p if h.pairs else 0):
                centre[v] += sigma[p, g] * lower[p, q] * parts.z[q, v]
            own, skew = u[p, v if v < subjects else h.split[v - subjects]], h.skew[p, v]
            root[v] = np.sqrt(1 + own * own)
            leant[v], slope[v] = own + skew * (root[v] - MEAN_ROOT), 1 + skew * own / root[v]
        standardise(parts, p, h.precision[p], h.pull[p])
        for s, v in enumerate(h.subject):
            eta[s] = centre[v] + spread[v] * z[v]
            for e in range(len(gamma)):
                eta[s] += h.x[s, e] * gamma[e] * (h.affected[e] == p)
        if len(raw_session):
            sigma_session[p] = h.session_error[p] * np.logaddexp(0.0, raw_session[p])
            for s in range(len(h.subject)):
                sessions.centre[p, s], sessions.spread[p, s] = eta[s], sigma_session[p]
                sessions.leant[p, s] = session_u[p, s]
            standardise(sessions, p, h.session_precision[p], h.session_pull[p])
            for s in range(len(h.subject)):
                eta[s] += sigma_session[p] * sessions.z[p, s]
        for s in range(len(h.subject)):
            unit = phi_approx(eta[s])
            steepness[p, s] = h.width[p] * phi_approx_slope(eta[s], unit)
            theta[p, s] = h.low[p] + h.width[p] * unit
    return Placed(theta, steepness, sigma, sigma_session, lower, parts, sessions)


@compiled
def weigh(arrays: tuple, placed: Placed, log_lik: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The subjects' log density, each part's share of its subject, and the gates' part of the gradient."""
    h, steps, sessions = Layout(*arrays), placed.parts, placed.sessions
    count, parts = h.pull.shape
    heights, jacobian, shares = np.zeros(parts), np.ones(parts), np.ones(parts)
    d_level = np.zeros((count, parts))
    for p in range(count):
        z, slope, scale = steps.z[p], steps.slope[p], steps.scale[p]
        for v in range(parts):
            heights[v] -= 0.5 * z[v] * z[v]
            jacobian[v] *= scale[v] * slope[v]
    heights += np.log(jacobian)
    for s, v in enumerate(h.subject):
        heights[v] += log_lik[s]
    for s in range(sessions.z.shape[1]):
        product = 1.0
        for p in range(count):
            heights[h.subject[s]] -= 0.5 * sessions.z[p, s] ** 2
            product *= sessions.scale[p, s]
        heights[h.subject[s]] += np.log(product)
    subjects = parts - len(h.split)
    for k, first in enumerate(h.split):
        second = subjects + k
        for v, sign in ((first, -1), (second, 1)):
            odds = h.gate_offset[k]
            for p in range(count):
                odds += h.gate[p, k] * (steps.centre[p, v] + steps.spread[p, v] * steps.z[p, v])
            heights[v] -= np.logaddexp(0.0, -sign * odds)
            for p in range(count):
                d_level[p, v] = sign * h.gate[p, k] / (1 + np.exp(sign * odds))
        both = np.logaddexp(heights[first], heights[second])
        shares[first], shares[second] = np.exp(heights[first] - both), np.exp(heights[second] - both)
        heights[first] = both
    return heights[:subjects].sum(), shares, d_level


@register_jitable
def half_normal(raw: float, sigma: float, error: float, sd: float, d_sigma: float) -> tuple[float, float]:
    """A sigma's log prior with its Jacobian, and the whole derivative by `raw`."""
    log_slope = -np.logaddexp(0.0, -raw)
    return log_slope - 0.5 * (sigma / sd) ** 2, 1 + np.exp(log_slope) * (
        error * (d_sigma - sigma / sd**2) - 1
    )


@register_jitable
def pull_back(
    point: np.ndarray, arrays: tuple, placed: Placed, scored: np.ndarray
) -> tuple[float, np.ndarray]:
    """Adds the priors and Jacobians to the likelihood, and carries its gradient back to the point."""
    h, gradient = Layout(*arrays), np.zeros_like(point)
    at, d = unpack(point, h), unpack(gradient, h)
    _, steepness, sigma, sigma_session, lower, parts, sessions = placed
    total, shares, d_levels = weigh(arrays, placed, scored[0])
    count, subjects = at.u.shape
    d_later = np.zeros_like(d_levels)  # by `z`, through the centres of the parameters that follow
    for p in range(count - 1, -1, -1):
        spread, z, root = parts.spread[p], parts.z[p], parts.root[p]
        slope, scale, pull = parts.slope[p], parts.scale[p], parts.pull[p]
        d_level, d_sigma, d_lower, d_session = d_levels[p], np.zeros(sigma.shape[1]), np.zeros(count), 0.0
        for s, v in enumerate(h.subject):
            d_eta = scored[1 + p, s] * steepness[p, s]
            if len(at.raw_session):
                state = sigma_session[p], sessions.z[p, s], sessions.scale[p, s], sessions.pull[p, s]
                d.session_u[p, s], d_eta, d_spread = standardised_slopes(
                    *state, h.session_precision[p, s], d_eta, 0.0
                )
                d_session += d_spread
            d_level[v] += d_eta
            for e in range(len(at.gamma)):
                d.gamma[e] += shares[v] * d_eta * h.x[s, e] * (h.affected[e] == p)
        for v, g in enumerate(h.group):
            d_leant, d_centre, d_spread = standardised_slopes(
                spread[v], z[v], scale[v], pull[v], h.precision[p, v], d_level[v], d_later[p, v]
            )
            share, bend = shares[v], h.skew[p, v] / (root[v] ** 3 * slope[v])
            d.u[p, v if v < subjects else h.split[v - subjects]] += share * (d_leant * slope[v] + bend)
            d.mu[p] += share * d_centre
            d_sigma[g] += share * d_spread * lower[p, p]
            d_lower[p] += share * d_spread * sigma[p, g]
            for e in range(len(at.gamma)):
                d.gamma[e] += share * d_centre * h.x_mean[v, e] * (h.affected[e] == p)
            for q in range(p if h.pairs else 0):
                d_later[q, v] += d_centre * sigma[p, g] * lower[p, q]
                d_sigma[g] += share * d_centre * lower[p, q] * parts.z[q, v]
                d_lower[q] += share * d_centre * sigma[p, g] * parts.z[q, v]

        total -= 0.5 * ((at.mu[p] - h.mu_mean[p]) / h.mu_sd[p]) ** 2
        d.mu[p] -= (at.mu[p] - h.mu_mean[p]) / h.mu_sd[p] ** 2
        for g in range(len(d_sigma)):
            prior, d.raw_sigma[p, g] = half_normal(
                at.raw_sigma[p, g], sigma[p, g], h.sigma_error[p], h.sigma_sd[p], d_sigma[g]
            )
            total += prior
        if len(at.raw_session):
            prior, d.raw_session[p] = half_normal(
                at.raw_session[p], sigma_session[p], h.session_error[p], h.session_sd[p], d_session
            )
            total += prior
        if h.pairs:
            total += (count + LKJ_POWER) * np.log(lower[p, p])
            along = np.sum(d_lower * lower[p]) + count + LKJ_POWER
            for q in range(p):
                d.slants[p * (p - 1) // 2 + q] = lower[p, p] * (d_lower[q] - along * lower[p, q])
    for e, p in enumerate(h.affected):
        total -= 0.5 * (at.gamma[e] / h.gamma_sd[p]) ** 2
        d.gamma[e] -= at.gamma[e] / h.gamma_sd[p] ** 2
    return total, gradient


@compiled
def log_density(point: np.ndarray, arrays: tuple, likelihood: tuple) -> tuple[float, np.ndarray]:
    """`likelihood` holds a gradient kernel's address, the room that it needs, its data and their lengths."""
    address, scratch, data, lengths = likelihood
    placed = place(point, arrays, lengths.size)
    size = (1 + len(placed.theta)) * lengths.size
    room = np.empty(size + scratch)
    given = data.ctypes.data, lengths.ctypes.data, data.shape[0], data.shape[1]
    call(
        address,
        (*given, placed.theta.ctypes.data, lengths.size, room.ctypes.data, 0, room[size:].ctypes.data),
    )
    return pull_back(point, arrays, placed, room[:size].reshape(-1, lengths.size))
