import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from trialwise.analysis.elpd import compare, pareto_limit, pointwise_elpd


def test_equal_to_arviz_and_to_the_definition_of_waic(rng):
    log_lik = -0.5 * rng.normal(0, np.linspace(0.1, 1.6, 20)[:, None], (20, 2000)) ** 2
    lppd, waic, loo, k = pointwise_elpd(log_lik)
    weights, their_k = array_stats.psislw(log_lik)
    np.testing.assert_allclose(loo, logsumexp(weights + log_lik, axis=1), atol=1e-9)
    np.testing.assert_allclose(k, their_k, atol=1e-9)
    np.testing.assert_allclose(lppd, logsumexp(log_lik, axis=1) - np.log(2000))
    np.testing.assert_allclose(waic, lppd - log_lik.var(axis=1, ddof=1))


def test_a_trial_that_no_parameter_affects():
    assert pointwise_elpd(np.full((1, 1000), -1.1))[2] == pytest.approx(-1.1)


def test_the_limit_of_pareto_k_follows_the_number_of_draws():
    assert [pareto_limit(draws) for draws in (100, 1000, 4000)] == pytest.approx([0.5, 2 / 3, 0.7])


def elpd(model, values, converged=True, size=4, base=None):
    table = pd.DataFrame({"subject": list("abc"), "elpd_loo": values, "new_person": values})
    described = {"base": base or model, "regression": bool(base), "n_parameters": size, "settled": 1}
    return table.assign(sample="all", model=model, converged=converged, n_trials=9, **described)


def best(*fits, **selected):
    table = compare(pd.concat(fits), selected)
    assert table["undecided"].tolist() == [not table["best"].any()] * len(fits)
    return table["model"][table["best"]].tolist()


def test_an_unconverged_leader_leaves_the_comparison_undecided():
    good, poor = elpd("good", [-2, -3, -4]), elpd("poor", [-3, -5, -7])
    assert best(elpd("lucky", [-1, -1, -1], False), good, poor) == []
    assert best(elpd("only", [-1, -1, -1], False)) == []
    assert best(good, poor.assign(converged=False)) == ["good"]
    table = compare(pd.concat([good, poor])).set_index("model")
    assert table.loc["poor", ["elpd_diff", "diff_se"]].tolist() == pytest.approx([-6, np.sqrt(3)])


def test_a_larger_model_must_gain_two_standard_errors():
    small, close = elpd("small", [-5, -5, -5]), elpd("large", [-3, -6, -4], size=6)
    assert best(small, close) == ["small"]
    assert compare(pd.concat([small, close]))["indistinguishable_from"].tolist() == ["large", "small"]
    assert best(small, elpd("large", [-3, -4, -4], size=6)) == ["large"]
    assert best(small, close, all="large") == ["large"]


def test_covariates_compete_only_within_the_chosen_learner():
    plain = elpd("a", [-5, -5, -5]), elpd("b", [-8, -8, -9])
    assert best(*plain, elpd("b by age", [-1, -1, -1], size=6, base="b")) == ["a"]
    assert best(*plain, elpd("a by age", [-1, -1, -1], size=6, base="a")) == ["a by age"]


def test_models_must_share_their_trials():
    with pytest.raises(ValueError, match="same trials"):
        compare(pd.concat([elpd("a", [-1, -1, -1]), elpd("b", [-1, -1, -1])[:2]]))
