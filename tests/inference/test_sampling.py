"""Coordinates and longer paths may change the speed of sampling, and nothing else."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from helpers import cohort, models_of, with_splits
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import softmax

from trialwise.core.columns import trials_of
from trialwise.inference import density
from trialwise.inference.agent import Agent
from trialwise.inference.engines import Run, nutpie
from trialwise.inference.fitting import fit, run_engine
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.link import natural, phi_approx
from trialwise.inference.ridge import Ridge
from trialwise.inference.settings import Assumptions, Prior, Sampler

MODEL = models_of("wcst")["single_rate"]


def test_thinning_hides_no_divergence():
    diverging = np.arange(12).reshape(2, 6) == 4
    run = Run(np.arange(12).reshape(2, 6, 1), diverging, np.ones((2, 6)), 0).thinned(draws=2)
    assert run.points.ravel().tolist() == [0, 3, 6, 9]
    assert run.diverging.tolist() == [[False, True], [False, False]]


@pytest.mark.parametrize("stretch", [0, 1])
def test_longer_paths_leave_a_skewed_target_unbiased(stretch, rng):
    def log_gamma(x):
        rate = np.exp(x.clip(max=50))
        return np.sum(1.5 * x - rate), 1.5 - rate

    run = nutpie.sample(
        log_gamma, lambda rng: rng.normal(size=2), Sampler(draws=4000, stretch=stretch), rng, 1
    )
    exact = stats.loggamma(1.5)
    for errors in (run.points - exact.mean(), (run.points - exact.mean()) ** 2 - exact.var()):
        assert abs(errors.mean()) < 4 * array_stats.mcse(errors.mean(axis=-1))
    assert run.steps.mean() > 1.5 * 2**stretch


@pytest.mark.parametrize("refined", [False, True])
@pytest.mark.parametrize("layered", [False, True], ids=["plain", "sessions and correlations"])
def test_any_coordinates_give_the_stated_posterior(layered, refined, rng):
    model = models_of("wcst")["dual_rate"]
    data, _ = cohort("wcst", model, rng, subjects=4, trials=60)
    data["session"] = np.where(layered & (data["trial"] > 30), "2", "1")
    priors = {"all": Prior(mu_mean=0.3, sigma_sd=1.5, session_sd=0.7)}
    hierarchy = Hierarchy(Agent(model, data), assumptions=Assumptions(priors=priors, correlated=layered))
    hierarchy = with_splits(hierarchy, [], rng)
    if refined:
        hierarchy = hierarchy.refined(np.array([hierarchy.start(rng) for _ in range(30)]))
    below = np.tril_indices(3, -1)

    def stated(point):
        placed = density.place(point, tuple(hierarchy.layout), 8)
        parts, root = placed.parts, placed.correlation_root
        layers = [placed.sigma_session, (root @ root.T)[below], placed.sessions.z.T] * layered
        eta = (parts.centre + parts.spread * parts.z).T
        return np.concatenate([np.ravel(x) for x in (point[:3], placed.sigma, eta, *layers)])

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
            + stats.norm.logpdf(days).sum()
        )
        eta = eta.repeat(2, axis=0) + daily * days.reshape(8, 3) if layered else eta
        jacobian = [
            (stated(point + step) - stated(point - step)) / 2e-6 for step in 1e-6 * np.eye(len(point))
        ]
        likelihood = hierarchy.agent.log_likelihood(model.width * phi_approx(eta)).sum()
        offsets.append(
            hierarchy.log_density()(point)[0] - prior - likelihood - np.linalg.slogdet(jacobian)[1]
        )
    assert np.ptp(offsets) < 1e-5


def test_coordinates_from_draws_standardise_the_subjects(rng):
    data, _ = cohort("wcst", MODEL, rng, subjects=20)
    hierarchy = Hierarchy(Agent(MODEL, data))
    guess = hierarchy.approximation
    hierarchy.set_coordinates(guess._replace(precision=0 * guess.precision, pull=0 * guess.pull))

    def subject_means(hierarchy):
        points = nutpie.sample(hierarchy.log_density(), hierarchy.start, Sampler(draws=500), rng, 1).points
        return points, np.abs(points[..., 4:].mean(axis=(0, 1)))

    points, before = subject_means(hierarchy)
    assert subject_means(hierarchy.refined(points))[1].max() < 0.4 < before.max() / 2


def test_following_a_ridge_leaves_the_posterior_as_it_is(rng):
    data, _ = cohort("wcst", MODEL, rng, subjects=10, trials=40)
    hierarchy, sampler = with_splits(Hierarchy(Agent(MODEL, data)), [3], rng), Sampler(chains=2)
    ridge = Ridge(hierarchy, axis=1)
    ridge.filling = CubicSpline(ridge.knots, np.linspace(0, 3, len(ridge.knots)), bc_type="clamped")
    point, function = ridge.start(rng), ridge.log_density()
    slopes = [(function(point + x)[0] - function(point - x)[0]) / 2e-6 for x in 1e-6 * np.eye(len(point))]
    np.testing.assert_allclose(function(point)[1], slopes, atol=1e-5)
    plain, bent = (
        np.moveaxis(run_engine(target, sampler, rng, 1, None).points[..., :4], -1, 0)
        for target in (hierarchy, ridge)
    )
    error = np.hypot(array_stats.mcse(plain), array_stats.mcse(bent))
    assert (np.abs(plain.mean((1, 2)) - bent.mean((1, 2))) < 4 * error).all()
    np.testing.assert_allclose(plain.std((1, 2)), bent.std((1, 2)), rtol=0.15)


def alpha_by_quadrature(agent, sequence, posterior):
    """Each draw's exact mean of one subject's alpha, given that draw's population."""
    axis = np.linspace(-9, 12, 211), np.linspace(-3, 4, 141)
    eta = np.stack(np.meshgrid(*axis), axis=-1).reshape(-1, 2)
    theta = natural(eta, MODEL.low, MODEL.width)
    log_lik = agent.only(sequence).log_likelihood(theta[:, None])[:, 0]
    populations = zip(
        posterior["mu"].values.reshape(-1, 2), posterior["sigma"].values.reshape(-1, 2), strict=True
    )
    means = [
        softmax(log_lik - 0.5 * ((eta - mu) ** 2) @ sigma**-2) @ theta[:, 0] for mu, sigma in populations
    ]
    return np.reshape(means, posterior["mu"].shape[:2])


