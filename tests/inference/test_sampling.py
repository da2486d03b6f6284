"""Coordinates and longer paths may change the speed of sampling, and nothing else."""

from copy import copy

import numpy as np
import pytest
from arviz_stats.base import array_stats
from helpers import cohort, hierarchy_of, in_double_precision, models_of, own_model, with_parts
from scipy import stats
from scipy.special import softmax

import trialwise
from trialwise.compiler.native import Density
from trialwise.core.columns import trials_of
from trialwise.inference import approximation, density
from trialwise.inference.agent import Agent
from trialwise.inference.engines import Run, nutpie
from trialwise.inference.fitting import Sampling
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.link import natural, phi_approx
from trialwise.inference.ridge import find_ridge
from trialwise.inference.scoring import likelihoods_of, score
from trialwise.inference.settings import Assumptions, Prior, Sampler

MODEL = models_of("wcst")["single_rate"]


def test_thinning_hides_no_divergence():
    diverging = np.arange(12).reshape(2, 6) == 4
    run = Run(np.arange(12).reshape(2, 6, 1), diverging, np.ones((2, 6)), np.ones((2, 6))).thinned(draws=2)
    assert run.points.ravel().tolist() == [0, 3, 6, 9]
    assert run.diverging.tolist() == [[False, True], [False, False]]


def test_a_further_run_joins_the_first_in_proportion_to_its_length():
    first, later = (
        Run(np.arange(6.0)[None] + x, np.arange(6)[None] == 1, np.ones((1, 6)), np.ones((1, 6)))
        for x in (0, 10)
    )
    both = first.followed_by(later, 1 / 3)
    assert both.points.tolist() == [[0, 3, 10, 11, 13, 14]]
    assert both.diverging.sum() == 2


def log_gamma(x, given):
    rate = np.exp(x)
    return np.sum(given[0] * x - rate), given[0] - rate


@pytest.mark.parametrize("stretch", [0, 1])
def test_longer_paths_leave_a_skewed_target_unbiased(stretch, rng):
    run = nutpie.sample(
        Density(log_gamma, (1.5,), 2, print),
        lambda rng: rng.normal(size=2),
        Sampler(draws=4000, stretch=stretch),
        rng,
        1,
    )
    exact = stats.loggamma(1.5)
    for errors in (run.points - exact.mean(), (run.points - exact.mean()) ** 2 - exact.var()):
        assert abs(errors.mean()) < 4 * array_stats.mcse(errors.mean(axis=-1))
    assert run.steps.mean() > 1.5 * 2**stretch


@pytest.mark.parametrize("bent", [False, True], ids=["straight", "along a ridge"])
@pytest.mark.parametrize("layered", [False, True], ids=["plain", "sessions and correlations"])
def test_any_coordinates_give_the_stated_posterior(layered, bent, rng, monkeypatch):
    model = models_of("wcst")["dual_rate"]
    data, _ = cohort("wcst", model, rng, subjects=4, trials=60)
    data["session"] = np.where(layered & (data["trial"] > 30), "2", "1")
    priors = {"all": Prior(mu_mean=0.3, sigma_sd=1.5, session_sd=0.7)}
    agent, below = Agent(model, data), np.tril_indices(3, -1)
    hierarchy = hierarchy_of(agent, assumptions=Assumptions(priors=priors, correlated=layered))
    monkeypatch.setattr(approximation, "divided", lambda *_: with_parts(hierarchy, [1], rng).parts)
    hierarchy = find_ridge(hierarchy.guess, 0) if bent else Hierarchy(hierarchy.guess)
    in_double_precision(hierarchy)
    if bent:
        hierarchy.course.table[:, 0] = 0  # no filling

    def stated(point):
        placed = density.place(point, hierarchy.arrays_at(point))
        layers = [(placed.root @ placed.root.T)[below], placed.sessions.offset.T] * layered
        found = placed.above[:3], placed.sigmas[:3], placed.subjects.value.T, placed.sigmas[3:], *layers
        return np.concatenate(found, axis=None)

    offsets = []
    for point in (hierarchy.start(rng) for _ in range(5)):
        mu, sigma, eta, daily, pairs, days = np.split(stated(point), [3, 6, 18, 21, 24])
        eta, correlation = eta.reshape(4, 3), np.eye(3)
        correlation[below] = correlation[below[::-1]] = pairs if layered else 0
        prior = (
            stats.norm(0.3).logpdf(mu).sum()
            + stats.halfnorm(0, 1.5).logpdf(sigma).sum()
            + stats.multivariate_normal(mu, correlation * np.outer(sigma, sigma)).logpdf(eta).sum()
            + np.linalg.slogdet(correlation)[1]  # LKJ(2)
            + stats.halfnorm(0, 0.7).logpdf(daily).sum()
            + stats.norm.logpdf(days, 0, np.tile(daily, 8)).sum()
        )
        eta = eta.repeat(2, axis=0) + days.reshape(8, 3) if layered else eta
        jacobian = [
            (stated(point + step) - stated(point - step)) / 2e-6 for step in 1e-6 * np.eye(len(point))
        ]
        likelihood = agent.log_likelihood(model.width * phi_approx(eta)).sum()
        offsets.append(
            hierarchy.log_density()(point)[0] - prior - likelihood - np.linalg.slogdet(jacobian)[1]
        )
    assert np.ptp(offsets) < 1e-5


