"""Tests, intervals and Bayes factors, against SciPy, published values and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from statsmodels.stats.multitest import multipletests

from trialwise.analysis import effects
from trialwise.analysis.groups import group_tests
from trialwise.analysis.settings import Groups


def test_t_tests_and_their_intervals_are_scipys(rng):
    first, second = pd.Series(rng.normal(0.5, 2, 9)), pd.Series(rng.normal(size=15))
    pairs = [
        (effects.two_samples(first, second, 0.9), stats.ttest_ind(first, second, equal_var=False)),
        (effects.one_sample(first, 0.9), stats.ttest_1samp(first, 0)),
    ]
    for ours, theirs in pairs:
        found = [ours[name] for name in ("t", "df", "p", "difference_low", "difference_high")]
        assert found == pytest.approx(
            [theirs.statistic, theirs.df, theirs.pvalue, *theirs.confidence_interval(0.9)]
        )


@pytest.mark.parametrize(("t", "count"), [(0, 11), (2.2, 20), (-4, 300), (1, 20_000)])
def test_the_bayes_factor_is_the_noncentral_t_averaged_over_a_cauchy(t, count):
    def weighted(centre):
        prior = stats.cauchy.pdf(centre, scale=np.sqrt(count / 2))
        return stats.nct.pdf(t, count - 1, centre) * prior

    alternative = integrate.quad(weighted, t - 6, t + 6)[0]
    assert effects.bf01(t, count - 1, count) == pytest.approx(
        stats.t.pdf(t, count - 1) / alternative, rel=1e-4
    )


def test_the_sleep_data_give_their_published_numbers():
    """Student's data, with the Bayes factor that R's BayesFactor prints for them."""
    test = effects.one_sample(pd.Series([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]), 0.95)
    assert (test["t"], 1 / test["bf01"]) == pytest.approx((4.0621, 17.259), abs=1e-3)


@pytest.mark.parametrize("size", [0, 0.8])
def test_intervals_cover_and_true_effects_are_seldom_ruled_out(size, rng):
    """The smaller group varies more, which would spoil an interval from the pooled variance."""
    shift, runs = size * np.sqrt((10 * 4 + 24) / 34), 600
    draws = [(pd.Series(rng.normal(shift, 2, 11)), pd.Series(rng.normal(size=25))) for _ in range(runs)]
    table = pd.DataFrame(effects.two_samples(*pair, 0.95) for pair in draws)
    margin = 3 * np.sqrt(0.05 * 0.95 / runs)
    assert ((table["effect_low"] < size) & (size < table["effect_high"])).mean() == pytest.approx(
        0.95, abs=margin
    )
    assert (table["equivalence_bound"] < size).mean() < 0.05 + margin


def test_the_interval_of_eta_squared_inverts_the_f_test():
    low, high = effects.eta2_interval(6.0, 3, 40, 0.95)
    assert stats.ncf.cdf(6, 3, 40, [44 * x / (1 - x) for x in (low, high)]) == pytest.approx([0.975, 0.025])
    assert effects.eta2_interval(1.0, 3, 40, 0.95)[0] == 0


def test_huge_effects_and_holms_correction(rng):
    test = effects.one_sample(pd.Series(rng.normal(30, 1, 20_000)), 0.95)
    assert 29 < test["effect_low"] < test["effect_size"] < test["effect_high"] < 31
    p = pd.Series(rng.random(9) ** 3)
    assert effects.holm(p.reindex(range(10)))[:9].tolist() == pytest.approx(
        multipletests(p, method="holm")[1]
    )


def sessions(rng, conditions):
    index = pd.MultiIndex.from_product(
        [[f"s{n:02d}" for n in range(16)], ["1", "2"]], names=["subject", "session"]
    )
    group = pd.Series(["control"] * 8 + ["patient"] * 8, index.levels[0])
    return pd.DataFrame({"accuracy": rng.random(32)}, index), group, pd.Series(conditions, index)


def test_patients_in_each_condition_meet_controls_who_have_none(rng):
    values, group, condition = sessions(rng, [None] * 16 + ["on", "off"] * 8)
    table = group_tests(values, group, condition, Groups(directions={"accuracy": ("patient", "control")}))
    row = table.set_index("first").loc["patient, off"]
    scores = values["accuracy"].to_numpy().reshape(16, 2)
    expected = stats.ttest_ind(scores[8:, 1], scores[:8].mean(axis=1), equal_var=False, alternative="greater")
    assert (row["second"], row["kind"]) == ("control", "groups by condition")
    assert (row["t"], row["t_p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert "interaction" not in set(table["kind"])


def test_an_interaction_compares_the_groups_changes(rng):
    values, group, condition = sessions(rng, ["a", "b"] * 16)
    row = group_tests(values, group, condition, Groups()).set_index("kind").loc["interaction"]
    change = values["accuracy"].to_numpy().reshape(16, 2) @ [1, -1]
    assert row["t"] == pytest.approx(stats.ttest_ind(change[:8], change[8:], equal_var=False).statistic)
