"""Log-likelihoods that other people's programs gave."""

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import json_lines

import trialwise
from trialwise.paths import ROOT

LAYOUTS = {
    "prl": {"reward": "outcome"},
    "bandit4arm2": {"reward": "outcome"},
    "pst": {"context": "type"},
    "igt": {},
    "gng": {"context": "cue", "choice": "keyPressed", "reward": "outcome"},
    "ts": {"choice": "level1_choice", "second_choice": "level2_choice"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_library_reference(layout, shared):
    every = json_lines(shared / "reference/library_log_likelihoods.jsonl")
    assert {case["file"].split("_")[0] for case in every} == set(LAYOUTS)
    cases = [case for case in every if case["file"] == f"{layout}_exampleData.txt"]
    file, columns = shared / "data/hbayesdm_examples" / cases[0]["file"], LAYOUTS[layout]
    data = trialwise.load(file, cases[0]["task"], columns={"subject": "subjID", **columns})
    for case in cases:
        found = trialwise.log_likelihood(data, case["model"], case["parameters"]).set_index("subject")
        assert found.loc[case["subject"], "log_lik"] == pytest.approx(case["log_lik"], abs=1e-7), case


@pytest.mark.parametrize(
    ("example", "folder", "model"),
    [("kool2016", "two_step_kool2016", "kool"), ("collins2012", "memory_collins2012", "working_memory")],
)
def test_example_plugins_give_their_authors_numbers(example, folder, model, shared):
    study = yaml.safe_load((ROOT / f"examples/{example}.yaml").read_text())["studies"][example]
    files, plugins = (
        study["data"] | {"path": shared / "data" / folder / "trials.csv.gz"},
        [ROOT / f"examples/{example}.py"],
    )
    data = trialwise.load(task=study["task"], plugins=plugins, **files)
    saved = pd.read_csv(shared / f"reference/{example}_saved_fits.csv")
    saved = saved.rename(columns={"subno": "subject", "lambda": "trace"})
    found = trialwise.log_likelihood(data, model, saved, plugins=plugins)
    assert list(found["subject"]) == list(saved["subject"].astype(str))
    np.testing.assert_allclose(found["log_lik"], saved["loglik"], atol=1e-6, rtol=0)
