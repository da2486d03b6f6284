"""A fit as the named groups of draws that ArviZ works on, whichever engine made it."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from trialwise.core.columns import SEQUENCE
from trialwise.inference.design import corners
from trialwise.inference.em import people
from trialwise.inference.em.mode import Search
from trialwise.inference.link import natural
from trialwise.inference.structure import Population, Structure

DRAW = ("chain", "draw")
BATCH = 2**18
"""Sets of parameters that are scored at once."""


def effects_of(structure: Structure, mu: np.ndarray, gamma: np.ndarray) -> xr.Dataset:
    """`contrast` is an effect on the parameter's own scale, for the median subject."""
    model, effects, contrast = structure.agent.model, structure.effects, np.empty_like(gamma)
    for e, p in enumerate(structure.affected):
        rows, signs = corners(effects, e)
        eta = mu[..., [p]] + gamma @ (rows * (structure.affected == p)).T
        contrast[..., e] = natural(eta, model.low[p], model.width[p]) @ signs
    described = effects[["name", "parameter", "covariate", "contrast", "missing"]].add_prefix("effect_")
    return xr.Dataset(
        {"gamma": ((*DRAW, "effect"), gamma), "contrast": ((*DRAW, "effect"), contrast)},
        {"effect": (effects["name"] + " on " + effects["parameter"]).tolist()}
        | {name: ("effect", values.tolist()) for name, values in described.items()},
    )


def posterior_of(structure: Structure, populations: Sequence[Population], theta: np.ndarray) -> xr.Dataset:
    """`theta` is chains x draws x sequences x parameters."""
    model, sequences, shape = structure.agent.model, structure.agent.sequences, theta.shape[:2]
    mu, sigma, gamma, sigma_session, root = (
        np.reshape(x, (*shape, *x[0].shape)) for x in zip(*populations, strict=True)
    )
    posterior = xr.Dataset(
        {
            "mu": ((*DRAW, "parameter"), mu),
            "sigma": ((*DRAW, "parameter", "group"), sigma),
            "theta": ((*DRAW, "sequence", "parameter"), theta),
        },
        {
            "chain": range(shape[0]),
            "draw": range(shape[1]),
            "parameter": model.parameters,
            "group": structure.groups,
            "low": ("parameter", model.low),
            "width": ("parameter", model.width),
        }
        | {name: ("sequence", sequences[name].tolist()) for name in SEQUENCE},
    )
    if structure.sessions:
        posterior["sigma_session"] = (*DRAW, "parameter"), sigma_session
        reliability = np.reshape([population.reliability for population in populations], sigma.shape)
        posterior["reliability"] = posterior["sigma"].dims, reliability
    if structure.pairs:
        later, earlier = np.tril_indices(structure.parameters, -1)
        first, second = ([model.parameters[p] for p in own] for own in (earlier, later))
        posterior["correlation"] = (*DRAW, "pair"), (root @ root.mT)[..., later, earlier]
        names = [f"{a} with {b}" for a, b in zip(first, second, strict=True)]
        posterior = posterior.assign_coords(
            pair=names, pair_first=("pair", first), pair_second=("pair", second)
        )
    return posterior.merge(effects_of(structure, mu, gamma)) if len(structure.effects) else posterior


def population_at(posterior: xr.Dataset, chain: int, draw: int) -> Population:
    at, size = posterior.isel(chain=chain, draw=draw), posterior.sizes["parameter"]
    correlation = np.eye(size)
    if "correlation" in at:
        correlation[np.tril_indices(size, -1)] = at["correlation"].values
    gamma = at["gamma"].values if "gamma" in at else np.empty(0)
    sigma_session = at["sigma_session"].values if "sigma_session" in at else np.zeros(size)
    return Population(
        at["mu"].values, at["sigma"].values, gamma, sigma_session, np.linalg.cholesky(correlation)
    )


def log_likelihood_of(structure: Structure, theta: np.ndarray) -> xr.Dataset:
    flat, step = theta.reshape(-1, *theta.shape[2:]), max(BATCH // theta.shape[2], 1)
    found = np.empty((len(flat), len(structure.ids)))
    for i in range(0, len(flat), step):
        found[i : i + step] = structure.by_subject(structure.agent.log_likelihood(flat[i : i + step]).T).T
    coordinates = {"chain": range(len(theta)), "draw": range(theta.shape[1]), "subject": list(structure.ids)}
    return xr.Dataset({"choices": ((*DRAW, "subject"), found.reshape(*theta.shape[:2], -1))}, coordinates)


def people_of(search: Search) -> xr.Dataset:
    """What follows from the integrals over each person."""
    structure = search.structure
    adjusted = structure.subject_means(search.best.centres) + people.deviations(search, 0 * structure.group)
    return xr.Dataset(
        {
            "new_person": ("subject", people.new_person(search).to_numpy()),
            "adjusted": (("subject", "parameter"), adjusted),
            "recoverability": ("parameter", people.recoverability(search)),
        },
        {"subject": list(structure.ids), "parameter": structure.agent.model.parameters},
        {"settled": int(search.settled), "n_parameters": search.coordinates.size},
    )


def tree_of(
    search: Search, populations: Sequence[Population], theta: np.ndarray, **attrs: object
) -> xr.DataTree:
    groups = {
        "/": xr.Dataset(attrs=attrs),
        "posterior": posterior_of(search.structure, populations, theta),
        "log_likelihood": log_likelihood_of(search.structure, theta),
        "people": people_of(search),
    }
    return xr.DataTree.from_dict(groups)
