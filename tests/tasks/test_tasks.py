import numpy as np
import pandas as pd
import pytest
from helpers import cohort, task_of

import trialwise
from trialwise.errors import InputError
from trialwise.simulation.settings import Simulated

CARDS = """subject,key_colour,key_shape,key_number,correct_key,choice
a,1,2,3,1,1
a,2,2,3,2,2
a,1,2,3,2,1
a,4,1,3,1,2
a,4,1,3,1,
a,3,3,3,3,3
"""


def load(text, task, tmp_path, **settings):
    (tmp_path / "trials.csv").write_text(text)
    return trialwise.load(tmp_path / "trials.csv", task, **settings)


def test_rules_are_decoded_from_the_cards(tmp_path):
    trials, subjects, _ = load(CARDS, "wcst", tmp_path)
    assert trials["rule_used"].fillna("").tolist() == [
        "colour",
        "colour+shape",
        "colour",
        "none",
        "",
        "colour+shape+number",
    ]
    assert trials["rule"].tolist() == ["colour"] * 2 + ["shape"] * 4
    assert trials["scored"].tolist() == [True, True, True, False, False, True]
    scores = subjects.filter(like="wcst_").iloc[0]
    assert scores.tolist() == pytest.approx([3 / 6, 1 / 6, 1 / 6, 1 / 6])


def test_the_rule_in_force_is_inferred_from_feedback_alone(tmp_path, rng):
    trials, _ = cohort("wcst", "single_rate", rng, parameters={"alpha": 0.9, "beta": 9}, missed=0)
    found = load(trials.drop(columns="correct").to_csv(index=False), "wcst", tmp_path).trials
    assert (found["correct"] == trials["correct"]).mean() > 0.95


def test_weather_scores(tmp_path):
    text = "subject,pattern,choice,outcome\na,1000,sun,sun\na,1000,,rain\na,1000,rain,sun\na,0100,rain,sun\n"
    design = {"outcome": "sun", "probabilities": {"1000": 0.8, "0100": 0.5}}
    trials, subjects, _ = load(text, "wpt", tmp_path, design=design)
    assert trials["strength"].tolist() == pytest.approx([0.6, 0.6, 0.6, 0])
    assert subjects[["accuracy", "switch_rate", "misleading_trials"]].iloc[0].tolist() == pytest.approx(
        [1 / 2, 2 / 4, 1 / 3]
    )


def test_exclusions_are_off_by_default_and_give_every_reason(tmp_path):
    rows = {"a": ("1000", "sun"), "b": ("1000", "sun"), "c": ("0100", "rain")}
    text = "subject,pattern,choice,outcome\n" + "".join(
        f"{who},{cues},{choice},sun\n{who},0001,rain,rain\n" for who, (cues, choice) in rows.items()
    )
    assert load(text, "wpt", tmp_path).subjects["included"].all()
    found = load(
        text, "wpt", tmp_path, exclusions={"min_accuracy": 0.6, "same_sequence": True, "subjects": ["a"]}
    )
    assert found.subjects["exclusion_reason"].fillna("").tolist() == [
        "listed in the config",
        "",
        "accuracy below 0.6; different trial sequence",
    ]
    with pytest.raises(InputError, match="'z', who is not in the data"):
        load(text, "wpt", tmp_path, exclusions={"subjects": ["z"]})


def test_samples(wolpe):
    subjects = wolpe.subjects
    assert subjects[["sample_top", "sample_random"]].sum().tolist() == [100, 100]
    assert subjects.query("sample_top or sample_random")["included"].all()
    assert (
        subjects.query("sample_top")["wcst_accuracy"].min()
        >= subjects.query("included and not sample_top")["wcst_accuracy"].max()
    )


def test_the_simulated_weather_design_follows_the_real_one(parkinson, rng):
    def weather_prediction(trials, rng):
        return task_of("wpt").schedule(Simulated(format="simulated", trials=trials), rng)

    ours, real = weather_prediction(200, rng), parkinson.trials
    assert len(weather_prediction(90, rng)) == 90
    np.testing.assert_allclose(ours.groupby("pattern").size(), real.groupby("pattern").size() / 48, atol=0.5)
    rain = pd.DataFrame(
        {
            "ours": (ours["correct"] == 1).groupby(ours["pattern"]).mean(),
            "real": real.groupby("pattern")["chance_of_second"].first(),
        }
    )
    np.testing.assert_allclose(rain["ours"], rain["real"], atol=0.09)
