import pandas as pd
import pytest
from scipy import stats

from trialwise.analysis.groups import independent, paired


def test_the_signed_rank_test_of_shares_is_that_of_their_counts(rng):
    before = pd.Series(rng.integers(30, 70, 25))
    change = rng.integers(-2, 4, 25)
    found = paired(before / 90 + change / 90, before * (1 / 90), "two-sided")
    assert found["rank_p"] == pytest.approx(stats.wilcoxon(change).pvalue, rel=1e-12)


def test_the_rank_sum_test_of_shares_is_that_of_their_counts(rng):
    first, second = (pd.Series(rng.integers(1, 8, 20)) for _ in range(2))
    found = independent(first * 0.1, second / 10, "two-sided")
    assert found["rank_p"] == pytest.approx(stats.mannwhitneyu(first, second).pvalue, rel=1e-12)


def test_small_real_differences_keep_their_order():
    first, second = pd.Series([1e-8, 2e-8, 3e-8]), pd.Series([4e-8, 5e-8, 10])
    assert independent(first, second, "two-sided")["rank_biserial"] == -1
