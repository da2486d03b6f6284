"""What a simulated agent meets, and what is said of chance."""

import numpy as np
import pandas as pd
import pytest
from helpers import models_of
from scipy import stats
from scipy.optimize import minimize

import trialwise
from trialwise.core.columns import trials_of
from trialwise.core.registry import Registry
from trialwise.inference.agent import Agent
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.settings import Simulated

GOOD_LEARNER = {"alpha": 0.5, "beta": 8}


def play(data, model, values, rng):
    agent = Agent(models_of(data.task.name)[model], trials_of(data.trials, data.subjects))
    theta = np.tile([values[name] for name in agent.model.parameters], (len(agent.lengths), 1))
    return agent.play(theta, rng)


def two_arms(kind, columns, folder, rng):
    """People choose the better arm on 75% of trials, and it pays on 80% where the other pays on 20%."""
    person, trial = np.divmod(np.arange(40 * 120), 120)
    best = 1 + {"counterbalanced": person, "reversing": trial // 30}[kind] % 2
    right = rng.random(len(best)) < 0.75
    table = {"subject": person, "choice": np.where(right, best, 3 - best), "better": best}
    table["reward"] = 1 * (rng.random(len(best)) < np.where(right, 0.8, 0.2))
    pd.DataFrame(table).to_csv(folder / "trials.csv", index=False)
    return trialwise.load(folder / "trials.csv", "bandit", columns=columns), best


@pytest.mark.parametrize("kind", ["counterbalanced", "reversing"])
@pytest.mark.parametrize("columns", [{}, {"best": "better"}], ids=["no schedule", "schedule"])
def test_payoffs_may_differ_between_people_and_over_time(kind, columns, tmp_path, rng):
    data, best = two_arms(kind, columns, tmp_path, rng)
    np.testing.assert_equal(data.task.chance(data.trials), 0.5 if columns else np.nan)
    played = play(data, "single_rate", GOOD_LEARNER, rng)
    # Pooled payoffs would be the same for both arms, and nothing could be learnt.
    chances = data.task.hidden(data.trials)["chance"]
    lead = (chances[:, 1] - chances[:, 0]) * (2 * best - 3)
    assert lead.mean() > (0.55 if columns else 0.3)
    assert (played["choice"] == best).mean() > 0.7


def test_real_reversals_are_scored_against_a_half(shared):
    columns = {"best": "S", "choice": "A", "reward": "R"}
    data = trialwise.load(shared / "data/reversal_reiter2017/*.dat", "bandit", columns=columns)
    assert data.task.accurate(data.trials).mean() == pytest.approx(0.783, abs=5e-4)
    assert data.task.chance(data.trials) == 0.5


def test_an_agent_earns_its_own_rule_changes(tmp_path, rng):
    simulated = trialwise.simulate("wcst", "single_rate", 12, GOOD_LEARNER, design={"switch_after": 6})
    assert set(simulated.trials["switch_after"]) == {6}
    simulated.trials[["subject", "choice", "correct", "key_colour", "key_shape", "key_number"]].rename(
        columns={"correct": "correct_key"}
    ).to_csv(tmp_path / "trials.csv", index=False)
    data = trialwise.load(tmp_path / "trials.csv", "wcst")
    changes = {}
    for name, values in {"learner": GOOD_LEARNER, "guesser": {"alpha": 0, "beta": 0}}.items():
        played = play(data, "single_rate", values, rng)
        changed = played.groupby("subject")["rule"].shift(-1).fillna(played["rule"]) != played["rule"]
        assert (played["reward"].rolling(6).sum()[changed] == 6).all()
        changes[name] = changed.sum()
    assert changes["learner"] > 50 > 5 > changes["guesser"]


def signatures(task, model, values, trials):
    data = trialwise.simulate(task, model, 60, values, trials=trials)
    return data.task.signatures(data.trials[data.trials["scored"]])


def test_only_a_planner_shows_the_interaction_of_reward_and_transition():
    shared = {"alpha": 0.6, "beta_second": 5, "stay": 0}
    free = signatures("two_step", "model_free", shared | {"trace": 1, "beta_mf": 6}, 200)
    based = signatures("two_step", "model_based", shared | {"beta_mb": 12}, 200)
    assert free["effect of reward"] > 0.2 > 0.08 > abs(free["reward × transition"])
    assert based["reward × transition"] > 0.2 > 0.08 > abs(based["effect of reward"])


@pytest.mark.parametrize("pull", [0, 0.6])
def test_the_pavlovian_parameter_makes_the_pavlovian_bias(pull):
    values = {"alpha": 0.2, "sensitivity": 5, "lapse": 0.1, "go_bias": 0, "pavlovian": pull}
    bias = signatures("go_nogo", "pavlovian", values, 240)["Pavlovian bias"]
    assert bias > 0.2 if pull else abs(bias) < 0.05


def test_loss_aversion_decides_between_the_decks():
    values = {"shape": 1, "consistency": 1.3, "alpha": 0.1}
    blind, averse = (
        signatures("igt", "pvl_delta", values | {"loss_aversion": weight}, 100)["deck preferences"]
        for weight in (0, 3)
    )
    assert blind[[1, 2]].sum() > 0.55 > 0.35 > averse[[1, 2]].sum()


def one_of_each_learner():
    every = [model for task in Registry().tasks for model in models_of(task).values() if model.ranges]
    ordered = sorted((m for m in every if m.variant in (None, "t2")), key=lambda m: len(m.ranges))
    return list({model.learner: model for model in ordered}.values())


@pytest.mark.parametrize("model", one_of_each_learner(), ids=lambda model: f"{model.task.name}-{model.name}")
def test_the_likelihood_finds_the_values_with_which_agents_played(model, rng):
    """Everyone has the same values, so Wilks's theorem bounds what a fit can gain on them."""
    truth = model.low + model.width * np.where(model.low < 0, 0.55, np.where(model.width > 1, 0.2, 0.4))
    groups = {"all": {"subjects": 64, "parameters": dict(zip(model.parameters, truth, strict=True))}}
    agent = Agent(model, simulate_cohort(model, Simulated(format="simulated", groups=groups), rng)[0])

    def cost(unit):
        value, gradient = agent.with_gradient(np.tile(model.low + model.width * unit, (64, 1)))
        return -value.sum() / len(agent.trials), -gradient.sum(axis=0) * model.width / len(agent.trials)

    bounds = [(0.01, 0.99)] * len(truth)
    found = minimize(cost, np.full(len(truth), 0.5), method="SLSQP", jac=True, bounds=bounds, tol=1e-10)
    gain = (cost((truth - model.low) / model.width)[0] - found.fun) * len(agent.trials)
    assert 0 < 2 * gain < stats.chi2.isf(1e-4, len(truth))
