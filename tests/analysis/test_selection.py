from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import json_lines, models_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import beta

from trialwise.analysis import bms
from trialwise.analysis.selection import select_models
from trialwise.analysis.settings import CRITERIA, Selection
from trialwise.core.catalogue import resolve

CASES = json_lines(Path(__file__).parents[1] / "data/bms_cases.jsonl")
TOLERANCES = dict.fromkeys(["alpha", "free_energy", "bor", "exceedance_variational"], 1e-4)
TOLERANCES |= dict.fromkeys(["frequency", "exceedance", "protected_exceedance"], 0.02)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_cases(case, rng):
    evidence = pd.DataFrame(case["log_evidence"])
    if "families" in case:
        evidence = bms.pool(evidence, evidence.columns.groupby(np.array(case["families"])))
    table = bms.select(evidence, rng).table
    for name, tolerance in TOLERANCES.items():
        np.testing.assert_allclose(table[name], case[name], atol=tolerance, rtol=0, err_msg=name)
    assert table["monte_carlo_error"].max() < 0.005


def test_certain_subjects_give_the_beta_posterior(rng):
    table = bms.select(pd.DataFrame([[0, -500]] * 7 + [[-500, 0]] * 3), rng).table
    assert table["frequency"][0] == pytest.approx(7.5 / 11)
    assert table["exceedance"][0] == pytest.approx(beta.sf(0.5, 7.5, 3.5), abs=0.015)
    assert table["exceedance_variational"][0] == pytest.approx(beta.sf(0.5, 7.5, 3.5), abs=1e-8)


@given(arrays(float, (6, 3), elements=st.floats(-30, 0)), arrays(float, (6, 1), elements=st.floats(-5000, 0)))
def test_a_subjects_offset_changes_nothing(evidence, offsets):
    alpha, energy = bms.variational(evidence)
    moved_alpha, moved_energy = bms.variational(evidence + offsets)
    assert (
        moved_energy - offsets.sum() == pytest.approx(energy, abs=1e-6)
        or np.ptp(evidence, axis=1).min() < 1e-6
    )
    assert moved_alpha.sum() == pytest.approx(7)
    assert bms.dirichlet_exceedance(alpha).sum() == pytest.approx(1, abs=1e-6)


def test_the_thesis_group_example():
    assert bms.probability_different(-2876.304, -2877.499) == pytest.approx(0.232, abs=0.001)


def select(gains, rng, **settings):
    models = resolve(
        ["single", "pos", "pos_neg", "pos_2beta", "pos_ramp", "pos_neg_decay", "chance"], models_of("wpt")
    )
    subjects = pd.DataFrame(
        {"subject": list("abcdefghijklmnopqrst"), "included": True, "group": ["x", "y"] * 10}
    )
    rows = [
        (who, m.name, gains.get(m.family, -30) + 9 * (m.variant == "t3") + rng.normal(0, 0.1))
        for who in subjects["subject"]
        for m in models
    ]
    fits = pd.DataFrame(rows, columns=["subject", "model", "value"])
    return select_models(
        fits.assign(**dict.fromkeys(CRITERIA, fits["value"])),
        subjects,
        models,
        Selection(rule="stepwise", **settings),
        rng,
    )


def test_stepwise_moves_while_extensions_win_and_ignores_duplicates(rng):
    tables = select({"pos": 0, "pos_neg": 8, "pos_2beta": 50}, rng)
    assert tables["stepwise"]["chosen"].tolist()[-4:] == [
        "pos_neg",
        "pos_neg",
        "pos_neg-t3",
        "pos_neg-t3",
    ]
    assert not tables["selection"]["model"].str.contains("2beta").any()
    assert set(tables["selection"]["group"]) == {"all subjects", "x", "y"}
    assert (tables["selection_groups"]["p_different"] < 0.5).all()


@pytest.mark.parametrize(("setting", "model"), [("stop", "pos-t3"), ("extend", "pos_neg-t3")])
def test_an_undecided_step(setting, model, rng):
    steps = select({"pos": 0, "pos_neg": np.log(2)}, rng, when_undecided=setting)["stepwise"]
    assert not steps["decided"][1]
    assert steps["chosen"].iloc[-1] == model


def test_a_config_that_tunes_the_stepwise_search_keeps_it():
    assert [Selection(**stated).stepwise for stated in ({}, {"criterion": "bic"})] == [False, True]
    assert not Selection(criterion="bic", rule="new_person").stepwise
