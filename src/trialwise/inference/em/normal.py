"""The hierarchy in closed form, when each sequence's likelihood is a normal curve."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from trialwise.inference.structure import Population, Structure


class Curves(NamedTuple):
    """Each sequence's log-likelihood as `height + pull @ eta - eta @ precision @ eta / 2`."""

    height: np.ndarray
    pull: np.ndarray
    precision: np.ndarray
    excess: np.ndarray
    """A posterior can be wider than its prior, which no such curve gives. This is the information lost so."""

    def at(self, eta: np.ndarray) -> np.ndarray:
        return self.height + np.vecdot(self.pull - np.matvec(self.precision, eta) / 2, eta)

    @classmethod
    def flat(cls, count: int, size: int) -> Curves:
        return cls(np.zeros(count), np.zeros((count, size)), *np.zeros((2, count, size, size)))

    @classmethod
    def joined(cls, parts: Iterable[Curves]) -> Curves:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[:, :, None] * vectors[:, None]


class Combined:
    """Every subject's posterior under one population. `own` is their lasting distance from their centre."""

    def __init__(self, structure: Structure, population: Population, curves: Curves) -> None:
        self.structure, self.population, self.curves = structure, population, curves
        self.centres, self.daily = structure.centres(population), population.sigma_session**2
        scaled = population.sigma.T[..., None] * population.root
        self.prior, self.identity = (scaled @ scaled.mT)[structure.group], np.eye(structure.parameters)

        # The curves as functions of `own`, with the session's own variation integrated out.
        self.precision, self.pull = curves.precision, curves.pull - np.matvec(curves.precision, self.centres)
        heights = curves.height + 0.5 * np.vecdot(curves.pull + self.pull, self.centres)
        if structure.sessions:
            blur = self.identity + self.precision * self.daily
            inverse, sharp = np.linalg.inv(blur), self.pull
            self.precision, self.pull = inverse @ self.precision, np.matvec(inverse, sharp)
            heights += 0.5 * (np.vecdot(sharp * self.daily, self.pull) - np.linalg.slogdet(blur)[1])

        self.total_precision, self.total_pull = map(structure.by_subject, (self.precision, self.pull))
        gain = self.identity + self.total_precision @ self.prior
        self.shrinkage = np.linalg.inv(gain)
        self.covariance = self.prior @ self.shrinkage
        self.own = np.matvec(self.covariance, self.total_pull)
        self.log_lik = structure.by_subject(heights) + 0.5 * (
            np.vecdot(self.total_pull, self.own) - np.linalg.slogdet(gain)[1]
        )
        """Each subject's, with their parameters integrated out."""

    def shrinkage_by_others(self) -> np.ndarray:
        who = self.structure.subject
        return np.linalg.inv(self.identity + (self.total_precision[who] - self.precision) @ self.prior[who])

    def expected(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of each sequence's parameters, given only its subject's other sessions."""
        if not self.structure.repeated:
            return self.centres, self.prior
        who = self.structure.subject
        covariance = self.prior[who] @ self.shrinkage_by_others()
        mean = self.centres + np.matvec(covariance, self.total_pull[who] - self.pull)
        return mean, covariance + np.diag(self.daily)

    def slopes(self) -> np.ndarray:
        """Of the log-likelihood, by each sequence's centre."""
        return self.pull - np.matvec(self.precision, self.own[self.structure.subject])

    def information(self, exact: bool) -> np.ndarray:
        """Each subject's, about their centre. It is `exact` under the population that gave the curves."""
        found, lost = self.shrinkage @ self.total_precision, self.curves.excess
        if exact and self.structure.repeated:
            others = self.shrinkage_by_others()
            lost = self.structure.by_subject(others @ lost @ others.mT)
        return found - lost if exact else found

    def derivatives(self, exact: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By each sequence's centre, by its session's variances, and by each subject's prior covariance."""
        s, slopes = self.structure, self.slopes()
        by_session = slopes
        if s.sessions:
            known = self.precision - self.precision @ self.covariance[s.subject] @ self.precision
            by_session = 0.5 * (slopes**2 - np.diagonal(known - exact * self.curves.excess, axis1=1, axis2=2))
        return slopes, by_session, 0.5 * (outer(s.by_subject(slopes)) - self.information(exact))
