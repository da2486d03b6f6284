"""A population as one vector: `mu`, `gamma`, the square roots of the sigmas, and the correlations' slants.

A sigma's posterior is close to normal on the scale of its square root, whether or not it is near zero.
"""

import numpy as np
from scipy.special import expit

from trialwise.inference.structure import LKJ_POWER, Population, Structure, correlation_root


class Coordinates:
    def __init__(self, structure: Structure) -> None:
        self.structure, size, priors = structure, structure.parameters, structure.priors
        groups, effects = len(structure.groups), len(structure.affected)
        ends = np.cumsum([0, size, effects, size * groups, size * structure.sessions, structure.pairs])
        self.mu, self.gamma, self.sigma, self.session, self.slants = map(
            slice, ends[:-1], ends[1:], strict=True
        )
        self.means, self.roots, self.size = slice(ends[2]), slice(ends[2], ends[4]), ends[-1]
        self.prior_mean = np.append(priors["mu_mean"], np.zeros(effects))
        self.prior_sd = np.append(priors["mu_sd"], priors["gamma_sd"][structure.affected])
        self.sigma_sd = np.append(
            np.repeat(priors["sigma_sd"], groups), np.tile(priors["session_sd"], int(structure.sessions))
        )
        self.below = np.tri(size, k=-1, dtype=bool) & bool(structure.pairs)

    def start(self) -> np.ndarray:
        point = np.zeros(self.size)
        point[self.means], point[self.sigma], point[self.session] = self.prior_mean, 0.9, 0.6
        return point

    def population(self, point: np.ndarray) -> Population:
        size = self.structure.parameters
        return Population(
            point[self.mu],
            point[self.sigma].reshape(size, -1) ** 2,
            point[self.gamma],
            point[self.session] ** 2 if self.structure.sessions else np.zeros(size),
            correlation_root(point[self.slants], size),
        )

    def freed(self, point: np.ndarray, unit: np.ndarray) -> np.ndarray:
        """With each sigma as the number whose softplus it is, in `unit`, so that it has no bound."""
        free, soft = point.copy(), point[self.roots] ** 2 / unit
        free[self.roots] = soft + np.log(-np.expm1(-soft))
        return free

    def placed(self, free: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The reverse of `freed`, with its slopes, and the slopes of their logarithms."""
        point, slopes, bends = free.copy(), np.ones(len(free)), np.zeros(len(free))
        own = free[self.roots].clip(-30)
        soft = np.logaddexp(0, own)
        point[self.roots] = np.sqrt(unit * soft)
        slopes[self.roots] = point[self.roots] * expit(own) / (2 * soft)
        bends[self.roots] = expit(-own) - expit(own) / (2 * soft)
        return point, slopes, bends

    def log_prior(
        self, point: np.ndarray, root: np.ndarray, jacobian: bool = True
    ) -> tuple[float, np.ndarray]:
        """With its gradient. Without the sigmas' `jacobian`, a sigma's mode can be zero."""
        z, roots = (point[self.means] - self.prior_mean) / self.prior_sd, point[self.roots]
        spread, power = (roots**2 / self.sigma_sd) ** 2, len(root) + LKJ_POWER
        height = -0.5 * (z @ z + spread.sum()) + jacobian * np.log(roots).sum()
        slopes = [
            -z / self.prior_sd,
            (jacobian - 2 * spread) / roots,
            -power * (root * root.diagonal()[:, None])[self.below],
        ]
        return height + power * np.log(root.diagonal()).sum(), np.concatenate(slopes)

    def scores(
        self, population: Population, by_centre: np.ndarray, by_session: np.ndarray, by_covariance: np.ndarray
    ) -> np.ndarray:
        """Subjects x coordinates, from derivatives by each sequence's mean and variance, and by `Sigma`."""
        s, root = self.structure, population.root
        sigma = population.sigma.T[s.group]
        by_root = 2 * (by_covariance * sigma[:, None] * sigma[..., None]) @ root
        along = np.sum(by_root * root, axis=2)
        own_group = np.eye(len(s.groups))[s.group, None]
        parts = [
            s.by_subject(np.hstack([by_centre, by_centre[:, s.affected] * s.x])),
            ((2 * along / np.sqrt(sigma))[..., None] * own_group).reshape(len(sigma), -1),
        ]
        if s.sessions:
            parts.append(4 * population.sigma_session**1.5 * s.by_subject(by_session))
        if s.pairs:
            parts.append(((by_root - along[..., None] * root) * root.diagonal()[:, None])[:, self.below])
        return np.hstack(parts)
