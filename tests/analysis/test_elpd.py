import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from trialwise.analysis.elpd import compare, pointwise_elpd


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


def elpd(model, values, converged=True):
    return pd.DataFrame({"subject": list("abc"), "elpd_loo": values}).assign(
        sample="all", model=model, converged=converged, n_trials=9
    )


def test_an_unconverged_model_is_never_the_winner():
    table = compare(
        pd.concat(
            [elpd("lucky", [-1, -1, -1], False), elpd("good", [-2, -3, -4]), elpd("poor", [-3, -5, -7])]
        )
    )
    assert table.set_index("model")["best"].to_dict() == {"lucky": False, "good": True, "poor": False}
    assert table.set_index("model").loc["poor", ["elpd_diff", "diff_se"]].tolist() == pytest.approx(
        [-6, np.sqrt(3)]
    )
    assert not compare(elpd("only", [-1, -1, -1], False))["best"].any()


def test_models_must_share_their_trials():
    with pytest.raises(ValueError, match="same trials"):
        compare(pd.concat([elpd("a", [-1, -1, -1]), elpd("b", [-1, -1, -1])[:2]]))