def test_a_second_part_leaves_the_posterior_as_it_is(rng):
    spread = {"alpha": {"uniform": [0.05, 0.95]}, "beta": {"uniform": [1, 8]}}
    agent = Agent(MODEL, cohort("wcst", MODEL, rng, subjects=20, trials=60, parameters=spread)[0])
    posterior = fit(with_splits(Hierarchy(agent), [2, 7], rng), Sampler(draws=500).once, rng)["posterior"]
    for sequence in (2, 7):
        errors = posterior["theta"].values[:, :, sequence, 0] - alpha_by_quadrature(
            agent, sequence, posterior
        )
        assert abs(errors.mean()) < 4 * array_stats.mcse(errors)


def test_a_real_subject_with_two_modes_visits_both_in_their_proportion(wolpe, rng):
    agent = Agent(MODEL, trials_of(wolpe.trials, wolpe.subjects))
    hierarchy = Hierarchy(agent)
    posterior = fit(hierarchy, Sampler(chains=2, draws=400).once, rng)["posterior"]
    alpha = posterior["theta"].values[..., 0]
    torn = np.minimum((alpha < 0.1).mean(axis=(0, 1)), (alpha > 0.6).mean(axis=(0, 1))).argmax()
    assert torn in hierarchy.layout.split
    assert (np.abs(np.diff(alpha[..., torn])) > 0.5).sum(axis=1).min() > 20
    errors = alpha[..., torn] - alpha_by_quadrature(agent, torn, posterior)
    assert abs(errors.mean()) < 4 * array_stats.mcse(errors)
