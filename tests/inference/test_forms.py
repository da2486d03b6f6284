from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import models_of
from hypothesis import given
from hypothesis import strategies as st

from trialwise.compiler.runs import Runs
from trialwise.inference.agent import Agent
from trialwise.tasks.bandit.learners.delta import Delta


def interleaved(rng, contexts, restart):
    """Sequences of unequal lengths, whose rows are mixed."""
    count = 400
    trials = pd.DataFrame(
        {
            "subject": rng.choice(list("abcde"), count),
            "context": rng.integers(1, contexts + 1, count),
            "choice": rng.integers(1, 3, count),
            "reward": rng.integers(2, size=count),
        }
    ).assign(session="1", scored=True, options=2, contexts=contexts)
    return trials.assign(restart=np.arange(count) // 150) if restart else trials


def agrees_with_its_own_code(agent, rng):
    theta = agent.model.low + agent.model.width * rng.random((5, len(agent.model.ranges)))
    written = [agent.as_written(i, theta[i]).sum() for i in range(5)]
    return np.allclose([agent.log_likelihood(theta), agent.with_gradient(theta)[0]], written, 0, 1e-8)


@pytest.mark.parametrize(("contexts", "restart"), [(2, False), (9, True)])
def test_contexts_that_share_nothing_are_scored_one_after_another(contexts, restart, rng):
    agent = Agent(models_of("bandit")["dual_sticky"], interleaved(rng, contexts, restart))
    assert agent.quickest.program.state_size == 3
    assert agrees_with_its_own_code(agent, rng)


class Spilling(Delta):
    def step(self, trial):
        choice = trial.choose(self.beta * (self.q[trial.context] + self.q.mean(axis=0)))
        self.q[trial.context, choice] += self.alpha_pos * (trial.reward - self.q[trial.context, choice])


class Primed(Delta):
    def step(self, trial):
        choice = trial.choose(self.beta * self.q[trial.context] + np.array([0, trial.context]))
        self.q[trial.context, choice] += self.alpha_pos * (trial.reward - self.q[trial.context, choice])


@pytest.mark.parametrize("learner", [Spilling, Primed])
def test_contexts_that_meet_or_differ_keep_their_order(learner, rng):
    agent = Agent(replace(models_of("bandit")["single_rate"], learner=learner), interleaved(rng, 3, False))
    assert agent.quickest is agent.form
    assert agrees_with_its_own_code(agent, rng)


@given(st.lists(st.integers(1, 9), max_size=2), st.integers(1, 20), st.sampled_from([4, 16]), st.booleans())
def test_each_run_meets_its_own_sequence_and_returns_to_its_place(sets, sequences, width, alone):
    runs = Runs(tuple(sets), sequences, width, alone)
    theta = np.random.default_rng(0).random((*sets, sequences, 2))
    folded = runs.fold(theta)
    np.testing.assert_array_equal(np.moveaxis(runs.unfold(folded), 0, -1), theta)
    met = np.resize(runs.blocks(np.arange(sequences)), folded.shape[1])
    assert (runs.unfold(met) == np.arange(sequences)).all()
