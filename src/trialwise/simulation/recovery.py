"""Simulate a study's own trials with known parameters, fit them, and compare."""

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.inference.agent import Agent
from trialwise.inference.em.mode import LEAST_ROOT, Search
from trialwise.inference.em.posterior import people_alone
from trialwise.inference.engine import fit_population
from trialwise.inference.separate import fit_model
from trialwise.inference.settings import Assumptions, Regression
from trialwise.inference.structure import Population, Structure
from trialwise.inference.trees import population_at
from trialwise.simulation.population import draw
from trialwise.simulation.settings import Recovery

Z_90 = 1.645


def points(
    agent: Agent, truth: np.ndarray, estimate: np.ndarray, low: np.ndarray, high: np.ndarray
) -> pd.DataFrame:
    columns = {"true": truth, "estimate": estimate, "q05": low, "q95": high}
    index = pd.MultiIndex.from_product(
        [range(len(truth)), agent.model.parameters], names=["agent", "parameter"]
    )
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index).reset_index()


def new_truth(
    structure: Structure, population: Population, settings: Recovery, rng: np.random.Generator
) -> np.ndarray:
    """Sequences x parameters. A parameter whose distribution is stated is the same in all of a subject's."""
    model = structure.agent.model
    stated = draw(model, settings.parameters, len(structure.ids), rng)[structure.subject]
    return np.where(
        np.isin(model.parameters, list(settings.parameters)), stated, structure.new_people(population, rng)
    )


def recover_hierarchical(
    agent: Agent,
    subjects: pd.DataFrame | None,
    regression: Regression | None,
    assumptions: Assumptions,
    posterior: xr.Dataset,
    settings: Recovery,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """New subjects come from the population at one of the posterior's draws."""
    population = population_at(posterior, *rng.integers([posterior.sizes["chain"], posterior.sizes["draw"]]))
    truth = new_truth(Structure(agent, subjects, regression, assumptions), population, settings, rng)
    played = Agent(agent.model, agent.play(truth, rng))
    if settings.sampler:
        refit = fit_population(played, subjects, regression, assumptions, settings.sampler.once, rng)
        theta, rhat = np.concatenate(refit["posterior"]["theta"].values), refit.attrs["max_rhat"]
    else:
        search = Search(Structure(played, subjects, regression, assumptions)).run()
        theta, rhat = people_alone(search, rng), np.nan
    table = points(agent, truth, theta.mean(axis=0), *np.quantile(theta, [0.05, 0.95], axis=0))
    return table.assign(model=agent.model.name, method="hierarchical", max_rhat=rhat)


def likeliest_population(structure: Structure) -> Population:
    """The spread of people's estimates would count their noise as differences.

    Chance gives identical people a sigma half of the time, so one that fails Akaike's criterion is zero.
    """
    search = Search(structure, jacobian=False).run()

    def height(point: np.ndarray) -> float:
        return search.log_density(point, search.integrated(point), exact=False)[0]

    point, roots = search.point, np.arange(len(search.point))[search.coordinates.roots]
    least = height(point) - 1
    for root in roots:
        without = np.where(np.arange(len(point)) == root, LEAST_ROOT, point)
        point = without if height(without) > least else point
    return search.coordinates.population(point)


def recover_separately(
    structure: Structure, population: Population, settings: Recovery, rng: np.random.Generator
) -> pd.DataFrame:
    agent, truth = structure.agent, new_truth(structure, population, settings, rng)
    model = agent.model
    fits = fit_model(model, agent.play(truth, rng), None)
    estimate, error = (
        fits[model.parameters].to_numpy(),
        fits[[f"{name}_se" for name in model.parameters]].to_numpy(),
    )
    table = points(agent, truth, estimate, estimate - Z_90 * error, estimate + Z_90 * error)
    return table.assign(model=model.name, method="maximum likelihood")
