"""A mistake in a learner is refused with its line and a remedy, and never gives a number."""

import numpy as np
import pandas as pd
import pytest
from helpers import models_of
from scipy.special import log_softmax

import trialwise
from trialwise.core import plugins
from trialwise.core.mistakes import LearnerError
from trialwise.inference.agent import Agent

LEARNER = """
import math
import numpy as np
import trialwise
calls = []

class Mine(trialwise.Learner):
    task = "bandit"
    alpha = trialwise.Parameter(0, 1)

    def start(self, design):
        self.q, self.count, self.seen = np.full(3, 0.5), 0, []

    def step(self, trial):
        {}
"""
CHOOSE = "c = trial.choose(self.q)"
LEARN = "self.q[c] += self.alpha * (trial.reward - self.q[c])"
# The lines of `step`, which of them is blamed, and what the message says.
MISTAKES = {
    "negative probability": (["trial.choose(probabilities=np.array([1.2, -0.2, 0]))"], 0, "from 0 to 1"),
    "no sum of one": (["c = trial.choose(probabilities=self.q)", LEARN], 0, "sum to 1"),
    "log of a negative": (["c = trial.choose(np.log(self.q - 0.3))", LEARN], 0, r"subject \S+, .* trial \d"),
    "nan in the state": ([CHOOSE, "self.q[c] = np.sqrt(trial.reward - 0.5)"], 1, "NaN"),
    "index too large": ([CHOOSE, "self.q[c + 1] += self.alpha"], 1, r"(?s)An index is.*trial \d"),
    "index grows": ([CHOOSE, "self.count += 1", "self.q[self.count] = self.alpha"], 2, "An index is"),
    "index not whole": ([CHOOSE, "self.q[c / 2] += self.alpha"], 1, "An index is"),
    "no choice": (["self.q *= self.alpha"], -1, "Call `trial.choose`"),
    "two choices": ([CHOOSE, "trial.choose(self.q * 2)"], 1, "Remove this call"),
    "too few options": (["trial.choose(self.q[:2])"], 0, "each of the 3 options"),
    "if on data": ([CHOOSE, "if trial.reward > 0:", "    self.q[c] += self.alpha"], 1, "np.where"),
    "if on a parameter": ([CHOOSE, "self.q[c] = 1 if self.alpha > 0.5 else 0"], 1, "np.where"),
    "while on data": ([CHOOSE, "while self.q[c] > self.alpha:", "    self.q[c] /= 2"], 1, "np.where"),
    "mask of data": ([CHOOSE, "self.q[self.q > self.alpha] = 0"], 1, "np.where"),
    "reward too soon": (["trial.choose(self.q * trial.reward)"], 0, "not known until"),
    "choice too soon": (["trial.choose(9.0 * (np.arange(3) == trial.choice))"], 0, "not known until"),
    "unknown field": ([CHOOSE, "self.q[c] = trial.mood"], 1, "columns.extra"),
    "random numbers": (["trial.choose(self.q + np.random.rand())"], 0, "random"),
    "growing list": ([CHOOSE, "self.seen.append(c)"], -1, "numbers and NumPy arrays"),
    "unknown function": ([CHOOSE, LEARN, "self.q = np.sort(self.q)"], 2, "Write it with"),
    "state outside": (["calls.append(1)", "trial.choose(np.arange(3) * len(calls) / 50)"], None, "on `self`"),
}


@pytest.fixture(scope="module")
def data():
    return trialwise.simulate("bandit", "single_rate", subjects=4, trials=30)


def learner(folder, lines):
    (folder / "mine.py").write_text(LEARNER.format("\n        ".join(lines)))
    return plugins.load(folder / "mine.py").Mine


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(name, data, tmp_path):
    lines, blamed, remedy = MISTAKES[name]
    with pytest.raises(LearnerError, match=remedy) as error:
        trialwise.log_likelihood(data, learner(tmp_path, lines), {"alpha": 0.9})
    assert blamed is None or f"mine.py, line {15 + blamed}:" in str(error.value)


@pytest.mark.parametrize("method", ["hierarchical", "maximum_likelihood"])
def test_a_learner_that_is_invalid_for_some_values_is_not_fitted(method, data, tmp_path):
    lines = ["c = trial.choose(probabilities=self.q / self.q.sum())", "self.q[c] += (self.alpha - 0.5) / 3"]
    lines += ["self.q[c] = np.where(self.alpha > 0.44, -1, 0.5)"]
    with pytest.raises(LearnerError, match=r"(?s)line 15.*from 0 to 1.*alpha = "):
        trialwise.fit(data, learner(tmp_path, lines), method=method)


@pytest.mark.parametrize("beta", [0, 30, 1e4])
def test_long_sequences_and_extreme_values_stay_exact(beta, rng):
    trials = pd.DataFrame({"choice": rng.integers(1, 4, 5000), "reward": rng.integers(0, 2, 5000)})
    q, values = np.full(3, 1 / 3), []
    for choice, reward in trials.to_numpy():
        values.append(q.copy())
        q[choice - 1] += 0.9 * (reward - q[choice - 1])
    expected = log_softmax(beta * np.array(values), axis=1)[trials.index, trials["choice"] - 1].sum()
    agent = Agent(
        models_of("bandit")["single_rate"], trials.assign(subject="a", session="1", scored=True, options=3)
    )
    value, gradient = agent.with_gradient(np.array([[0.9, beta]]))
    assert value[0] == pytest.approx(expected, rel=1e-11)
    assert beta == 0 or gradient[0, 1] < 0
