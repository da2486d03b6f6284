"""Posteriors on disk, as ArviZ NetCDF files."""

from pathlib import Path

import h5netcdf.legacyapi  # noqa: F401 (xarray would load it anew in each job)
import numpy as np
import xarray as xr

from trialwise.core.columns import SEQUENCE
from trialwise.inference.agent import Agent


def save(fit: xr.DataTree, path: str | Path) -> None:
    fit.to_netcdf(path, engine="h5netcdf")


def load(path: str | Path) -> xr.DataTree:
    """Draws are read when they are first used."""
    return xr.open_datatree(path, engine="h5netcdf")


def subject_draws(fit: xr.DataTree, agent: Agent) -> np.ndarray:
    """Chains x draws x the agent's sequences x parameters."""
    posterior = fit["posterior"]
    if any(list(posterior[name].values) != list(agent.sequences[name]) for name in SEQUENCE):
        raise ValueError("the posterior is of other sequences than these trials")
    return posterior["theta"].values


def population_draws(fit: xr.DataTree) -> tuple[np.ndarray, np.ndarray]:
    """`mu` and the first group's `sigma`, each as draws x parameters."""
    mu, sigma = fit["posterior"]["mu"].values, fit["posterior"]["sigma"].values[..., 0]
    return mu.reshape(-1, mu.shape[-1]), sigma.reshape(-1, mu.shape[-1])
