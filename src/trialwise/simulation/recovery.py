"""Simulate a study's own trials with known parameters, fit them, and compare."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from trialwise.inference.agent import Agent
from trialwise.inference.fitting import fit
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.link import natural
from trialwise.inference.separate import fit_model
from trialwise.inference.settings import Prior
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


def recover_hierarchical(
    agent: Agent,
    mu: np.ndarray,
    sigma: np.ndarray,
    priors: Mapping[str, Prior],
    settings: Recovery,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """New subjects come from the population at one of the posterior draws in `mu` and `sigma`."""
    model, subject, row = agent.model, pd.factorize(agent.sequences["subject"])[0], rng.integers(len(mu))
    first = np.unique(subject, return_index=True)[1]
    fitted = natural(rng.normal(mu[row], sigma[row], (len(first), mu.shape[1])), model.low, model.width)
    truth = draw(model, settings.parameters, len(first), rng, fitted)
    hierarchy = Hierarchy(Agent(model, agent.play(truth[subject], rng)), priors=priors)
    refit = fit(hierarchy, settings.sampler, rng, retry=False)
    theta = refit["posterior"]["theta"].values[:, :, first]
    table = points(agent, truth, theta.mean((0, 1)), *np.quantile(theta, [0.05, 0.95], axis=(0, 1)))
    return table.assign(model=model.name, method="hierarchical", max_rhat=refit.attrs["max_rhat"])


def recover_separately(
    agent: Agent, estimates: np.ndarray, settings: Recovery, rng: np.random.Generator
) -> pd.DataFrame:
    """Agents take the subjects' `estimates`, resampled."""
    model = agent.model
    truth = draw(model, settings.parameters, len(estimates), rng, rng.choice(estimates, len(estimates)))
    fits = fit_model(model, agent.play(truth, rng), None)
    estimate, error = (
        fits[model.parameters].to_numpy(),
        fits[[f"{name}_se" for name in model.parameters]].to_numpy(),
    )
    table = points(agent, truth, estimate, estimate - Z_90 * error, estimate + Z_90 * error)
    return table.assign(model=model.name, method="maximum likelihood")
