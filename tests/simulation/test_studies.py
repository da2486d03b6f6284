import dataclasses

import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of
from scipy import stats

import trialwise
from trialwise.core.catalogue import resolve
from trialwise.inference.agent import Agent
from trialwise.inference.flat import sample_flat
from trialwise.inference.settings import Assumptions, Sampler
from trialwise.inference.structure import Population, Structure
from trialwise.inference.trees import posterior_of
from trialwise.simulation import calibration, summaries
from trialwise.simulation.model_recovery import recover_models
from trialwise.simulation.power import experiment
from trialwise.simulation.recovery import recover_hierarchical
from trialwise.simulation.settings import Power, Recovery

MODEL = models_of("wcst")["single_rate"]


def calibrated(rng, replicates):
    agent = Agent(MODEL, cohort("wcst", MODEL, rng, subjects=4, trials=40)[0])
    sampler = Sampler(chains=2, warmup=150, draws=250, target_accept=0.9)
    ranks = pd.concat(calibration.calibrate(agent, Assumptions(), sampler, rng) for _ in range(replicates))
    return summaries.calibration(ranks)["calibration"]


def test_calibration_passes(rng):
    assert calibrated(rng, 60)["passed"].all()


def test_the_prior_of_a_correlation_is_lkj(rng):
    model = models_of("wcst")["dual_rate"]
    structure = Structure(
        Agent(model, cohort("wcst", model, rng)[0]), assumptions=Assumptions(correlated=True)
    )
    roots = np.array([calibration.from_prior(structure, rng).root for _ in range(2000)])
    for pair in (roots @ roots.mT)[:, *np.tril_indices(3, -1)].T:
        assert stats.kstest(pair, stats.beta(2.5, 2.5, -1, 2).cdf).pvalue > 0.001


def test_a_broken_likelihood_fails_calibration(rng, monkeypatch):
    def biased(model, trials):
        return Agent(dataclasses.replace(model, fixed={"bias_colour": 0.4}), trials)

    monkeypatch.setattr(calibration, "Agent", biased)
    assert not calibrated(rng, 60)["passed"].all()


@pytest.mark.parametrize(("trials", "poor"), [(200, False), (10, True)])
def test_recovery_tells_long_designs_from_short_ones(trials, poor, rng):
    agent, settings = Agent(MODEL, cohort("wcst", MODEL, rng, subjects=60, trials=trials)[0]), Recovery()
    population = Population(np.zeros(2), np.full((2, 1), 0.4), np.empty(0), np.zeros(2), np.eye(2))
    posterior = posterior_of(Structure(agent), [population], np.zeros((1, 1, 60, 2)))
    points = pd.concat(
        recover_hierarchical(agent, None, None, Assumptions(), posterior, settings, rng).assign(replicate=i)
        for i in range(3)
    )
    table = summaries.recovery(points, settings)["recovery"]
    assert table["poorly_recovered"].tolist() == [poor, poor]
    assert poor or table["coverage"].tolist() == pytest.approx([0.9, 0.9], abs=0.07)


def test_distinct_models_are_recovered(rng):
    models = resolve(["single_rate", "attention", "chance"], models_of("wcst"))
    picks = recover_models(
        models, cohort("wcst", MODEL, rng, subjects=20, trials=200)[0], Assumptions(), False, rng
    )
    table = summaries.model_recovery(picks)["model_recovery"].query("criterion == 'log_evidence'")
    np.testing.assert_allclose(table.groupby("true")["confusion"].sum(), 1)
    np.testing.assert_allclose(table.groupby("picked")["inversion"].sum(), 1)
    assert (table.query("true == picked")["confusion"] > 0.6).all()
    assert picks.query("criterion == 'new_person'").eval("true == picked").tolist() == [True, True]


def test_power_is_high_for_a_large_difference_and_low_for_none(rng):
    settings = Power(
        model="single_rate",
        parameters={"beta": {"normal": [3, 0.5]}},
        difference={"beta": 3, "alpha": 0},
        subjects=[10],
        trials=[150],
    )
    trials = trialwise.simulate("wcst", "single_rate", subjects=6, trials=50).trials
    table = summaries.power(pd.concat(experiment(MODEL, trials, settings, rng) for _ in range(30)))["power"]
    assert table["power"][0] < 0.2 < 0.9 < table["power"][1]


def test_the_flat_posterior_equals_a_grid(rng):
    agent, axis = (
        Agent(MODEL, cohort("wcst", MODEL, rng, subjects=3, trials=40)[0]),
        (np.arange(100) + 0.5) / 100,
    )
    grid = np.stack(np.meshgrid(axis, 10 * axis), axis=-1).reshape(-1, 1, 2).repeat(3, axis=1)
    weights = np.exp(agent.log_likelihood(grid))[..., None]
    draws = sample_flat(agent, Sampler(), rng)
    assert (
        np.abs(draws.mean((0, 1)) - (weights * grid).sum(0) / weights.sum(0)) < 0.15 * draws.std((0, 1))
    ).all()
