"""The hierarchical posterior's log density and gradient. A test holds it equal to `hierarchy.stan`.

A point holds the population's coordinates, each subject's `u`, and each session's `u` if sessions vary.
A sequence is scored once for each part of its unit, and each such copy is a *column*.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from trialwise.compiler.jit import compiled
from trialwise.inference.layers import Layer, Steps, add_parts, backwards, forwards, fused, invert
from trialwise.inference.link import phi_approx, phi_approx_slope
from trialwise.inference.scoring import score
from trialwise.inference.structure import LKJ_POWER, correlation_root

for function in (phi_approx, phi_approx_slope, correlation_root):
    register_jitable(function)


class Layout(NamedTuple):
    """With the two layers, the data block of the Stan program, less the trials. Indices count from 0."""

    origin: np.ndarray
    axes: np.ndarray
    """With `origin`, they take the point to `mu`, `gamma`, the raw sigmas and the slants."""
    sigma_unit: np.ndarray
    """A sigma is the softplus of its raw value, in this unit. Those of the sessions come last."""
    prior_mean: np.ndarray
    prior_sd: np.ndarray
    """Of `mu` and `gamma`."""
    sigma_sd: np.ndarray
    members: np.ndarray
    """The number of subjects in each group, and then the number of sessions that vary."""
    subject: np.ndarray
    """Each column's part in the layer of subjects."""
    affected: np.ndarray
    x: np.ndarray
    """Effects x columns, less the subject's `x_mean`."""
    x_mean: np.ndarray
    low: np.ndarray
    width: np.ndarray


class Placed(NamedTuple):
    above: np.ndarray
    """The population, with its sigmas raw."""
    sigmas: np.ndarray
    root: np.ndarray
    """The Cholesky factor of the correlations."""
    inverse_root: np.ndarray
    subject_prior: np.ndarray
    session_prior: np.ndarray
    subjects: Steps
    sessions: Steps
    theta: np.ndarray
    steepness: np.ndarray


@fused
def is_correlated(h: Layout) -> bool:
    return len(h.origin) > len(h.prior_sd) + len(h.sigma_sd)


