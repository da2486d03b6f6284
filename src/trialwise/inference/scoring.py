"""The likelihood for a sampler: in single precision, which is twice as fast, where that will do."""

import numpy as np

from trialwise.compiler.jit import call, compiled
from trialwise.compiler.vectors import DOUBLE, SINGLE, Lanes
from trialwise.inference.agent import Agent

GREATEST_ERROR = 1e-3
"""Of a sequence's log-likelihood. It changes a posterior's density by a thousandth at most."""


def likelihood_of(agent: Agent, lanes: Lanes) -> tuple:
    """A gradient kernel's address, the room that it needs, its data and their lengths."""
    kernel = agent.quickest.kernel("gradient", lanes)
    return kernel.address, kernel.scratch, *agent.data(agent.quickest, agent.side_by_side(lanes))


@compiled
def score(theta: np.ndarray, likelihoods: tuple) -> np.ndarray:
    """Each column's log-likelihood, above its gradient. The second kernel steps in if the first overflows."""
    (size, columns), found = theta.shape, np.empty((1 + len(theta), theta.shape[1]))
    for address, scratch, data, lengths in likelihoods:
        runs, total = lengths.size, 0.0
        room = np.zeros((1 + 2 * size) * runs + scratch)
        for p in range(size):
            for s in range(columns):
                room[p * runs + s] = theta[p, s]
        given = data.ctypes.data, lengths.ctypes.data, data.shape[0], data.shape[1], room.ctypes.data, runs
        call(address, (*given, room[size * runs :].ctypes.data, 0, room[(1 + 2 * size) * runs :].ctypes.data))
        for p in range(1 + size):
            for s in range(columns):
                found[p, s] = room[(size + p) * runs + s]
                total += found[p, s]
        if np.isfinite(total):
            return found
        if address == likelihoods[1][0]:
            break
    for s in range(columns):
        # An impossible part has no share, and must not spoil the gradient of its unit's other parts.
        for p in range(size if found[0, s] == -np.inf else 0):
            found[1 + p, s] = 0
    return found


def likelihoods_of(agent: Agent, thetas: list[np.ndarray]) -> tuple:
    """What `score` takes. Single precision comes first only if it is accurate at all these values."""
    single, double = likelihood_of(agent, SINGLE), likelihood_of(agent, DOUBLE)
    rough, exact = (np.array([score(theta, (x, x))[0] for theta in thetas]) for x in (single, double))
    # Far below its best, a sequence's likelihood does not matter.
    plausible = exact > exact.max(axis=0) - 20
    return single if np.allclose(rough[plausible], exact[plausible], 0, GREATEST_ERROR) else double, double
