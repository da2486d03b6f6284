"""Simulation-based calibration (Talts et al. 2018): truths from the prior rank uniformly in the posterior."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from trialwise.inference.agent import Agent
from trialwise.inference.fitting import fit
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.link import natural
from trialwise.inference.settings import Prior, Sampler, priors_of

KEPT = 100


def calibrate(
    agent: Agent,
    priors: Mapping[str, Prior],
    sampler: Sampler,
    rng: np.random.Generator,
    program: Path | None = None,
) -> pd.DataFrame:
    """One replicate: where each true value falls among thinned draws, as a number between 0 and 1."""
    model, subject = agent.model, pd.factorize(agent.sequences["subject"])[0]
    chosen = priors_of(model.parameters, priors)
    mu = np.array([rng.normal(prior.mu_mean, prior.mu_sd) for prior in chosen])
    sigma = np.abs([rng.normal(0, prior.sigma_sd) for prior in chosen])
    theta = natural(rng.normal(mu, sigma, (subject.max() + 1, len(mu))), model.low, model.width)[subject]
    played = Agent(model, agent.play(theta, rng))
    posterior = fit(Hierarchy(played, priors=priors), sampler, rng, program=program, retry=False)["posterior"]

    def thinned(name: str) -> np.ndarray:
        values = posterior[name].values.reshape(-1, *posterior[name].shape[2:])
        return values[:: max(len(values) // KEPT, 1)]

    def quantities(mu: np.ndarray, sigma: np.ndarray, theta: np.ndarray) -> np.ndarray:
        # The likelihood is among them, since a posterior that ignored the data would pass on the others.
        return np.concatenate(
            [mu, sigma, theta[..., 0, :], played.log_likelihood(theta).sum(axis=-1, keepdims=True)], -1
        )

    truth, draws = (
        quantities(mu, sigma, theta),
        quantities(thinned("mu"), thinned("sigma")[..., 0], thinned("theta")),
    )
    below, tied = np.sum(draws < truth, axis=0), np.sum(draws == truth, axis=0)
    names = [f"{kind} {name}" for kind in ("mu", "sigma", "subject") for name in model.parameters] + [
        "log-likelihood"
    ]
    rank = (below + rng.random(len(names)) * (tied + 1)) / (len(draws) + 1)
    return pd.DataFrame({"model": model.name, "quantity": names, "rank": rank})
