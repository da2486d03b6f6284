import gc

import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm

from trialwise.analysis.anova import anova
from trialwise.analysis.groups import group_tests, measures
from trialwise.analysis.learning import by_subject
from trialwise.analysis.reliability import icc
from trialwise.analysis.settings import Groups
from trialwise.inference.separate import fit_model


def test_anova_against_statsmodels(rng):
    scores = pd.DataFrame(rng.normal(size=(17, 4)) + np.arange(4) / 3)
    group = pd.Series(["a"] * 6 + ["b"] * 11)
    long = scores.reset_index(names="who").assign(group=group).melt(["who", "group"], var_name="block")
    alone = anova(scores, pd.Series("a", scores.index))[0]
    assert alone["f"] == pytest.approx(
        AnovaRM(long, "value", "who", ["block"]).fit().anova_table["F Value"].iloc[0]
    )
    block, between, interaction = anova(scores, group)
    assert between["f"] == pytest.approx(
        stats.f_oneway(scores[:6].mean(axis=1), scores[6:].mean(axis=1)).statistic
    )
    long["value"] -= long.groupby("who")["value"].transform("mean")
    squares = anova_lm(ols("value ~ C(group, Sum) * C(block, Sum)", long).fit(), typ=3)["sum_sq"].to_numpy()
    np.testing.assert_allclose([block["f"], interaction["f"]], squares[[2, 3]] / 3 / (squares[4] / 45))


def test_icc_against_a_two_way_anova(rng):
    pairs = rng.normal(size=(12, 1)) + rng.normal([0, 0.5], 0.6, (12, 2))
    long = pd.DataFrame(pairs).reset_index(names="who").melt("who")
    rows, columns, error = anova_lm(ols("value ~ C(who) + C(variable)", long).fit())["mean_sq"]
    assert icc(pairs) == pytest.approx((rows - error) / (rows + error + 2 * (columns - error) / 12))


def test_two_sessions_are_one_person_and_direction_is_only_as_stated(rng):
    index = pd.MultiIndex.from_product([list("abcdefghijkl"), ["1", "2"]], names=["subject", "session"])
    group = pd.Series(["control"] * 6 + ["patient"] * 6, list("abcdefghijkl"))
    values = pd.DataFrame(
        {"accuracy": rng.random(24), "switch_rate": rng.random(24) + np.repeat([0, 1], 12)}, index
    )
    condition = pd.Series([None] * 12 + ["on", "off"] * 6, index)
    table = group_tests(
        values, group, condition, Groups(directions={"switch_rate": ("patient", "control")})
    ).set_index(["kind", "measure"])
    assert set(table["n_first"]) == set(table["n_second"]) == {6}
    assert set(table.query("alternative == 'greater'")["first"]) == {"patient", "patient, on", "patient, off"}
    assert table.xs("accuracy", level="measure")["alternative"].eq("two-sided").all()
    assert table.loc[("groups", "switch_rate"), "rank_p"] == pytest.approx(1 / 924)
    assert table.loc[("groups", "switch_rate"), "rank_p_holm"] == pytest.approx(2 / 924)


def test_tests_reject_at_their_nominal_rate_when_groups_do_not_differ(rng):
    """One large simulated pool is fitted once. Each cohort is a fresh sample of it, split at random."""
    model = models_of("wpt")["pos_neg-t2"]
    trials, _ = cohort("wpt", model, rng, subjects=400, trials=90)
    trials["optimal"] = (trials["correct"].groupby(trials["pattern"]).transform("mean") > 1.5) + 1
    values = measures(model.task, trials, model, fit_model(model, trials, None))[
        ["accuracy", "switch_rate", "alpha_pos", "beta"]
    ]
    blocks, tests, effects = by_subject(trials["reward"].astype(float), trials, 10), [], []
    gc.freeze()  # statsmodels collects garbage in every correction, which would take most of the time
    for _ in range(300):
        group = pd.Series(["control"] * 26 + ["patient"] * 27, rng.choice(blocks.index, 53, replace=False))
        tests.append(group_tests(values.loc[group.index], group, None, Groups()))
        effects += anova(blocks.loc[group.index], group)[1:]
    table = pd.concat(tests)
    for p in (table["t_p"], table["rank_p"], pd.DataFrame(effects)["p"]):
        assert (p < 0.05).mean() == pytest.approx(0.05, abs=0.027)  # three standard errors of 600 tests
    assert np.mean([(test["rank_p_holm"] < 0.05).any() for test in tests]) < 0.05 + 0.038
