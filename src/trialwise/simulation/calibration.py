"""Simulation-based calibration (Talts et al. 2018): truths from the prior rank uniformly in the posterior."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.analysis.summaries import population_quantities
from trialwise.inference.agent import Agent
from trialwise.inference.engine import fit_population
from trialwise.inference.settings import Assumptions, Sampler
from trialwise.inference.structure import LKJ_POWER, Population, Structure, correlation_root
from trialwise.inference.trees import log_likelihood_of, posterior_of

KEPT = 100


def from_prior(structure: Structure, rng: np.random.Generator) -> Population:
    priors, size = structure.priors, structure.parameters
    # Under the LKJ prior, each row's slants follow a Student distribution.
    slants = [rng.normal(size=p) / np.sqrt(rng.chisquare(size + LKJ_POWER - p)) for p in range(size)]
    return Population(
        rng.normal(priors["mu_mean"], priors["mu_sd"]),
        np.abs(rng.normal(0, priors["sigma_sd"]))[:, None],
        np.empty(0),
        np.abs(rng.normal(0, priors["session_sd"])) * structure.sessions,
        correlation_root(np.concatenate(slants)[: structure.pairs], size),
    )


def quantities(structure: Structure, posterior: xr.Dataset) -> pd.DataFrame:
    """Draws x quantities."""
    found = {
        f"{statistic} {parameter}": values
        for (parameter, statistic, _), values in population_quantities(posterior).items()
        if statistic != "median"
    }
    found |= {
        f"subject {name}": posterior["theta"][:, :, 0, p]
        for p, name in enumerate(posterior["parameter"].values)
    }
    # The likelihood is among them, since a posterior that ignored the data would pass on the others.
    found["log-likelihood"] = log_likelihood_of(structure, posterior["theta"].values)["choices"].sum(
        "subject"
    )
    return pd.DataFrame({name: values.values.ravel() for name, values in found.items()})


def calibrate(
    agent: Agent,
    assumptions: Assumptions,
    sampler: Sampler | None,
    rng: np.random.Generator,
    program: Path | None = None,
) -> pd.DataFrame:
    """One replicate: where each true value falls among thinned draws, as a number between 0 and 1."""
    structure = Structure(agent, assumptions=assumptions)
    population = from_prior(structure, rng)
    theta = structure.new_people(population, rng)
    played = Structure(Agent(agent.model, agent.play(theta, rng)), assumptions=assumptions)
    fit = fit_population(
        played.agent, None, None, assumptions, sampler and sampler.once, rng, program=program
    )
    posterior = fit["posterior"].to_dataset()
    draws = quantities(played, posterior.thin(draw=max(posterior["mu"][..., 0].size // KEPT, 1)))
    truth = quantities(played, posterior_of(played, [population], theta[None, None])).iloc[0]
    rank = ((draws < truth).sum() + rng.random(len(truth)) * ((draws == truth).sum() + 1)) / (len(draws) + 1)
    return pd.DataFrame({"model": agent.model.name, "quantity": truth.index, "rank": rank.to_numpy()})
