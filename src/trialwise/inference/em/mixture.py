"""A mixture over models (Piray et al. 2019): each person follows one, and each has its own population."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from trialwise.inference.em.mode import Search
from trialwise.inference.structure import Structure

ROUNDS, STEPS, SETTLED = 60, 20, 0.001
"""It ends when no model's share of the subjects changes by more than this."""


class Mixture(NamedTuple):
    probabilities: np.ndarray
    """Subjects x models."""
    converged: bool


def mix(structures: list[Structure]) -> Mixture:
    """Fits each population to its own share of every subject, and the shares to the populations, in turn."""
    searches = [Search(structure).run() for structure in structures]
    shares = np.full(len(searches), 1 / len(searches))
    for _ in range(ROUNDS):
        last, log_lik = shares, np.column_stack([search.best.log_lik for search in searches])
        for _ in range(STEPS):
            probabilities = softmax(log_lik + np.log(shares), axis=1)
            shares = (probabilities.sum(axis=0) + 1 / len(shares)) / (len(log_lik) + 1)
        if converged := np.max(np.abs(shares - last)) < SETTLED:
            break
        for search, own in zip(searches, probabilities.T, strict=True):
            search.shares = own
            search.polish()
    return Mixture(probabilities, converged and all(search.settled for search in searches))
