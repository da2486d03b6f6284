import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of

import trialwise
from trialwise.analysis.summaries import population, subject_parameters
from trialwise.core.columns import trials_of
from trialwise.errors import InputError
from trialwise.inference.agent import Agent
from trialwise.inference.design import regressors, sequence_rows
from trialwise.inference.fitting import fit
from trialwise.inference.link import phi_approx
from trialwise.inference.settings import Regression, Sampler
from trialwise.inference.structure import Structure

MODEL = models_of("wcst")["single_rate"]


@pytest.mark.parametrize("name", ["psytoolkit_export", "three_action_top100", "three_action_random100"])
def test_reference_posteriors(name, shared, wolpe):
    data = (
        wolpe
        if name == "psytoolkit_export"
        else trialwise.load(shared / f"data/wolpe2022/{name}.csv", "bandit")
    )
    reference = pd.read_csv(shared / "reference/wolpe2022_single_rate_posterior.csv").query("data == @name")
    posterior = trialwise.fit(data, "single_rate")
    both = reference.merge(posterior.population, on=["parameter", "statistic"], suffixes=("", "_ours"))
    assert posterior.converged
    assert len(both) == 6
    assert ((both["mean"] - both["mean_ours"]).abs() < both["sd"] / 4).all()
    assert ((both["sd"] - both["sd_ours"]).abs() < both["sd"] / 4).all()


@pytest.mark.parametrize(
    ("trials", "parameters"),
    [
        (100, {"alpha": 0.5, "beta": 4}),
        (10, {}),
        (600, {"alpha": {"uniform": [0.1, 0.8]}, "beta": {"uniform": [1, 8]}}),
    ],
    ids=["sigma is zero", "short sequences", "long sequences"],
)
def test_the_parameterisation_suits_both_extremes(trials, parameters, rng):
    data, _ = cohort("wcst", MODEL, rng, subjects=24, trials=trials, parameters=parameters)
    assert fit(Structure(Agent(MODEL, data)), Sampler(), rng).attrs["converged"]


@pytest.mark.parametrize(("budget", "converged"), [(2, 0), (8, 1)])
def test_a_fit_is_extended_until_it_converges_or_its_budget_ends(budget, converged, rng):
    data, _ = cohort("wcst", MODEL, rng)
    result = fit(Structure(Agent(MODEL, data)), Sampler(chains=2, draws=20, attempts=budget), rng).attrs
    assert result["converged"] == converged
    assert (
        (2 < result["attempts"] < budget) if converged else (result["attempts"], result["draws"]) == (2, 40)
    )


def regression_fit(rng, effects, count, sampler):
    """Each subject has two sessions, which differ by chance, and only patients have a condition."""
    subjects = pd.DataFrame({"subject": [f"s{i}" for i in range(count)], "age": rng.normal(40, 9, count)})
    subjects["group"] = ["control", "patient"] * (count // 2)
    trials, _ = cohort("wcst", MODEL, rng, subjects=2 * count, trials=40, missed=0)
    number = pd.factorize(trials["subject"])[0]
    condition = pd.Series(np.where(number % 2, "on", "off")).where(number // 2 % 2 == 1)
    trials = trials.assign(
        subject=subjects["subject"].to_numpy()[number // 2],
        session=(number % 2).astype(str),
        condition=condition,
    )
    rows = sequence_rows(trials, subjects)
    x = np.column_stack(
        [
            (rows["age"] - 40) / 9,
            rows["group"] == "patient",
            rows["condition"].map({"on": 0.5, "off": -0.5}).fillna(0),
        ]
    )
    eta = (
        np.repeat(rng.normal(0, 0.3, (count, 2)), 2, axis=0)
        + rng.normal(0, 0.2, (2 * count, 2))
        + x @ effects
    )
    agent = Agent(MODEL, Agent(MODEL, trials).play(MODEL.width * phi_approx(eta), rng))
    regression = Regression(model="single_rate", covariates=["age", "group", "condition"])
    posterior = fit(Structure(agent, subjects.iloc[::-1], regression), sampler.once, rng)[
        "posterior"
    ].to_dataset()
    table = population(posterior).set_index(["statistic", "parameter"])
    return table.loc[["age", "group=patient", "condition=on"]], posterior


def test_planted_effects_are_recovered(rng):
    effects = np.array([[0.4, 0], [0, -0.5], [0.6, 0]])
    table, posterior = regression_fit(rng, effects, 80, Sampler(chains=2, draws=500))
    assert (np.abs(table["mean"] - effects.ravel()) < 3 * table["sd"]).all()
    assert (table["q05"] * table["q95"] > 0)[effects.ravel() != 0].all()
    contrast = (
        population(posterior).set_index(["statistic", "parameter"]).loc["group=patient:contrast", "beta"]
    )
    assert abs(contrast["mean"] - 10 * (phi_approx(-0.5) - 0.5)) < 3 * contrast["sd"]
    assert len(subject_parameters(posterior)) == 80 * 2 * 2


def test_intervals_keep_their_error_rate_when_nothing_is_planted(rng):
    tables = [
        regression_fit(rng, np.zeros((3, 2)), 16, Sampler(chains=2, warmup=100, draws=200))[0]
        for _ in range(40)
    ]
    table = pd.concat(tables)
    # 240 intervals, so three standard errors are 0.06. Priors centred on zero can only lower the rate.
    assert 0.02 < (table["q05"] * table["q95"] > 0).mean() < 0.16


def test_controls_without_medication_stay_in_the_design(parkinson):
    rows = sequence_rows(trials_of(parkinson.trials, parkinson.subjects), parkinson.subjects)
    matrix, _ = regressors(
        rows, Regression(model="pos-t2", covariates=["group", "condition"], reference={"condition": "off"})
    )
    assert matrix.value_counts().to_dict() == {(0, 0): 26, (1, -0.5): 11, (1, 0.5): 11}


def test_an_interaction_is_refused_where_controls_have_no_condition(parkinson):
    rows = sequence_rows(trials_of(parkinson.trials, parkinson.subjects), parkinson.subjects)
    with pytest.raises(InputError, match="cannot be told from the other effects"):
        regressors(rows, Regression(model="pos-t2", covariates=["group:condition"]))
