"""One layer of the hierarchy: from the sampler's `u` to values that have a normal prior, and the way back.

A layer's *units* are its subjects or its sessions. A unit's likelihood is approximated by a sum of normal
curves, its *parts*. Each part takes the same `u` to a value, so that `u` would be standard normal under the
part's own posterior. The curves also divide the true likelihood between the parts, whose densities then add.
So no chain has to cross between two modes, and a poor approximation costs time but never accuracy.

Arrays end in an axis of parts, and so does each innermost loop, which lets the compiler vectorise it.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

MEAN_ROOT = 1.35  # of sqrt(1 + u^2) for a standard normal u
LARGEST_ODDS = 300.0
fused = register_jitable(error_model="numpy", fastmath={"contract"})


class Layer(NamedTuple):
    """A part's curve is `height + pull @ value - value @ precision @ value / 2`, on the log scale."""

    precision: np.ndarray
    pull: np.ndarray
    height: np.ndarray
    skew: np.ndarray
    """A rate near 1 has a one-sided likelihood. This is how far to lean `u` to follow it."""
    owner: np.ndarray
    """Each part's unit. A unit's parts stand together, and units with more parts come first."""
    following: np.ndarray
    """The next part of the same unit, in a circle."""
    depths: np.ndarray
    """How many parts have at least one other beside them, at least two, and so on."""
    group: np.ndarray


class Steps(NamedTuple):
    """The way from `u` to `value`."""

    inverse: np.ndarray
    """Of the Cholesky factor of the part's posterior precision."""
    leant: np.ndarray
    """`u`, skewed."""
    slope: np.ndarray
    """Of `leant`, by `u`."""
    bend: np.ndarray
    """Of the logarithm of `slope`, by `u`."""
    mean: np.ndarray
    offset: np.ndarray
    """Of `value` from the prior's centre. `mean` is its mean."""
    value: np.ndarray
    gate_slope: np.ndarray
    heights: np.ndarray
    """Each part's log density, but for the likelihood and the prior's constant."""


@fused
def invert(lower: np.ndarray) -> None:
    """Triangular matrices, in place. Their diagonals are inverted already."""
    size, _, parts = lower.shape
    for p in range(size):
        for q in range(p):
            for v in range(parts):
                lower[p, q, v] *= lower[q, q, v]
            for k in range(q + 1, p):
                for v in range(parts):
                    lower[p, q, v] += lower[p, k, v] * lower[k, q, v]
            for v in range(parts):
                lower[p, q, v] *= -lower[p, p, v]


@fused
def inverse_root(layer: Layer, prior: np.ndarray, correlated: bool) -> np.ndarray:
    root = layer.precision.copy()
    size, _, parts = root.shape
    for p in range(size):
        for q in range(p + 1):
            for v in range(parts if correlated or p == q else 0):
                root[p, q, v] += prior[p, q, layer.group[v]]
            for k in range(q):
                for v in range(parts):
                    root[p, q, v] -= root[p, k, v] * root[q, k, v]
            for v in range(parts if q < p else 0):
                root[p, q, v] *= root[q, q, v]
        for v in range(parts):
            root[p, p, v] = 1 / np.sqrt(root[p, p, v])
    invert(root)
    return root


@fused
def curves_at(layer: Layer, value: np.ndarray, parts: int, slopes: np.ndarray, heights: np.ndarray) -> None:
    for v in range(parts):
        heights[v] = layer.height[v]
    for p in range(len(value)):
        for v in range(parts):
            slopes[p, v] = layer.pull[p, v]
        for q in range(len(value)):
            for v in range(parts):
                slopes[p, v] -= layer.precision[p, q, v] * value[q, v]
        for v in range(parts):
            heights[v] += 0.5 * value[p, v] * (slopes[p, v] + layer.pull[p, v])


@fused
def gates(layer: Layer, value: np.ndarray, gate_slope: np.ndarray) -> np.ndarray:
    """Each part's share of all its unit's curves, at its own value. `gate_slope` gets its log's gradient."""
    size, divided = len(value), layer.depths[0]
    room, totals, other = np.empty((3, size + 1, divided)), np.ones(len(layer.owner)), np.arange(divided)
    own_slopes, own, slopes, odds, theirs = room[0], room[0, size], room[1], room[1, size], room[2, :size]
    curves_at(layer, value, divided, own_slopes, own)
    for parts in layer.depths:
        for v in range(parts):
            other[v] = layer.following[other[v]]
            for p in range(size):
                theirs[p, v] = value[p, other[v]]
        curves_at(layer, theirs, parts, slopes, odds)
        for v in range(parts):
            w = np.uint64(other[v])
            rival = np.exp(min(odds[v] - own[w], LARGEST_ODDS))
            totals[w] += rival
            for p in range(size):
                gate_slope[p, w] += rival * (own_slopes[p, w] - slopes[p, v])
    for v in range(divided):
        totals[v] = 1 / totals[v]
        for p in range(size):
            gate_slope[p, v] *= totals[v]
    return totals


