"""A quick approximation to each subject's posterior, which chooses the parameterisation.

The samplers stay exact however poor it is: it sets only their coordinates and starting points.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from trialwise.inference.em.integrals import Cloud, Points
from trialwise.inference.em.mode import Search
from trialwise.inference.em.normal import Combined, Curves
from trialwise.inference.modes import Splits, find_splits

SPLIT_ROUNDS, POINTS = 3, 512


class Approximation(NamedTuple):
    precision: np.ndarray
    """Of the normal likelihood that would give the same posterior mean and variance."""
    pull: np.ndarray
    """That likelihood's mean times its precision."""
    skew: np.ndarray
    """A rate near 1 has a one-sided likelihood. This is how far to lean `u` to follow it."""
    mu: np.ndarray
    sigma: np.ndarray
    mu_error: np.ndarray
    """The posterior standard deviation of `mu`."""
    sigma_error: np.ndarray
    splits: Splits
    """The rows of `precision`, `pull` and `skew` end with their second parts."""
    sigma_session: np.ndarray
    """Empty unless sessions vary, as are the rest, which describe sequences as the above do subjects."""
    session_error: np.ndarray
    session_precision: np.ndarray
    session_pull: np.ndarray

    def with_splits(self, splits: Splits, sites: Iterable[np.ndarray], subjects: int) -> "Approximation":
        """`sites` hold the `precision`, `pull` and `skew` of the split subjects' two parts."""
        whole = [
            np.concatenate([x[:subjects], x[splits.split]]) for x in (self.precision, self.pull, self.skew)
        ]
        for x, own in zip(whole, sites, strict=True):
            x[splits.parts(subjects)] = own
        return self._replace(precision=whole[0], pull=whole[1], skew=whole[2], splits=splits)


def match(
    mean: np.ndarray, variance: np.ndarray, skewness: np.ndarray, mu: np.ndarray, sigma: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `precision`, `pull` and `skew` that give subjects' posteriors these moments."""
    precision = (1 / variance - sigma**-2).clip(0)
    return precision, mean * (precision + sigma**-2) - mu / sigma**2, (skewness / 2).clip(-0.8, 0.8)


def diagonals(matrices: np.ndarray) -> np.ndarray:
    return np.diagonal(matrices, axis1=1, axis2=2)


def moments(clouds: Iterable[Cloud]) -> np.ndarray:
    """The mean, variance and skewness of each sequence's parameters, before the link."""
    parts = []
    for cloud in clouds:
        weights, eta = cloud.weights(), cloud.eta()
        offset = eta - (mean := np.matvec(eta, weights))[..., None]
        variance = np.matvec(offset**2, weights) + 1e-6
        parts.append([mean, variance, np.matvec(offset**2 * offset, weights) / variance**1.5])
    return np.concatenate(parts, axis=1)


def part_clouds(found: Combined, splits: Splits) -> list[Cloud]:
    """Of a split subject's two parts, each on its own side of the gate."""
    own, sides = np.tile(splits.split, 2), np.repeat([-1, 1], len(splits.split))[:, None]
    gate, offset = sides * np.tile(splits.gate, (2, 1)), sides * np.tile(splits.gate_offset, 2)[:, None]
    points, centres, prior = (
        Points(found.structure.agent.taking(own), POINTS),
        found.centres[own],
        found.prior[own],
    )
    inverse = np.linalg.inv(prior)
    curves = Curves.flat(*centres.shape)._replace(
        pull=np.matvec(inverse, 8 * splits.summits - centres), precision=7 * inverse
    )
    for _ in range(SPLIT_ROUNDS):
        clouds = [
            cloud._replace(
                log_weights=cloud.log_weights + log_expit(np.vecmat(gate[rows], cloud.eta()) + offset[rows])
            )
            for (rows, _), cloud in zip(points.batches, points.clouds(centres, prior, curves), strict=True)
        ]
        curves = Curves.joined(cloud.curves() for cloud in clouds)
    return clouds


def session_sites(found: Combined) -> tuple[np.ndarray, np.ndarray]:
    """Each sequence's `precision` and `pull`, with its subject's lasting values at their mean."""
    structure, curves = found.structure, found.curves
    if not structure.sessions:
        return np.empty((0, structure.parameters)), np.empty((0, structure.parameters))
    centres, covariance = (
        found.centres + found.own[structure.subject],
        np.linalg.inv(curves.precision + np.diag(1 / found.daily)),
    )
    mean = np.matvec(covariance, curves.pull + centres / found.daily)
    return match(mean, diagonals(covariance), 0 * mean, centres, found.population.sigma_session)[:2]


def approximate(search: Search) -> Approximation:
    structure, found, coordinates = search.structure, search.best, search.coordinates
    centres, spreads = structure.subject_means(found.centres), np.sqrt(diagonals(found.prior))
    errors = np.sqrt(np.linalg.inv(search.curvature()).diagonal())
    errors[coordinates.roots] *= 2 * search.point[coordinates.roots]
    if structure.repeated:
        splits = Splits(np.empty(0, int), centres[:0], np.empty(0), centres[:0])
        shape = np.array([centres + found.own, diagonals(found.covariance), 0 * centres])
    else:
        splits = find_splits(structure.agent, centres, spreads)
        shape = moments(Points(structure.agent, POINTS).clouds(*found.expected(), found.curves))
    guess = Approximation(
        *match(shape[0], shape[1], shape[2], centres, spreads),
        centres.mean(axis=0),
        spreads.mean(axis=0),
        errors[coordinates.mu],
        errors[coordinates.sigma].reshape(structure.parameters, -1).mean(axis=1),
        splits,
        search.point[coordinates.session] ** 2,
        errors[coordinates.session],
        *session_sites(found),
    )
    if not len(splits.split):
        return guess
    (mean, variance, skewness), own = moments(part_clouds(found, splits)), np.tile(splits.split, 2)
    return guess.with_splits(
        splits, match(mean, variance, skewness, centres[own], spreads[own]), len(centres)
    )
