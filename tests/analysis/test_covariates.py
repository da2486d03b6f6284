import numpy as np
import pandas as pd
import pytest

from trialwise.analysis.association import covariates
from trialwise.analysis.gam import fit_gam
from trialwise.analysis.ranking import mrmr, rank_covariates
from trialwise.core.columns import members
from trialwise.theses.navon import compress


def test_reference_f_tests(shared, wolpe, rng):
    reference = pd.read_csv(shared / "reference/wolpe2022_f_tests.csv")
    table = covariates(wolpe.task, wolpe.subjects, [*reference["covariate"], "gender", "wcst_accuracy"])
    ranking = rank_covariates(table, table.pop("wcst_accuracy"), rng)
    np.testing.assert_allclose(ranking["f"][:-1], reference["f"], atol=1e-3)
    assert ranking["n"][:-1].tolist() == reference["n"].tolist()
    assert sorted(ranking["rank_fcq"]) == sorted(ranking["rank_rfcq"]) == list(range(1, 18))


def test_navon_levels(wolpe, rng):
    table = compress(members(wolpe.subjects), rng)
    assert table["r"].round(2).tolist() == [0.73, 0.60, 0.69]
    assert table["verdict"][0].startswith("Merging is supported")


def test_mrmr_puts_a_copy_behind_a_weaker_but_new_covariate():
    correlation = pd.DataFrame([[1, 0.95, 0.1], [0.95, 1, 0.1], [0.1, 0.1, 1]], list("abc"), list("abc"))
    assert mrmr(pd.Series({"a": 10, "b": 9, "c": 2}), correlation).to_dict() == {"a": 1, "c": 2, "b": 3}


def test_ranking_copes_with_gaps_categories_and_constants(rng):
    signal = pd.Series(rng.normal(size=60))
    table = pd.DataFrame(
        {
            "gappy": signal.mask(signal.index % 5 == 0),
            "kind": np.where(signal > 0, "a", "b"),
            "flat": 1.0,
            "empty": np.nan,
        }
    )
    ranking = rank_covariates(table, signal + rng.normal(0, 0.3, 60), rng).set_index("covariate")
    assert ranking["n"].tolist() == [48, 60, 60, 0]
    assert (ranking["q"] < 0.001).tolist() == [True, True, False, False]


def test_a_gam_finds_a_curve_that_correlation_misses(rng):
    table = pd.DataFrame(rng.uniform(-2, 2, (150, 2)), columns=["curved", "idle"])
    tests, effects = fit_gam(table, table["curved"] ** 2 + rng.normal(0, 0.5, 150), 199, rng)
    tests, curve = tests.set_index("covariate"), effects[effects["covariate"] == "curved"]
    assert tests.loc["curved", "p"] == 1 / 200
    assert (
        tests.loc["curved", "cross_validated_gain"] > 0.6 > 0.05 > tests.loc["idle", "cross_validated_gain"]
    )
    assert np.corrcoef(curve["effect"], curve["x"] ** 2)[0, 1] > 0.95


def test_gam_tests_keep_their_error_rate_beside_a_real_correlated_effect(rng):
    found = []
    for _ in range(300):
        real = rng.normal(size=60)
        table = pd.DataFrame({"real": real, "idle": 0.5 * real + rng.normal(size=60)})
        found.append(fit_gam(table, table["real"] + rng.exponential(size=60), 99, rng)[0]["p"].iloc[-1])
    assert np.mean(np.array(found) <= 0.1) == pytest.approx(0.1, abs=0.052)  # three standard errors
