import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of
from scipy.optimize import minimize
from scipy.special import logsumexp

from trialwise.core.catalogue import resolve
from trialwise.core.nesting import contains
from trialwise.inference.agent import Agent
from trialwise.inference.separate import fit_model, fit_models

WEATHER = models_of("wpt")


def test_reference_optima_and_evidence(shared, parkinson, rng):
    reference = pd.read_csv(shared / "reference/wpt_best_fits.csv", dtype={"session": str})
    fits = fit_models(resolve(reference["model"].unique(), WEATHER), parkinson.trials, rng)
    both = reference.merge(fits, on=["subject", "session", "model"], suffixes=("_reference", ""))
    assert len(both) == 48 * 19
    assert (both["log_lik"] > both["log_lik_reference"] - 0.01).all()
    assert (both["log_evidence"] - both["log_evidence_reference"]).abs().max() < 0.05
    assert fits.query("n_parameters == 2").groupby("model")["log_evidence"].sum().idxmax() == "pos-t2"


@pytest.mark.parametrize(
    ("task", "name"), [("bandit", "dual_sticky"), ("igt", "orl"), ("two_step", "hybrid")]
)
def test_scipy_finds_nothing_higher_from_our_optimum(task, name, rng):
    model = models_of(task)[name]
    trials, _ = cohort(task, model, rng, subjects=70)  # two batches, and enough for single precision
    fits, agent = fit_model(model, trials, None), Agent(model, trials)
    for i in range(0, 70, 3):

        def depth(theta, single=agent.only(i)):  # noqa: B008
            height, slope = single.with_gradient(theta[None])
            return -height[0], -slope[0]

        ours = fits.loc[i, model.parameters].to_numpy(float)
        assert -depth(ours)[0] == pytest.approx(fits["log_lik"][i], abs=1e-9)
        found = minimize(depth, ours, jac=True, method="L-BFGS-B", bounds=list(agent.model.ranges.values()))
        assert -found.fun < fits["log_lik"][i] + 1e-3


def test_a_nested_model_never_fits_better(rng):
    models = [model for model in WEATHER.values() if model.variant == "t4" or not model.ranges]
    trials, _ = cohort(
        "wpt", "single-t4", rng, subjects=8, trials=40, parameters={"beta": {"uniform": [0, 3]}}
    )
    heights = fit_models(models, trials, None).pivot(index="subject", columns="model", values="log_lik")
    pairs = [(small.name, large.name) for small in models for large in models if contains(large, small)]
    assert len(pairs) > 30
    assert all((heights[large] >= heights[small] - 1e-9).all() for small, large in pairs)


def test_criteria_against_a_grid_and_their_definitions(rng):
    model = models_of("wcst")["single_rate"]
    trials, truth = cohort("wcst", model, rng, subjects=3, trials=1500, parameters={"alpha": 0.4, "beta": 4})
    fits, axis = fit_models([model], trials, rng), (np.arange(200) + 0.5) / 200
    grid = np.stack(np.meshgrid(axis, 10 * axis), axis=-1).reshape(-1, 1, 2).repeat(3, axis=1)
    evidence = logsumexp(Agent(model, trials).log_likelihood(grid), axis=0) - np.log(len(grid))
    np.testing.assert_allclose(fits["log_evidence"], evidence, atol=0.03)
    np.testing.assert_allclose(fits["laplace"], evidence, atol=0.05)
    np.testing.assert_allclose(fits["bic"], fits["log_lik"] - np.log(fits["n_trials"]))
    np.testing.assert_allclose(fits["pseudo_r2"], 1 - fits["log_lik"] / (fits["n_trials"] * np.log(1 / 3)))
    assert ((fits["alpha"] - truth["alpha"]).abs() < 4 * fits["alpha_se"]).all()


def test_an_undetermined_parameter_falls_back_to_bic(rng):
    trials, _ = cohort("wpt", "pos-t2", rng)
    fits = fit_model(WEATHER["pos_2beta-t2"], trials, rng)
    assert fits["laplace_failed"].all()
    assert fits["laplace"].tolist() == pytest.approx(fits["bic"].tolist())
