"""The hierarchy is written in Python and in Stan. These tests hold the two equal, around every learner."""

from copy import copy
from functools import cache
from pathlib import Path

import cmdstanpy
import numpy as np
import pytest
from helpers import EVERY_PART, cohort, hierarchy_of, in_double_precision, models_of, own_model, with_parts
from random_learners import random_learner

import trialwise
from trialwise.analysis.summaries import population
from trialwise.compiler import stan
from trialwise.core.learner import Family
from trialwise.core.registry import Registry
from trialwise.inference import approximation
from trialwise.inference.agent import Agent
from trialwise.inference.em import mode
from trialwise.inference.engines import cmdstan
from trialwise.inference.engines.stan import stan_data, stan_values
from trialwise.inference.parts import Parts
from trialwise.inference.settings import Assumptions, Prior, Regression
from trialwise.tasks.cards.decoding import KEYS


def largest_models(task):
    """Of each learner. The weather's has five variants, of which these differ most."""
    models = models_of(task, {"full": EVERY_PART} if task == "wpt" else {}, "hierarchical").values()
    ordered = sorted(
        (m for m in models if m.ranges and m.variant in (None, "t2", "t3")), key=lambda m: len(m.ranges)
    )
    return list({(model.learner, model.variant): model for model in ordered}.values())


CASES = [(task, model) for task in Registry().tasks for model in largest_models(task)]
CASES.append(("wcst", models_of("wcst")["single_rate"]))
CASES += [("bandit", own_model(random_learner(seed))) for seed in range(5)]
ORACLE = Path(__file__).with_name("oracle.stan").read_text()
UNOPTIMISED = {"CXXFLAGS_PROGRAM": "-O0"}


@cache
def awkward_data(task):
    """Uneven lengths, misses, two sessions, and cards that match on several dimensions."""
    rng = np.random.default_rng(0)
    trials, truth = cohort(task, next(iter(models_of(task))), rng, subjects=7, trials=20, missed=0.2)
    if task == "wcst":
        trials[KEYS] = rng.integers(1, 5, (len(trials), 3))
        trials["choice"] = trials[KEYS[0]].where(trials["scored"])
    second = trials["trial"] > 12
    trials = trials.assign(session=np.where(second, "2", "1"), condition=np.where(second, "on", "off"))
    return (
        trials,
        truth.assign(group=list("aaabbbb"), age=[20, 30, None, 50, 41, 33, 60])[["subject", "group", "age"]],
    )


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    bodies = [(model.name, cmdstan.function_of(Agent(model, awkward_data(task)[0]))) for task, model in CASES]
    source = stan.file([*bodies, ("oracle", ORACLE)])
    return cmdstanpy.CmdStanModel(
        exe_file=cmdstan.build(source, tmp_path_factory.mktemp("stan") / "all", UNOPTIMISED)
    )


@pytest.mark.parametrize("sessions", [False, True], ids=["one session", "sessions"])
@pytest.mark.parametrize(("task", "model"), CASES, ids=[f"{task}-{model.name}" for task, model in CASES])
def test_density_and_gradient_are_equal(task, model, sessions, program, rng, monkeypatch):
    monkeypatch.setattr(mode, "LEAPS", 1)  # any coordinates will do
    monkeypatch.setattr(mode, "ROUNDS", 0)
    monkeypatch.setattr(approximation, "divided", lambda curves, *_: Parts.of(curves))
    trials, subjects = awkward_data(task)
    covariates, plain = ["age", "group", *["group:condition"] * sessions], model.name == "single_rate"
    regression = Regression(model=model.name, covariates=covariates, sigma_by_group=True)
    priors = {"all": Prior(mu_mean=-0.3, sigma_sd=1.5, session_sd=0.7)}
    agent = Agent(model, trials if sessions else trials.assign(session="1"))
    hierarchy = hierarchy_of(agent, subjects, regression, Assumptions(priors=priors, correlated=not plain))
    hierarchy = with_parts(hierarchy, [1] if plain else [1, 3, 1, 2], rng)
    usual, ours = hierarchy.log_density(), in_double_precision(copy(hierarchy)).log_density()
    offsets = []
    for point in rng.normal(0, 0.4, (2, hierarchy.size)):
        theirs = program.log_prob(
            stan_values(hierarchy, point), stan_data(hierarchy), sig_figs=17
        ).to_numpy()[0]
        value, gradient = ours(point)
        np.testing.assert_allclose(gradient, theirs[1:], rtol=1e-7, atol=1e-7)
        np.testing.assert_allclose(np.append(*usual(point)), [value, *gradient], rtol=1e-4, atol=2e-3)
        offsets.append(value - theirs[0])
    np.testing.assert_allclose(offsets, 0, atol=1e-7)


def test_the_kernel_equals_a_learner_written_by_hand_in_stan(program, rng):
    names = ["alpha_pos", "alpha_neg", "beta", "stay", "lapse", "alpha_unchosen", "forget"]
    model = models_of("bandit", {"whole": Family(parameters=names)})["whole"]
    hierarchy = with_parts(hierarchy_of(Agent(model, cohort("bandit", model, rng, missed=0)[0])), [1], rng)
    fields = [hierarchy.scorer.inputs.values[name] for name in ("choice", "reward")]
    given = stan_data(hierarchy) | {
        "chosen": stan.number_of(ORACLE),
        "F": 2,
        "trials": np.array(fields, float),
    }
    for point in rng.normal(0, 0.4, (3, hierarchy.size)):
        theirs = program.log_prob(stan_values(hierarchy, point), given, sig_figs=17).iloc[0, 0]
        assert in_double_precision(hierarchy).log_density()(point)[0] == pytest.approx(theirs, rel=1e-9)


def test_both_engines_give_the_same_posterior():
    data = trialwise.simulate("wcst", "single_rate", subjects=15, trials=60)
    regression = {"covariates": ["corsi_span"]}
    fits = [
        trialwise.fit(data, "single_rate", engine=engine, regression=regression).tree
        for engine in ("stan", "nutpie")
    ]
    assert [fit.attrs["engine"] for fit in fits] == ["stan", "nutpie"]
    ours, theirs = (population(fit["posterior"].to_dataset()) for fit in fits)
    error = np.hypot(ours["sd"] / np.sqrt(ours["ess_bulk"]), theirs["sd"] / np.sqrt(theirs["ess_bulk"]))
    assert ((ours["mean"] - theirs["mean"]).abs() < 4 * error).all()
    subjects = [fit["posterior"]["theta"].mean(["chain", "draw"]) / fit["posterior"]["width"] for fit in fits]
    assert abs(subjects[0] - subjects[1]).max() < 0.02