@fused
def units_of(point: np.ndarray, h: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The subjects' `u` and the sessions', with a row for each parameter."""
    size, sessions = len(h.low), h.members[-1]
    end = len(point) - size * sessions
    return point[len(h.origin) : end].reshape(size, -1), point[end:].reshape(size, sessions)


@compiled
def place(point: np.ndarray, arrays: tuple) -> Placed:
    """Each column's parameters, and the steps on the way there."""
    h, upper, lower = Layout(*arrays[0]), Layer(*arrays[1]), Layer(*arrays[2])
    size, means, groups, correlated = len(h.low), len(h.prior_sd), len(h.members) - 1, is_correlated(h)
    above, sigmas = h.origin.copy(), h.sigma_unit.copy()
    for i in range(len(above)):
        for j in range(len(above)):
            above[i] += h.axes[i, j] * point[j]
    for k in range(len(sigmas)):
        sigmas[k] *= np.logaddexp(0.0, above[means + k])
    root = correlation_root(above[means + len(sigmas) :], size)
    inverse = root.copy().reshape(size, size, 1)
    for p in range(size):
        inverse[p, p, 0] = 1 / root[p, p]
    invert(inverse)
    prior, daily = np.zeros((size, size, groups)), np.zeros((size, size, 1))
    for p in range(size):
        for q in range(0 if correlated else p, size if correlated else p + 1):
            for g in range(groups):
                for j in range(max(p, q), size):
                    prior[p, q, g] += inverse[j, p, 0] * inverse[j, q, 0]
                prior[p, q, g] /= sigmas[p * groups + g] * sigmas[q * groups + g]
        if h.members[-1]:
            daily[p, p, 0] = sigmas[size * groups + p] ** -2

    (u, session_u), centre = units_of(point, h), np.empty((size, len(upper.owner)))
    for p in range(size):
        centre[p] = above[p]
    for e, p in enumerate(h.affected):
        for v in range(len(upper.owner)):
            centre[p, v] += h.x_mean[e, v] * above[size + e]
    subjects, eta = forwards(upper, prior, correlated, centre, u), np.empty((size, len(h.subject)))
    for p in range(size):
        for s, v in enumerate(h.subject):
            eta[p, s] = subjects.value[p, v]
    for e, p in enumerate(h.affected):
        for s in range(len(h.subject)):
            eta[p, s] += h.x[e, s] * above[size + e]
    sessions = subjects
    if h.members[-1]:
        sessions = forwards(lower, daily, size < 0, eta, session_u)
        eta = sessions.value
    theta, steepness = np.empty_like(eta), np.empty_like(eta)
    for p in range(size):
        for s in range(len(h.subject)):
            unit = phi_approx(eta[p, s])
            steepness[p, s] = h.width[p] * phi_approx_slope(eta[p, s], unit)
            theta[p, s] = h.low[p] + h.width[p] * unit
    return Placed(above, sigmas, root, inverse, prior, daily, subjects, sessions, theta, steepness)


@compiled
def weigh(arrays: tuple, placed: Placed, log_lik: np.ndarray) -> tuple[float, np.ndarray]:
    """The log density, and each part's share of its unit in the lowest layer."""
    h, upper, lower = Layout(*arrays[0]), Layer(*arrays[1]), Layer(*arrays[2])
    shares, total = placed.sessions.heights.copy(), 0.0
    for s, v in enumerate(h.subject):
        shares[s if h.members[-1] else v] += log_lik[s]
    if h.members[-1]:
        total += add_parts(lower, shares) + placed.subjects.heights.sum()
    else:
        total += add_parts(upper, shares)
    size, means, groups = len(h.low), len(h.prior_sd), len(h.members) - 1
    for i in range(means):
        total -= 0.5 * ((placed.above[i] - h.prior_mean[i]) / h.prior_sd[i]) ** 2
    for k, sigma in enumerate(placed.sigmas):
        members = h.members[k % groups if k < size * groups else groups]
        total -= 0.5 * (sigma / h.sigma_sd[k]) ** 2 + members * np.log(sigma)
        total -= np.logaddexp(0.0, -placed.above[means + k])
    for p in range(size):
        total += (size + LKJ_POWER - h.members[:-1].sum()) * np.log(placed.root[p, p])
    return total, shares


@fused
def slants_gradient(h: Layout, placed: Placed, d_prior: np.ndarray, d_slants: np.ndarray) -> None:
    size, _, groups = d_prior.shape
    root, inverse, d_root = placed.root, placed.inverse_root, np.zeros((size, size))
    # The prior's precision is the correlations' inverse, over each pair of sigmas.
    d_inverse = np.zeros((size, size))
    for p in range(size):
        for q in range(size):
            for g in range(groups):
                both = d_prior[p, q, g] + d_prior[q, p, g]
                both /= placed.sigmas[p * groups + g] * placed.sigmas[q * groups + g]
                for j in range(p, size):
                    d_inverse[j, q] += inverse[j, p, 0] * both
    for p in range(size):
        along = size + LKJ_POWER - h.members[:-1].sum() + 0.0
        for q in range(p + 1):
            for j in range(p, size):
                for k in range(q + 1):
                    d_root[p, q] -= inverse[j, p, 0] * d_inverse[j, k] * inverse[q, k, 0]
            along += d_root[p, q] * root[p, q]
        for q in range(p):
            d_slants[p * (p - 1) // 2 + q] = root[p, p] * (d_root[p, q] - along * root[p, q])


@compiled
def pull_back(
    point: np.ndarray, arrays: tuple, placed: Placed, scored: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Carries the likelihood's gradient back to the point, and adds that of the priors and Jacobians."""
    h, upper, lower = Layout(*arrays[0]), Layer(*arrays[1]), Layer(*arrays[2])
    size, means, groups, correlated = len(h.low), len(h.prior_sd), len(h.members) - 1, is_correlated(h)
    gradient, d_above, d_eta = np.zeros_like(point), np.zeros_like(placed.above), placed.steepness.copy()
    (d_u, d_session_u), d_value = units_of(gradient, h), np.zeros_like(placed.subjects.value)
    for p in range(size):
        for s in range(len(h.subject)):
            d_eta[p, s] *= scored[1 + p, s]
    d_daily = placed.session_prior
    if h.members[-1]:
        d_daily = backwards(
            lower, placed.session_prior, size < 0, placed.sessions, shares, d_eta, d_session_u
        )
        shares = np.ones(len(upper.owner))
    for p in range(size):
        for s, v in enumerate(h.subject):
            d_value[p, v] += d_eta[p, s]
    d_prior = backwards(upper, placed.subject_prior, correlated, placed.subjects, shares, d_value, d_u)

    for p in range(size):
        d_above[p] = d_value[p].sum()
    for e, p in enumerate(h.affected):
        for s, v in enumerate(h.subject):
            d_above[size + e] += shares[v] * d_eta[p, s] * h.x[e, s]
        for v in range(len(upper.owner)):
            d_above[size + e] += d_value[p, v] * h.x_mean[e, v]
    for i in range(means):
        d_above[i] -= (placed.above[i] - h.prior_mean[i]) / h.prior_sd[i] ** 2
    for k, sigma in enumerate(placed.sigmas):
        if k < size * groups:
            (p, g), d_log = divmod(k, groups), 0.0
            for q in range(size):
                d_log -= (d_prior[p, q, g] + d_prior[q, p, g]) * placed.subject_prior[p, q, g]
        else:
            p, g = k - size * groups, groups
            d_log = -2 * d_daily[p, p, 0] * placed.session_prior[p, p, 0]
        d_sigma = (d_log - h.members[g]) / sigma - sigma / h.sigma_sd[k] ** 2
        d_above[means + k] = 1 + (h.sigma_unit[k] * d_sigma - 1) / (1 + np.exp(-placed.above[means + k]))
    if correlated:
        slants_gradient(h, placed, d_prior, d_above[means + len(placed.sigmas) :])
    for i in range(len(d_above)):
        for j in range(len(d_above)):
            gradient[j] += h.axes[i, j] * d_above[i]
    return gradient


def log_density(point: np.ndarray, given: tuple) -> tuple[float, np.ndarray]:
    arrays, likelihood = given
    placed = place(point, arrays)
    scored = score(placed.theta, likelihood)
    total, shares = weigh(arrays, placed, scored[0])
    return total, pull_back(point, arrays, placed, scored, shares)


@compiled
def draw(point: np.ndarray, arrays: tuple, likelihood: tuple, luck: np.ndarray, found: np.ndarray) -> None:
    """Fills `found` with the population in the coordinates of `em`, and then each sequence's parameters.

    A sequence's uniform `luck` picks one of its parts, by their shares.
    """
    placed = place(point, arrays)
    h, (size, _), end = Layout(*arrays[0]), placed.theta.shape, len(placed.above)
    for i in range(end):
        k = i - len(h.prior_sd)
        found[i] = np.sqrt(placed.sigmas[k]) if 0 <= k < len(placed.sigmas) else placed.above[i]
    layer, owners, shares = (
        Layer(*(arrays[2] if h.members[-1] else arrays[1])),
        np.arange(len(luck)),
        np.ones(len(luck)),
    )
    if layer.depths[0]:
        owners, shares = layer.owner, weigh(arrays, placed, score(placed.theta, likelihood)[0])[1]
    for v, owner in enumerate(owners):
        for p in range(size if luck[owner] >= 0 else 0):
            found[end + owner * size + p] = placed.theta[p, v]
        luck[owner] -= shares[v]
