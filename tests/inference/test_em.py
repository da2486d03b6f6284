import arviz
import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of
from scipy import stats
from scipy.special import logsumexp

import trialwise
from trialwise.analysis.summaries import population
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.em import mode, posterior
from trialwise.inference.em.fitting import fit_em
from trialwise.inference.em.integrals import Points
from trialwise.inference.em.mode import Search
from trialwise.inference.em.people import new_person
from trialwise.inference.fitting import fit
from trialwise.inference.link import phi_approx
from trialwise.inference.settings import Assumptions, Regression, Sampler
from trialwise.inference.structure import Structure

MODEL = models_of("wcst")["single_rate"]
AXIS = np.linspace(-5, 5, 121)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1).reshape(-1, 2)


def by_quadrature(agent, found):
    log_lik = agent.log_likelihood(np.repeat(MODEL.width * phi_approx(GRID)[:, None], len(agent.lengths), 1))
    prior = stats.norm(found.mu, found.sigma[:, 0]).logpdf(GRID).sum(axis=1)
    return logsumexp(log_lik + prior[:, None], axis=0) + 2 * np.log(AXIS[1] - AXIS[0])


def test_integrals_and_their_gradient_equal_quadrature(rng):
    agent = Agent(MODEL, cohort("wcst", MODEL, rng, subjects=20, trials=60)[0])
    search = Search(Structure(agent)).run()
    np.testing.assert_allclose(search.best.log_lik, by_quadrature(agent, search.best.population), atol=0.03)
    at = [search.coordinates.population(search.point + step) for step in 1e-5 * np.eye(4)]
    slopes = [(by_quadrature(agent, x) - by_quadrature(agent, search.best.population)) / 1e-5 for x in at]
    finer = search.integrated(search.point, Points(agent, 4096))
    np.testing.assert_allclose(search.scores(finer), np.transpose(slopes), atol=0.03)


def test_the_score_for_a_new_person_equals_leaving_each_one_out(rng):
    trials, _ = cohort("wcst", MODEL, rng, subjects=30, trials=60)
    search, held_out = Search(Structure(Agent(MODEL, trials))).run(), 0
    for who, own in trials.groupby("subject"):
        others = Search(Structure(Agent(MODEL, trials[trials["subject"] != who]))).run()
        held_out += by_quadrature(Agent(MODEL, own), others.best.population).item()
    optimism = search.best.log_lik.sum() - held_out
    assert search.best.log_lik.sum() - new_person(search).sum() == pytest.approx(optimism, rel=0.25)


def assert_close(ours, reference):
    both = reference.merge(ours, on=["parameter", "statistic"], suffixes=("", "_em"))
    assert len(both) == len(reference)
    assert ((both["mean"] - both["mean_em"]).abs() < both["sd"] / 2).all()
    assert ((both["sd"] - both["sd_em"]).abs() < both["sd"] / 4).all()


def test_the_reference_posterior(shared, wolpe):
    reference = pd.read_csv(shared / "reference/wolpe2022_single_rate_posterior.csv")
    found = trialwise.fit(wolpe, "single_rate", engine="em")
    assert found.converged
    assert_close(found.population, reference.query("data == 'psytoolkit_export'"))


