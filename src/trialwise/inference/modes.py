"""Finds the subjects whose posterior has a second mode, which a chain would seldom enter or leave."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from trialwise.inference.link import natural, phi_approx, phi_approx_slope
from trialwise.inference.optimum import climb
from trialwise.models.agent import Agent

STARTS, REACH, STOPS = 32, 5, 17
LEAST_DIP, GREATEST_DROP = 2.5, 10
"""In log density: how far a valley lies below the second mode, and that below the first."""
GATE_ODDS = 6
"""The log odds of a mode's own view, at the summit that is nearer to the valley."""
MOST_TWINS = 0.1
"""As a share of the subjects, since each costs as much as another subject."""


class Twins(NamedTuple):
    twin: np.ndarray
    """The subjects with a second mode."""
    gate: np.ndarray
    """With `gate_offset`, takes such a subject's `mu + sigma * z` to the log odds of its second view."""
    gate_offset: np.ndarray

    def views(self, subjects: int) -> np.ndarray:
        """Their first views, then their second ones, which come after all the subjects."""
        return np.concatenate([self.twin, subjects + np.arange(len(self.twin))])

    def copy_sequences(self, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sequences that the second views repeat, and the view of each sequence and copy."""
        copied = np.flatnonzero(np.isin(subject, self.twin))
        return copied, np.concatenate(
            [subject, subject.max() + 1 + np.searchsorted(self.twin, subject[copied])]
        )


def by_subject(values: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """Sums the second axis from sequences to subjects."""
    total = np.zeros((len(values), subject.max() + 1, *values.shape[2:]))
    np.add.at(total.swapaxes(0, 1), subject, values.swapaxes(0, 1))
    return total


def find_twins(
    agent: Agent, subject: np.ndarray, mu: np.ndarray, sigma: np.ndarray
) -> tuple[Twins, np.ndarray]:
    """Climbs from many starts, and looks for valleys between summits. Also returns the twins' summits."""
    model, shape = agent.model, (STARTS, subject.max() + 1, len(mu))

    def height(z: np.ndarray) -> np.ndarray:
        theta = natural(mu + sigma * z, model.low, model.width)[:, subject]
        return by_subject(agent.log_likelihood(theta), subject) - 0.5 * np.sum(z * z, axis=-1)

    def surface(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z = REACH * (2 * unit.reshape(shape) - 1)
        eta = (mu + sigma * z).clip(-15, 15)
        gradient = by_subject(agent.gradient(natural(eta, model.low, model.width)[:, subject]), subject)
        gradient = gradient * sigma * model.width * phi_approx_slope(eta, phi_approx(eta)) - z
        return height(z).ravel(), gradient.reshape(unit.shape)

    starts = 0.5 + 0.75 / REACH * ndtri(qmc.Sobol(len(mu), rng=0).random(STARTS))
    unit, heights = climb(surface, np.repeat(starts.clip(0, 1), shape[1], axis=0))
    summits, heights = REACH * (2 * unit.reshape(shape) - 1), heights.reshape(shape[:2])
    first, stops = summits[heights.argmax(axis=0), np.arange(shape[1])], np.linspace(0, 1, STOPS)
    paths = np.array([height(first + stop * (summits - first)) for stop in stops])
    drops = np.where(heights - paths.min(axis=0) > LEAST_DIP, heights.max(axis=0) - heights, np.inf)
    nearest = np.argsort(drops.min(axis=0))[: int(np.ceil(MOST_TWINS * shape[1]))]
    twin = np.sort(nearest[drops.min(axis=0)[nearest] < GREATEST_DROP])

    start = drops.argmin(axis=0)[twin]
    first, second = first[twin], summits[start, twin]
    valley = stops[paths[:, start, twin].argmin(axis=0), None]
    way = second - first
    gate = GATE_ODDS / np.minimum(valley, 1 - valley) * way / np.sum(way * way, axis=1, keepdims=True) / sigma
    offset = -np.sum(gate * (mu + sigma * (first + valley * way)), axis=1)
    return Twins(twin, gate, offset), mu + sigma * np.concatenate([first, second])
