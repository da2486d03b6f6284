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
from trialwise.inference.subjects import by_subject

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
    """With `gate_offset`, takes such a subject's `mu + sigma * z` to the log odds of its second part."""
    gate_offset: np.ndarray

    def parts(self, subjects: int) -> np.ndarray:
        """Their first parts, then their second ones, which come after all the subjects."""
        return np.concatenate([self.split, subjects + np.arange(len(self.split))])

    def copy_sequences(self, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sequences that the second parts repeat, and the part of each sequence and copy."""
        copied = np.flatnonzero(np.isin(subject, self.split))
        return copied, np.concatenate(
            [subject, subject.max() + 1 + np.searchsorted(self.split, subject[copied])]
        )


def find_splits(
    agent: Agent, subject: np.ndarray, mu: np.ndarray, sigma: np.ndarray
) -> tuple[Splits, np.ndarray]:
    """Climbs from many starts, and looks for valleys between summits. Also gives the summits."""
    model, shape = agent.model, (STARTS, subject.max() + 1, len(mu))

    def height(z: np.ndarray) -> np.ndarray:
        theta = natural(mu + sigma * z, model.low, model.width)[:, subject]
        return by_subject(agent.log_likelihood(theta), subject) - 0.5 * np.sum(z * z, axis=-1)

    def surface(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z = REACH * (2 * unit.reshape(shape) - 1)
        eta = (mu + sigma * z).clip(-15, 15)
        log_lik, gradient = agent.with_gradient(natural(eta, model.low, model.width)[:, subject])
        gradient = (
            by_subject(gradient, subject) * sigma * model.width * phi_approx_slope(eta, phi_approx(eta)) - z
        )
        return (by_subject(log_lik, subject) - 0.5 * np.sum(z * z, axis=-1)).ravel(), gradient.reshape(
            unit.shape
        )

    starts = 0.5 + 0.75 / REACH * ndtri(qmc.Sobol(len(mu), rng=0).random(STARTS))
    unit, heights = climb(surface, np.repeat(starts.clip(0, 1), shape[1], axis=0))
    summits, heights = REACH * (2 * unit.reshape(shape) - 1), heights.reshape(shape[:2])
    first, stops = summits[heights.argmax(axis=0), np.arange(shape[1])], np.linspace(0, 1, STOPS)
    paths = np.array([height(first + stop * (summits - first)) for stop in stops])
    drops = np.where(heights - paths.min(axis=0) > LEAST_DIP, heights.max(axis=0) - heights, np.inf)
    nearest = np.argsort(drops.min(axis=0))[: int(np.ceil(MOST_SPLITS * shape[1]))]
    split = np.sort(nearest[drops.min(axis=0)[nearest] < GREATEST_DROP])

    start = drops.argmin(axis=0)[split]
    first, second = first[split], summits[start, split]
    valley = stops[paths[:, start, split].argmin(axis=0), None]
    way = second - first
    gate = GATE_ODDS / np.minimum(valley, 1 - valley) * way / np.sum(way * way, axis=1, keepdims=True) / sigma
    offset = -np.sum(gate * (mu + sigma * (first + valley * way)), axis=1)
    return Splits(split, gate, offset), mu + sigma * np.concatenate([first, second])
