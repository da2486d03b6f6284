"""Each sequence's own posterior under flat priors, with no population above it."""

import numpy as np
from scipy.special import expit, log_expit

from trialwise.inference.agent import Agent
from trialwise.inference.engines import nutpie
from trialwise.inference.settings import Sampler


def sample_flat(agent: Agent, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
    """Chains x draws x sequences x parameters. The sequences are independent, so one run serves them all."""
    model, count = agent.model, len(agent.lengths)
    low, width = model.low[:, None], model.width[:, None]

    def log_density(point: np.ndarray) -> tuple[float, np.ndarray]:
        unit = expit(point).reshape(-1, count)
        log_lik, slopes = agent.with_gradient((low + width * unit).T)
        gradient = slopes.T * width * unit * (1 - unit) + 1 - 2 * unit
        return log_lik.sum() + np.sum(2 * log_expit(point) - point), gradient.ravel()

    run = nutpie.sample(
        log_density, lambda rng: rng.uniform(-1, 1, count * len(low)), sampler, rng, threads=1
    ).thinned(sampler.draws)
    return np.swapaxes(low + width * expit(run.points).reshape(*run.points.shape[:2], -1, count), -1, -2)
