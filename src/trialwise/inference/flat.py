"""Each sequence's own posterior under flat priors, with no population above it."""

import numpy as np
from scipy.special import expit, log_expit

from trialwise.inference.engines import nutpie
from trialwise.inference.settings import Sampler
from trialwise.models.agent import Agent


def sample_flat(agent: Agent, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
    """Chains x draws x sequences x parameters. The sequences are independent, so one run serves them all."""
    model, count = agent.model, len(agent.lengths)
    low, width = model.low[:, None], model.width[:, None]

    def log_density(point: np.ndarray) -> tuple[float, np.ndarray]:
        unit, runs = expit(point).reshape(-1, count), np.zeros((len(low), agent.lane_lengths.size))
        runs[:, :count] = low + width * unit
        scored = agent.score(runs, True)[:, :count]
        gradient = scored[1:] * width * unit * (1 - unit) + 1 - 2 * unit
        return scored[0].sum() + np.sum(2 * log_expit(point) - point), gradient.ravel()

    run = nutpie.sample(
        log_density, lambda rng: rng.uniform(-1, 1, count * len(low)), sampler, rng, threads=1
    )
    return np.swapaxes(low + width * expit(run.points).reshape(*run.points.shape[:2], -1, count), -1, -2)
