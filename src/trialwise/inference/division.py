"""Decides how many parts each sequence gets, and where they start.

One normal curve suits most people. More are needed where a posterior bends, as a rate against beta does, or
has a second mode, which a chain would seldom enter or leave.
"""

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from trialwise.inference.em.integrals import Cloud, Points
from trialwise.inference.em.normal import Curves
from trialwise.inference.link import natural, phi_approx, phi_approx_slope
from trialwise.inference.optimum import climb
from trialwise.inference.parts import Parts, Setting, improved

COUNTS = (2, 3, 5)
"""The numbers of parts that are tried in turn, where one is not enough."""
POINTS, ROUNDS = 1024, 5
REACH, MOST_MODES = 6, 2
"""How many of the prior's sds the search for modes covers, and how many it may add to a sequence."""
LEAST_GAP, GREATEST_DROP = 3, 7
"""In log density: how far the curves fall short at a missed mode, and how far below the best it may lie."""


def around(
    values: np.ndarray, sharpness: np.ndarray, heights: np.ndarray | float, setting: Setting
) -> Curves:
    """Curves with these heights at `values`, whose posteriors have those means and the precisions given."""
    prior = np.linalg.inv(setting.covariance)
    precision, pull = sharpness - prior, np.matvec(sharpness, values) - np.matvec(prior, setting.mean)
    level = Curves(np.zeros(len(pull)), pull, precision, 0 * precision)
    return level._replace(height=heights - level.at(values))


def clusters(cloud: Cloud, count: int) -> np.ndarray:
    """Their centres. The weights are flattened, so that a lesser mode or a long tail counts."""
    y, rows = cloud.y, np.arange(len(cloud.y))
    weights, centres = softmax(cloud.log_weights / 2, axis=1), np.empty((len(y), count, y.shape[1]))
    distances = np.sum(y * y, axis=1)
    for k in range(count):
        centres[:, k] = y[rows, :, (weights * distances).argmax(axis=1)]
        distances = np.minimum(distances if k else np.inf, np.sum((y - centres[:, k, :, None]) ** 2, axis=1))
    for _ in range(3):
        nearest = (centres @ y - 0.5 * np.sum(centres**2, axis=2, keepdims=True)).argmax(axis=1)
        shares = (nearest[:, None] == np.arange(count)[:, None]) * weights[:, None] + 1e-200
        centres = shares @ y.mT / shares.sum(axis=2, keepdims=True)
    return cloud._replace(y=centres.mT).eta().mT.reshape(-1, y.shape[1])


def clustered(whole: Parts, setting: Setting, count: int) -> Parts:
    """`count` parts in the place of each of these."""
    own, parts = setting.taking(whole.owner), whole.taking(np.arange(len(whole.owner)).repeat(count))
    clouds = Points(own.agent, POINTS).clouds(own.mean, own.covariance, whole.curves)
    centres, own = np.concatenate([clusters(cloud, count) for cloud in clouds]), setting.taking(parts.owner)
    prior, offset = np.linalg.inv(own.covariance), centres - own.mean
    level = np.vecdot(np.matvec(prior, offset), offset) / 2
    return Parts(
        parts.owner, around(centres, 1.5 * (parts.curves.precision + prior), level, own), 0 * centres
    )


def summits(setting: Setting) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts x sequences: where climbs end, with the log-likelihood and the log posterior there."""
    (agent, mean, covariance), size = setting, setting.mean.shape[1]
    model, root, shape = (
        agent.model,
        np.linalg.cholesky(covariance),
        (2 ** (3 + size.bit_length()), *mean.shape),
    )

    def placed(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z = REACH * (2 * unit.reshape(shape) - 1)
        return z, (mean + np.matvec(root, z)).clip(-15, 15)

    def surface(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        z, eta = placed(unit)
        log_lik, gradient = agent.with_gradient(natural(eta, model.low, model.width))
        gradient = np.vecmat(gradient * model.width * phi_approx_slope(eta, phi_approx(eta)), root) - z
        return (log_lik - np.vecdot(z, z) / 2).ravel(), gradient.reshape(unit.shape)

    starts = 0.5 + ndtri(qmc.Sobol(size, rng=0).random(shape[0])) / REACH
    unit, heights = climb(surface, starts.clip(0, 1).repeat(shape[1], axis=0))
    (z, eta), heights = placed(unit), heights.reshape(shape[:2])
    return eta, heights + np.vecdot(z, z) / 2, heights


def with_modes(parts: Parts, setting: Setting) -> Parts:
    """Adds a part at each summit that the curves miss. Random points seldom find a narrow, distant one."""
    eta, log_lik, heights = summits(setting)
    for _ in range(MOST_MODES):
        curves = np.full(heights.shape, -np.inf)
        np.logaddexp.at(curves.T, parts.owner, parts.curves.at(eta[:, parts.owner]).T)
        missed = (log_lik > curves + LEAST_GAP) & (heights > heights.max(axis=0) - GREATEST_DROP)
        if not len(rows := np.flatnonzero(missed.any(axis=0))):
            break
        best, own = np.where(missed, heights, -np.inf).argmax(axis=0)[rows], setting.taking(rows)
        first = np.unique(parts.owner, return_index=True)[1][rows]
        sharpness = 2 * (parts.curves.precision[first] + np.linalg.inv(own.covariance))
        added = Parts(rows, around(eta[best, rows], sharpness, log_lik[best, rows], own), 0 * own.mean)
        changed = np.isin(parts.owner, rows)
        refitted, _ = improved(Parts.joined([parts.taking(changed), added]), setting, ROUNDS)
        parts = Parts.joined([parts.taking(~changed), refitted])
    return parts


def divided(curves: Curves, setting: Setting, tolerance: float) -> Parts:
    """As many curves as bring each sequence's misfit within `tolerance` x sqrt(parameters)."""
    whole, misfit = improved(Parts.of(curves), setting, 2)
    parts, settled = whole, []
    for count in COUNTS:
        if (done := misfit <= tolerance * np.sqrt(setting.mean.shape[1])).all():
            break
        settled.append(parts.taking(done))
        parts, misfit = improved(
            clustered(whole.taking(np.unique(parts.owner[~done])), setting, count), setting, ROUNDS
        )
    return with_modes(Parts.joined([*settled, parts]), setting)