def test_following_a_ridge_leaves_the_posterior_as_it_is(rng):
    data, _ = cohort("wcst", MODEL, rng, subjects=10, trials=40)
    straight = hierarchy_of(Agent(MODEL, data))
    ridge = find_ridge(straight.guess, 0, tolerance=0.003)
    assert len(ridge.parts.owner) > 10
    ridge.course.table[:, 0] = np.linspace(0, 3, len(ridge.course.table))
    point, function = ridge.start(rng), in_double_precision(copy(ridge)).log_density()
    slopes = [(function(point + x)[0] - function(point - x)[0]) / 2e-6 for x in 1e-6 * np.eye(len(point))]
    np.testing.assert_allclose(function(point)[1], slopes, atol=1e-4)
    plain, bent = (
        np.moveaxis(sampled(target, Sampler(chains=2, draws=2000), rng)[0], -1, 0)
        for target in (straight, ridge)
    )
    error = np.hypot(array_stats.mcse(plain), array_stats.mcse(bent))
    assert (np.abs(plain.mean((1, 2)) - bent.mean((1, 2))) < 4 * error).all()
    np.testing.assert_allclose(plain.std((1, 2)), bent.std((1, 2)), rtol=0.15)


def sampled(hierarchy, sampler, rng):
    """Chains x draws of the means and sigmas, and of the subjects' parameters."""
    points = Sampling(rng)(hierarchy, sampler).points
    theta = points[..., 4:].reshape(*points.shape[:2], -1, 2)
    return np.dstack([points[..., :2], points[..., 2:4] ** 2]), theta


def test_coordinates_from_draws_centre_the_population(rng):
    good = hierarchy_of(Agent(MODEL, cohort("wcst", MODEL, rng, subjects=20)[0])).guess
    poor = Hierarchy(good._replace(point=good.point + 2 * good.errors()))
    points = Sampling(rng)(poor, Sampler(chains=2, draws=400)).points
    before, after = (
        np.abs(
            nutpie.sample(x.log_density(), x.start, Sampler(chains=2), rng, 1).points[..., :4].mean((0, 1))
        ).max()
        for x in (poor, poor.refined(points))
    )
    assert after < 0.4 < before / 2


def alpha_by_quadrature(agent, sequence, population):
    """Each draw's exact mean of one subject's alpha, given that draw's population."""
    axis = np.linspace(-9, 12, 211), np.linspace(-3, 4, 141)
    eta = np.stack(np.meshgrid(*axis), axis=-1).reshape(-1, 2)
    theta = natural(eta, MODEL.low, MODEL.width)
    log_lik = agent.only(sequence).log_likelihood(theta[:, None])[:, 0]
    means = [
        softmax(log_lik - 0.5 * ((eta - mu) ** 2) @ sigma**-2) @ theta[:, 0]
        for mu, sigma in population.reshape(-1, 2, 2)
    ]
    return np.reshape(means, population.shape[:2])


def test_further_parts_leave_the_posterior_as_it_is(rng):
    spread = {"alpha": {"uniform": [0.05, 0.95]}, "beta": {"uniform": [1, 8]}}
    agent = Agent(MODEL, cohort("wcst", MODEL, rng, subjects=20, trials=60, parameters=spread)[0])
    population, theta = sampled(with_parts(hierarchy_of(agent), [1, 3, 2], rng), Sampler(draws=500), rng)
    for sequence in (2, 7):
        errors = theta[:, :, sequence, 0] - alpha_by_quadrature(agent, sequence, population)
        assert abs(errors.mean()) < 4 * array_stats.mcse(errors)


def test_a_real_subject_with_two_modes_visits_both_in_their_proportion(wolpe, rng):
    agent = Agent(MODEL, trials_of(wolpe.trials, wolpe.subjects))
    population, theta = sampled(hierarchy_of(agent), Sampler(chains=2, draws=400), rng)
    alpha = theta[..., 0]
    torn = np.minimum((alpha < 0.1).mean(axis=(0, 1)), (alpha > 0.6).mean(axis=(0, 1))).argmax()
    assert (np.abs(np.diff(alpha[..., torn])) > 0.5).sum(axis=1).min() > 20
    errors = alpha[..., torn] - alpha_by_quadrature(agent, torn, population)
    assert abs(errors.mean()) < 4 * array_stats.mcse(errors)


class Distant(trialwise.Learner):
    """Its values differ only in their sixth digit."""

    task = "bandit"
    alpha = trialwise.Parameter(0, 1)
    beta = trialwise.Parameter(0, 10)

    def start(self, design):
        self.q = np.full(design.options, 1e6)

    def step(self, trial):
        choice = trial.choose(self.beta * self.q)
        self.q[choice] += self.alpha * (1e6 + trial.reward - self.q[choice])


def test_single_precision_is_used_only_where_it_is_accurate(rng):
    trials, usual = cohort("bandit", "single_rate", rng)[0], models_of("bandit")["single_rate"]
    theta = rng.uniform([0.1, 1], [0.9, 5], (6, 2)).T.copy()
    for model, kernels in ((usual, 2), (own_model(Distant), 1)):
        likelihoods = likelihoods_of(agent := Agent(model, trials), [theta])
        assert len({address for address, *_ in likelihoods}) == kernels
        np.testing.assert_allclose(score(theta, likelihoods)[0], agent.log_likelihood(theta.T), atol=1e-4)


def test_double_precision_takes_over_where_single_precision_underflows(rng):
    agent = Agent(MODEL, cohort("wcst", MODEL, rng)[0])
    likelihoods, extreme = likelihoods_of(agent, [np.full((2, 6), 0.5)]), np.repeat([[0.9], [300]], 6, axis=1)
    assert not np.isfinite(score(extreme, likelihoods[:1] * 2)).all()
    np.testing.assert_allclose(score(extreme, likelihoods)[0], agent.log_likelihood(extreme.T))
