"""Each sequence's own posterior under flat priors, with no population above it."""

import numpy as np
from scipy.special import expit

from trialwise.compiler.native import Density
from trialwise.inference.agent import Agent
from trialwise.inference.engines import nutpie
from trialwise.inference.scoring import likelihoods_of, score
from trialwise.inference.settings import Sampler


def log_density(point: np.ndarray, given: tuple) -> tuple[float, np.ndarray]:
    """`point` holds each parameter's logit, for every sequence in turn."""
    low, width, likelihood = given
    count = len(point) // len(low)
    unit, theta, gradient = np.empty_like(point), np.empty((len(low), count)), np.empty_like(point)
    for i, logit in enumerate(point):
        p, s = divmod(i, count)
        unit[i] = 1 / (1 + np.exp(-logit))
        theta[p, s] = low[p] + width[p] * unit[i]
    scored = score(theta, likelihood)
    total = scored[0].sum()
    for i, logit in enumerate(point):
        p, s = divmod(i, count)
        total += 2 * np.log(unit[i]) - logit
        gradient[i] = scored[1 + p, s] * width[p] * unit[i] * (1 - unit[i]) + 1 - 2 * unit[i]
    return total, gradient


def sample_flat(agent: Agent, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
    """Chains x draws x sequences x parameters. The sequences are independent, so one run serves them all."""
    model, size = agent.model, len(agent.lengths) * len(agent.model.ranges)

    def natural(points: np.ndarray) -> np.ndarray:
        return model.low + model.width * expit(points).reshape(*points.shape[:-1], len(model.low), -1).mT

    likelihood = likelihoods_of(agent, list(natural(rng.logistic(size=(8, size))).mT))
    density = Density(
        log_density, (model.low, model.width, likelihood), size, lambda x: agent.log_likelihood(natural(x))
    )
    run = nutpie.sample(density, lambda rng: rng.uniform(-1, 1, size), sampler, rng, threads=1)
    return natural(run.thinned(sampler.draws).points)
