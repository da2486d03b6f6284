"""What a sampler's points mean: the model's own parameters, by name."""

import numpy as np
import xarray as xr

from trialwise.inference.density import compiled, place, unpack, weigh
from trialwise.inference.hierarchy import Hierarchy
from trialwise.tasks.columns import SEQUENCE


def draw(hierarchy: Hierarchy, point: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """`mu`, `sigma`, `gamma` and `theta` at a point. Of a subject's two views, one is drawn by its share."""
    h, viewed, count = hierarchy.layout, hierarchy.viewed, len(hierarchy.agent.lengths)
    mu, _, gamma, _ = unpack(point, h)
    theta, sigma, _, steps = compiled(place)(point, tuple(h), viewed.lane_lengths.size)
    if len(h.twin):
        shares = compiled(weigh)(point, tuple(h), steps, viewed.score(theta, False)[0])[1]
        second = np.flatnonzero((rng.random(len(shares)) < shares)[h.subject[count:]])
        theta[:, hierarchy.copied[second]] = theta[:, count + second]
    return mu, sigma, gamma, theta[:, :count].T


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
