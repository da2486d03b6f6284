import numpy as np
import pandas as pd
import pytest
from helpers import EVERY_PART, cohort, json_lines, models_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import trialwise
from trialwise.inference.agent import Agent

MODELS = [("wcst", name) for name in models_of("wcst") if name != "chance"] + [
    ("bandit", "dual_rate"),
    ("wpt", "full-t2"),
]


def model_of(task, name):
    return models_of(task, {"full": EVERY_PART} if task == "wpt" else {}, fit="hierarchical")[name]


def check_case(task, trials, case):
    model = models_of(task)[case["model"]]
    own = trials[(trials["subject"] == case["subject"]) & (trials["session"] == str(case.get("session", 1)))]
    agent = Agent(model, own)
    theta = np.array([[case["parameters"][name] for name in model.parameters]])
    assert agent.log_likelihood(theta)[0] == pytest.approx(case["log_lik"], abs=1e-7), case
    assert agent.lengths[0] == case.get("n_trials", 200)


def test_card_sorting_and_bandit_reference(shared, wolpe):
    data = {
        "wolpe2022": ("wcst", wolpe),
        "wcst_standard_deck": ("wcst", trialwise.load(shared / "data/wcst_standard_deck/trials.csv", "wcst")),
        "four_action_top100 (a bandit)": (
            "bandit",
            trialwise.load(shared / "data/wolpe2022/four_action_top100.csv", "bandit"),
        ),
    }
    cases = json_lines(shared / "reference/wcst_log_likelihoods.jsonl")
    assert len(cases) == 76
    for case in cases:
        task, found = data[case["data"]]
        check_case(task, found.trials, case)


def test_weather_reference(shared, parkinson):
    cases = json_lines(shared / "reference/wpt_log_likelihoods.jsonl")
    assert len(cases) == 170
    for case in cases:
        check_case("wpt", parkinson.trials, case)


@pytest.mark.parametrize(("task", "name"), MODELS)
def test_gradient_trace_and_pointwise_agree_with_the_likelihood(task, name, rng):
    model = model_of(task, name)
    trials, truth = cohort(task, model, rng, subjects=5, trials=30, missed=0.2)
    agent, theta = Agent(model, trials), truth[model.parameters].to_numpy()
    total, steps = agent.log_likelihood(theta), 1e-6 * np.eye(theta.shape[1])[:, None]
    differences = (agent.log_likelihood(theta + steps) - agent.log_likelihood(theta - steps)).T / 2e-6
    np.testing.assert_allclose(agent.with_gradient(theta)[1], differences, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(agent.pointwise(theta).sum(axis=0), total, atol=1e-9)
    np.testing.assert_allclose(
        [agent.only(i).log_likelihood(theta[[i]])[0] for i in range(5)], total, atol=1e-9
    )
    trace = agent.trace(theta)
    np.testing.assert_allclose(np.log(trace["probability"]).groupby(trace["subject"]).sum(), total, atol=1e-9)
    np.testing.assert_allclose(trace.filter(regex="^probability_").sum(axis=1), 1)


@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(0, 1)), min_size=1, max_size=400),
    st.floats(0, 1),
    st.floats(0, 50),
)
def test_bandit_equals_a_plain_loop(moves, alpha, beta):
    q, expected = np.full(3, 1 / 3), 0.0
    for choice, reward in moves:
        expected += np.log(softmax(beta * q)[choice - 1])
        q[choice - 1] += alpha * (reward - q[choice - 1])
    trials = pd.DataFrame(moves, columns=["choice", "reward"]).assign(
        subject="a", session="1", scored=True, options=3
    )
    agent = Agent(models_of("bandit")["single_rate"], trials)
    assert agent.log_likelihood(np.array([[alpha, beta]]))[0] == pytest.approx(expected, abs=1e-8, rel=1e-11)


def test_optional_weather_parts_follow_their_equations():
    model = model_of("wpt", "full-t3")
    values = {
        "alpha_pos": 0.5,
        "beta_pos": 2,
        "q0": 0.2,
        "bias": 0.1,
        "memory_alpha": 0.8,
        "memory_retain": 0.5,
        "memory_weight": 0.25,
    }
    trials = pd.DataFrame({"trial": [1, 2]}).assign(
        subject="a", session="1", scored=True, pattern=3, choice=1, reward=1, correct=1
    )
    trace = Agent(model, trials).trace(np.array([[values.get(name, 0.0) for name in model.parameters]]))
    first = [0.75 * 0.2 + 0.1, 0.75 * 0.6 + 0.25 * 0.8 * 0.5 + 0.1]
    np.testing.assert_allclose(trace["value_1"], first)
    np.testing.assert_allclose(trace["probability"], 1 / (1 + np.exp(-2 * (np.array(first) - 0.15))))


@pytest.mark.parametrize(("task", "name"), MODELS)
def test_agents_choose_with_their_own_probabilities_and_earn_their_own_feedback(task, name, rng):
    model = model_of(task, name)
    trials, truth = cohort(task, model, rng, subjects=200, missed=0)
    trace = Agent(model, trials).trace(truth[model.parameters].to_numpy())
    for option, column in enumerate(trace.filter(regex="^probability_"), 1):
        surprise = (trace["choice"] == option).astype(float) - trace[column]
        assert abs(surprise.sum()) < 4 * np.sqrt((trace[column] * (1 - trace[column])).sum())
    if task == "bandit":
        np.testing.assert_allclose(
            trials.groupby("choice")["reward"].mean().astype(float), [0.8, 0.6, 0.7], atol=0.03
        )
    else:
        assert ((trials["choice"] == trials["correct"]) == (trials["reward"] == 1)).all()