@pytest.fixture(scope="module")
def layered():
    """Fits by both kinds of engine, of a drug that raises beta in patients only, beside a practice effect."""
    rng, count = np.random.default_rng(0), 60
    trials, _ = cohort("wcst", MODEL, rng, subjects=2 * count, trials=60)
    number, sequence = pd.factorize(trials["subject"])[0], np.arange(2 * count)
    on, patient, later = (sequence + sequence // 4) % 2, sequence // 2 % 2, sequence % 2
    labels = {"subject": number // 2, "session": number % 2, "condition": np.where(on[number], "on", "off")}
    trials = trials.assign(**{name: values.astype(str) for name, values in labels.items()})
    subjects = pd.DataFrame({"subject": np.arange(count).astype(str), "group": ["control", "patient"] * 30})
    eta = rng.multivariate_normal([0, 0], [[0.25, 0.12], [0.12, 0.16]], count).repeat(2, axis=0)
    eta += rng.normal(0, 0.25, eta.shape) + np.column_stack([0.5 * later, 0.7 * patient * (on - 0.5)])
    agent = Agent(MODEL, Agent(MODEL, trials).play(MODEL.width * phi_approx(eta), rng))
    regression = Regression(model=MODEL.name, covariates=["group:condition", "session"])
    structure = Structure(agent, subjects, regression, Assumptions(correlated=True))
    return fit_em(structure, rng), fit(structure, Sampler(chains=2, draws=700).once, rng)


def test_em_equals_nuts_with_sessions_correlations_and_an_interaction(layered):
    assert layered[0].attrs["converged"]
    assert_close(*(population(tree["posterior"].to_dataset()) for tree in layered))
    ours, theirs = (tree["posterior"]["theta"].stack(all=["chain", "draw"]) for tree in layered)
    assert abs((ours.mean("all") - theirs.mean("all")) / theirs.std("all")).mean() < 0.1
    assert (ours.std("all") / theirs.std("all")).mean() == pytest.approx(1, abs=0.1)


def test_planted_layers_are_recovered(layered):
    table = population(layered[1]["posterior"].to_dataset()).set_index(["statistic", "parameter"])
    truth = {
        ("session=1", "alpha"): 0.5,
        ("group=patient:condition=on", "beta"): 0.7,
        ("group=patient:condition=on:contrast", "beta"): 10 * (phi_approx(0.35) - phi_approx(-0.35)),
        ("condition=on", "beta"): 0,
        ("sigma_session", "beta"): 0.25,
        ("reliability", "beta"): 0.16 / (0.16 + 0.25**2),
        ("correlation[alpha]", "beta"): 0.6,
    }
    found = table.loc[list(truth)]
    assert ((found["mean"] - list(truth.values())).abs() < 3 * found["sd"]).all()
    assert (found["q05"] > 0).tolist() == [value > 0 for value in truth.values()]


@pytest.mark.filterwarnings("ignore:Estimated shape")
def test_arviz_uses_a_saved_fit_as_it_is(layered, tmp_path):
    for i, tree in enumerate(layered):
        posteriors.save(tree, tmp_path / f"{i}.nc")
        read = arviz.from_netcdf(tmp_path / f"{i}.nc")
        assert arviz.loo(read, reff=1).n_data_points == 60
        assert "gamma[session=1 on alpha]" in arviz.summary(read, var_names=["gamma"], kind="stats").index
    assert "energy" in read["sample_stats"]
    assert arviz.bfmi(read)["energy"].min() > 0.3


@pytest.mark.parametrize("fault", ["few points", "short search"])
def test_an_inaccurate_fit_says_so(fault, rng, monkeypatch):
    structure = Structure(Agent(MODEL, cohort("wcst", MODEL, rng, subjects=200, trials=40)[0]))
    assert fit_em(structure, rng).attrs["converged"]
    if fault == "few points":
        monkeypatch.setattr(mode, "usual_points", lambda size: 16)
        monkeypatch.setattr(posterior, "MOST_POINTS", 16)
    else:
        monkeypatch.setattr(mode, "LEAPS", 0)
        monkeypatch.setattr(mode, "ROUNDS", 1)
    assert not fit_em(structure, rng).attrs["converged"]


def test_too_few_points_are_added_to_until_the_mode_holds(rng):
    model = models_of("igt")["pvl_delta"]
    structure = Structure(Agent(model, cohort("igt", model, rng, subjects=60)[0]))
    coarse, fine = Search(structure), Search(structure)
    coarse.points, fine.points = Points(structure.agent, 16), Points(structure.agent, 2048)
    sds = np.sqrt(np.linalg.inv(fine.run().curvature()).diagonal())
    before, after = (
        np.max(np.abs(step().point - fine.point) / sds) for step in (coarse.run, coarse.sharpened)
    )
    assert after < 0.75 < before