@fused
def forwards(layer: Layer, prior: np.ndarray, correlated: bool, centre: np.ndarray, u: np.ndarray) -> Steps:
    """`prior` holds each group's precision, and `centre` each part's prior mean."""
    (size, parts), inverse = centre.shape, inverse_root(layer, prior, correlated)
    room, pull = np.zeros((7, size, parts)), layer.pull.copy()
    leant, slope, bend, mean, offset, value, gate_slope = (
        room[0],
        room[1],
        room[2],
        room[3],
        room[4],
        room[5],
        room[6],
    )
    jacobian, heights, whitened = np.ones(parts), np.zeros(parts), np.empty(parts)
    for p in range(size):
        for v in range(parts):
            leant[p, v], whitened[v] = u[p, layer.owner[v]], 0
        for v in range(parts):
            own, skew = leant[p, v], layer.skew[p, v]
            root = np.sqrt(1 + own * own)
            leant[p, v], slope[p, v] = own + skew * (root - MEAN_ROOT), 1 + skew * own / root
            bend[p, v] = skew / (root * root * root * slope[p, v])
        for v in range(parts):
            jacobian[v] *= slope[p, v] * inverse[p, p, v]
        for q in range(size):
            for v in range(parts):
                pull[p, v] -= layer.precision[p, q, v] * centre[q, v]
        for q in range(p + 1):
            for v in range(parts):
                whitened[v] += inverse[p, q, v] * pull[q, v]
        for q in range(p + 1):
            for v in range(parts):
                mean[q, v] += inverse[p, q, v] * whitened[v]
                offset[q, v] += inverse[p, q, v] * (whitened[v] + leant[p, v])
    for p in range(size):
        for v in range(parts):
            value[p, v] = centre[p, v] + offset[p, v]
        for q in range(0 if correlated else p, p + 1):
            for v in range(parts):
                heights[v] -= (
                    (0.5 if p == q else 1) * prior[p, q, layer.group[v]] * offset[p, v] * offset[q, v]
                )
    for v, gate in enumerate(gates(layer, value, gate_slope)):
        heights[v] += np.log(jacobian[v] * gate)
    return Steps(inverse, leant, slope, bend, mean, offset, value, gate_slope, heights)


@fused
def add_parts(layer: Layer, heights: np.ndarray) -> float:
    """The sum of the units' log densities. `heights` become each part's share of its unit."""
    total, first = 0.0, 0
    while first < layer.depths[0]:
        end, top, mass = first + 1, heights[first], 0.0
        while layer.following[end - 1] != first:
            end, top = end + 1, max(top, heights[end])
        for v in range(first, end):
            heights[v] = np.exp(heights[v] - top)
            mass += heights[v]
        for v in range(first, end):
            heights[v] /= mass
        total, first = total + top + np.log(mass), end
    for v in range(first, len(heights)):
        total, heights[v] = total + heights[v], 1
    return total


@fused
def backwards(
    layer: Layer,
    prior: np.ndarray,
    correlated: bool,
    steps: Steps,
    shares: np.ndarray,
    d_value: np.ndarray,
    d_u: np.ndarray,
) -> np.ndarray:
    """Adds to `d_u`, turns `d_value` into the gradient by `centre`, and returns the one by `prior`."""
    inverse, leant, slope, bend, mean, offset, _, gate_slope, _ = steps
    (size, parts), d_prior = d_value.shape, np.zeros_like(prior)
    room = np.zeros((4, size, parts))
    d_offset, d_leant, d_pull, column = room[0], room[1], room[2], room[3]
    for p in range(size):
        for v in range(parts):
            d_value[p, v] = d_offset[p, v] = shares[v] * (d_value[p, v] + gate_slope[p, v])
        for q in range(0 if correlated else p, size if correlated else p + 1):
            for v in range(parts):
                d_offset[p, v] -= shares[v] * prior[p, q, layer.group[v]] * offset[q, v]
        for q in range(p + 1):
            for v in range(parts):
                d_leant[p, v] += inverse[p, q, v] * d_offset[q, v]
        for v in range(parts):
            d_u[p, layer.owner[v]] += d_leant[p, v] * slope[p, v] + shares[v] * bend[p, v]
    total = np.empty(parts)
    for q in range(size):
        # The derivative of a Cholesky factor is a lower triangle with half its diagonal, as `column` is.
        for j in range(q, size):
            for v in range(parts):
                half = 0.5 * d_leant[j, v] * inverse[j, q, v]
                column[j, v] = leant[j, v] * (d_pull[q, v] + half) + 0.5 * shares[v] * inverse[j, q, v]
                d_pull[q, v] += 2 * half
        for p in range(0 if correlated else q, size if correlated else q + 1):
            for v in range(parts):
                total[v] = d_pull[q, v] * mean[p, v] + 0.5 * shares[v] * offset[p, v] * offset[q, v]
            for j in range(max(p, q), size):
                for v in range(parts):
                    total[v] += inverse[j, p, v] * column[j, v]
            for v in range(parts):
                d_prior[p, q, layer.group[v]] -= total[v]
        for p in range(size):
            for v in range(parts):
                d_value[p, v] -= layer.precision[p, q, v] * d_pull[q, v]
    return d_prior
