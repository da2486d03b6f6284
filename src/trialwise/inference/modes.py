"""Finds the subjects whose posterior has a second mode, which a chain would seldom enter or leave.

`density` says how such a subject is split into two parts.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from trialwise.inference.agent import Agent
from trialwise.inference.link import natural, phi_approx, phi_approx_slope
from trialwise.inference.optimum import climb

STARTS, REACH, STOPS = 32, 5, 17
LEAST_DIP, GREATEST_DROP = 2.5, 10
"""In log density: how far a valley lies below the second mode, and that below the first."""
GATE_ODDS = 6
"""The log odds of a mode's own part, at the summit that is nearer to the valley."""
MOST_SPLITS = 0.1
"""As a share of the subjects, since each costs as much as another subject."""


class Splits(NamedTuple):
    split: np.ndarray
    """The subjects with a second mode."""
    gate: np.ndarray
    """With `gate_offset`, takes such a subject's `eta` to the log odds of its second part."""
    gate_offset: np.ndarray
    summits: np.ndarray
    """Of the first parts, then of the second ones."""

    def parts(self, subjects: int) -> np.ndarray:
        """Their first parts, then their second ones, which come after all the subjects."""
        return np.concatenate([self.split, subjects + np.arange(len(self.split))])


def find_splits(agent: Agent, mu: np.ndarray, sigma: np.ndarray) -> Splits:
    """Climbs from many starts, and looks for valleys between summits.

    Each subject has one sequence, and a row of `mu` and `sigma`.
    """
    model, shape = agent.model, (STARTS, *mu.shape)

    def height(z: np.ndarray) -> np.ndarray:
        theta = natural(mu + sigma * z, model.low, model.width)
        return agent.log_likelihood(theta) - 0.5 * np.sum(z * z, axis=-1)

    def surface(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z = REACH * (2 * unit.reshape(shape) - 1)
        eta = (mu + sigma * z).clip(-15, 15)
        log_lik, gradient = agent.with_gradient(natural(eta, model.low, model.width))
        gradient = gradient * sigma * model.width * phi_approx_slope(eta, phi_approx(eta)) - z
        return (log_lik - 0.5 * np.sum(z * z, axis=-1)).ravel(), gradient.reshape(unit.shape)

    starts = 0.5 + 0.75 / REACH * ndtri(qmc.Sobol(shape[2], rng=0).random(STARTS))
    unit, heights = climb(surface, np.repeat(starts.clip(0, 1), shape[1], axis=0))
    summits, heights = REACH * (2 * unit.reshape(shape) - 1), heights.reshape(shape[:2])
    first, stops = summits[heights.argmax(axis=0), np.arange(shape[1])], np.linspace(0, 1, STOPS)
    paths = np.array([height(first + stop * (summits - first)) for stop in stops])
    drops = np.where(heights - paths.min(axis=0) > LEAST_DIP, heights.max(axis=0) - heights, np.inf)
    nearest = np.argsort(drops.min(axis=0))[: int(np.ceil(MOST_SPLITS * shape[1]))]
    split = np.sort(nearest[drops.min(axis=0)[nearest] < GREATEST_DROP])

    start = drops.argmin(axis=0)[split]
    first, second, mu, sigma = first[split], summits[start, split], mu[split], sigma[split]
    valley = stops[paths[:, start, split].argmin(axis=0), None]
    way = second - first
    gate = GATE_ODDS / np.minimum(valley, 1 - valley) * way / np.sum(way * way, axis=1, keepdims=True) / sigma
    offset = -np.sum(gate * (mu + sigma * (first + valley * way)), axis=1)
    return Splits(split, gate, offset, np.concatenate(mu + sigma * np.array([first, second])))
