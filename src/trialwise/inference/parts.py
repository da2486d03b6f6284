"""Sums of normal curves that approximate sequences' likelihoods. `layers` says how a sampler uses them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from trialwise.inference.agent import Agent
from trialwise.inference.em.integrals import Cloud, Points
from trialwise.inference.em.normal import Curves

POINTS = 256
GREATEST_SKEW = 0.8


class Setting(NamedTuple):
    """Some sequences, and the normal prior under which their curves should hold."""

    agent: Agent
    mean: np.ndarray
    covariance: np.ndarray

    def taking(self, rows: np.ndarray) -> Setting:
        return Setting(self.agent.taking(rows), self.mean[rows], self.covariance[rows])


class Parts(NamedTuple):
    owner: np.ndarray
    """Each part's sequence. A sequence's parts stand together, and those with more parts come first."""
    curves: Curves
    skew: np.ndarray

    @classmethod
    def of(cls, curves: Curves) -> Parts:
        """One for each sequence."""
        return cls(np.arange(len(curves.pull)), curves, np.zeros_like(curves.pull))

    @classmethod
    def joined(cls, some: Iterable[Parts]) -> Parts:
        owners, curves, skews = zip(*some, strict=True)
        owner = np.concatenate(owners)
        order = np.lexsort((owner, -np.bincount(owner)[owner]))
        return cls(owner, Curves.joined(curves), np.concatenate(skews)).taking(order)

    def taking(self, rows: np.ndarray) -> Parts:
        return Parts(self.owner[rows], Curves(*(x[rows] for x in self.curves)), self.skew[rows])

    def runs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each part, the first of its sequence's parts and their number."""
        _, first, own, counts = np.unique(self.owner, True, True, True)
        return first[own], counts[own]


def gated(parts: Parts, points: Points, setting: Setting) -> Iterator[Cloud]:
    """Each part's points, weighted by its curve's share of all its sequence's curves."""
    (first, counts), (height, pull, precision, _) = parts.runs(), parts.curves
    clouds = points.clouds(setting.mean, setting.covariance, parts.curves)
    for (rows, _), cloud in zip(points.batches, clouds, strict=True):
        if (most := counts[rows].max()) > 1:
            eta, turns = cloud.eta()[:, None], np.arange(most)
            own = np.arange(len(first))[rows] - first[rows]
            rivals = first[rows, None] + (own[:, None] + turns) % counts[rows, None]
            slopes = pull[rivals][..., None] - 0.5 * precision[rivals] @ eta
            odds = np.einsum("smpk,spk->smk", slopes, eta[:, 0])
            odds += np.where(turns < counts[rows, None], height[rivals], -np.inf)[..., None]
            odds -= odds.max(axis=1, keepdims=True)
            cloud = cloud._replace(
                log_weights=cloud.log_weights + odds[:, 0] - np.log(np.exp(odds).sum(axis=1))
            )
        yield cloud


def shape_of(cloud: Cloud, curves: Curves) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each part's skewness along the sampler's axes, its log mass, and its divergence from its last curve."""
    weights, mass = cloud.weights(), cloud.log_integral()
    prior = np.linalg.inv(cloud.prior_root @ cloud.prior_root.mT)
    u = np.linalg.cholesky(curves.precision + prior).mT @ cloud.eta()
    u -= np.matvec(u, weights)[..., None]
    skewness = np.matvec(u * u * u, weights) / (np.matvec(u * u, weights) + 1e-9) ** 1.5
    ratios = cloud.log_weights - np.log(cloud.control.clip(1e-300)) - mass[:, None]
    return skewness, mass, np.vecdot(softmax(cloud.log_weights, axis=1), ratios)


def improved(parts: Parts, setting: Setting, rounds: int) -> tuple[Parts, np.ndarray]:
    """Rounds of EM. Each part also gets its sequence's misfit, as a Kullback-Leibler divergence."""
    setting = setting.taking(parts.owner)
    points, found = Points(setting.agent, POINTS), []
    for _ in range(rounds - 1):
        parts = parts._replace(
            curves=Curves.joined(cloud.curves() for cloud in gated(parts, points, setting))
        )
    for cloud in gated(parts, points, setting):
        found.append((curves := cloud.curves(), *shape_of(cloud, curves)))
    batches, *shapes = zip(*found, strict=True)
    skewness, mass, misfit = map(np.concatenate, shapes)
    skew = (skewness / 2).clip(-GREATEST_SKEW, GREATEST_SKEW)
    misfit -= np.sum(skew**2, axis=1) / 3  # what the skew takes care of
    mass = np.exp(mass - mass[parts.runs()[0]].clip(mass - 300))
    misfit = (
        np.bincount(parts.owner, mass * misfit)[parts.owner] / np.bincount(parts.owner, mass)[parts.owner]
    )
    return Parts(parts.owner, Curves.joined(batches), skew), misfit
