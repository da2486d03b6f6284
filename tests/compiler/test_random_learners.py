"""The compiled forms of any learner equal its own code. `test_stan.py` holds Stan to the same learners."""

import numpy as np
import pytest
from helpers import cohort, own_model
from random_learners import random_learner

from trialwise.inference.agent import Agent


@pytest.mark.parametrize("seed", range(16))
def test_kernel_equals_the_plain_run_and_its_gradient_equals_differences(seed, rng):
    model = own_model(random_learner(seed))
    trials, truth = cohort("bandit", model, rng, subjects=3, trials=14, missed=0.2)
    agent, theta = Agent(model, trials), truth[model.parameters].to_numpy()

    def plain(values):
        return np.array([agent.as_written(k, row).sum() for k, row in enumerate(values)])

    value, gradient = agent.with_gradient(theta)
    np.testing.assert_allclose(value, plain(theta), rtol=1e-10)
    differences = [(plain(theta + step) - plain(theta - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(gradient, np.transpose(differences), rtol=1e-5, atol=1e-6)
