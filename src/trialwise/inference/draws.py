"""What a sampler's points mean: the model's own parameters, by name."""

import numpy as np
import xarray as xr

from trialwise.core.columns import SEQUENCE
from trialwise.inference.density import place, unpack, weigh
from trialwise.inference.hierarchy import Hierarchy


def draw(hierarchy: Hierarchy, point: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """`mu`, `sigma`, `gamma` and `theta` at a point. Of a subject's two parts, one is drawn by its share."""
    h, scorer, count = hierarchy.layout, hierarchy.scorer, len(hierarchy.agent.lengths)
    mu, _, gamma, _ = unpack(point, h)
    theta, sigma, _, steps = place(point, tuple(h), len(scorer.lengths))
    if len(h.split):
        shares = weigh(point, tuple(h), steps, scorer.log_likelihood(theta.T))[1]
        second = np.flatnonzero((rng.random(len(shares)) < shares)[h.subject[count:]])
        theta[:, hierarchy.copied[second]] = theta[:, count + second]
    return mu, sigma, gamma, theta[:, :count].T


def population_of(hierarchy: Hierarchy, points: np.ndarray) -> np.ndarray:
    """`mu`, `sigma` and `gamma`, as quantities x chains x draws."""
    h, values = hierarchy.layout, np.moveaxis(points, -1, 0)
    mu, raw_sigma, gamma, _ = unpack(np.arange(hierarchy.size), h)
    sigma = h.sigma_error[:, None, None, None] * np.logaddexp(0, values[raw_sigma])
    return np.concatenate([values[mu], *sigma, values[gamma]])


def posterior_of(hierarchy: Hierarchy, points: np.ndarray, rng: np.random.Generator) -> xr.Dataset:
    """Named draws from chains x draws x coordinates."""
    model, sequences, draws = hierarchy.agent.model, hierarchy.agent.sequences, points.shape[:2]
    rows = [draw(hierarchy, point, rng) for point in np.ascontiguousarray(points).reshape(-1, hierarchy.size)]
    mu, sigma, gamma, theta = (np.reshape(x, (*draws, *x[0].shape)) for x in zip(*rows, strict=True))
    dims = ("chain", "draw")
    posterior = xr.Dataset(
        {
            "mu": ((*dims, "parameter"), mu),
            "sigma": ((*dims, "parameter", "group"), sigma),
            "theta": ((*dims, "sequence", "parameter"), theta),
        },
        {
            "chain": range(draws[0]),
            "draw": range(draws[1]),
            "parameter": model.parameters,
            "group": hierarchy.groups,
            "low": ("parameter", model.low),
            "width": ("parameter", model.width),
        }
        | {name: ("sequence", sequences[name].tolist()) for name in SEQUENCE},
    )
    if hierarchy.effects.empty:
        return posterior
    described = {f"effect_{name}": ("effect", values.tolist()) for name, values in hierarchy.effects.items()}
    return posterior.assign(gamma=((*dims, "effect"), gamma)).assign_coords(described)
