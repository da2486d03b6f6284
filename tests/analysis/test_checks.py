import numpy as np
import pandas as pd
import pytest
from helpers import models_of

import trialwise
from trialwise.analysis.checks import agreement, free_play
from trialwise.inference.agent import Agent


def test_ties_share_the_credit():
    trace = pd.DataFrame(
        {
            "subject": "a",
            "probability": [0.5, 0.9, 0.2],
            "probability_1": [0.5, 0.9, 0.8],
            "probability_2": [0.5, 0.1, 0.2],
        }
    )
    assert agreement(trace).iloc[0, 1:].tolist() == pytest.approx([0.5, 1.6 / 3])


def test_free_play_matches_the_true_agents_and_exposes_wrong_ones(rng):
    data = trialwise.simulate("wcst", "single_rate", subjects=40, parameters={"alpha": 0.8, "beta": 6})
    agent = Agent(models_of("wcst")["single_rate"], data.trials)
    true, guessing = (
        free_play(agent, np.tile(theta, (1, 1, 40, 1)), rng) for theta in ([0.8, 6.0], [0.8, 0.0])
    )
    assert ((true["observed"] - true["mean"]).abs() < 1.3 * (true["q95"] - true["q05"]) + 1e-9).all()
    rates = guessing.set_index("statistic")["mean"]
    assert rates[["accuracy", "win-stay", "lose-shift"]].tolist() == pytest.approx(
        [1 / 3, 1 / 3, 2 / 3], abs=0.01
    )
    switch = true[true["statistic"] == "accuracy after a rule switch"].set_index("x")["observed"]
    assert switch[0] < 0.2 < 0.8 < min(switch[-1], switch[9])
