"""What any real task satisfies. Each study is the ordinary one, with one thing wrong."""

import numpy as np
import pandas as pd
import pytest

import trialwise
from trialwise.errors import InputError

STUDY = pd.DataFrame(
    {
        "subject": np.repeat(["a", "b", "c"], 12),
        "choice": list("121122121221211212212112112212112122"),
        "reward": list("110100101101011010110010101101001011"),
    }
)


def changed(rows, **cells):
    study = STUDY.copy()
    study.loc[rows, list(cells)] = list(cells.values())
    return study


REFUSED = {
    "brief training": (changed([0, 12, 24], phase="training").fillna("main"), r'rows: {"phase": \["main"\]}'),
    "a stray key": (changed([3, 20], choice="escape", reward="1"), "row 5: .*'escape' is on only 2 of 36"),
    "a miss between -1 and 1": (
        changed([5, 14, 31], choice="3", reward="x").replace({"reward": {"0": "-1", "x": "0"}}),
        r'row 7: .*missed: \["3"\]',
    ),
    "people under another name": (
        STUDY.rename(columns={"subject": "run_id"}),
        '`columns.subject` to "run_id"',
    ),
    "the right answer for the choice": (STUDY.assign(correct_side=STUDY["choice"]), "equals correct_side"),
    "a running total": (STUDY.assign(reward=STUDY["reward"].astype(int).cumsum()), "only ever rises"),
}


@pytest.mark.parametrize(("study", "message"), REFUSED.values(), ids=REFUSED)
def test_refused_with_the_remedy(study, message, load):
    with pytest.raises(InputError, match=message):
        load(study.to_csv(index=False))


def test_a_practice_file_is_refused_until_it_is_confirmed(load):
    files = {"main.csv": STUDY[12:].to_csv(index=False), "practice.csv": STUDY[:12].to_csv(index=False)}
    with pytest.raises(InputError, match=r"practice.csv, row 2: .*confirmed: \[practice_rows\]"):
        load(files)
    assert len(load(files, confirmed=["practice_rows"]).trials) == 36


def test_stopping_early_and_pressing_one_key_are_only_reported(load):
    found = load(changed(range(12), choice="1")[:26].to_csv(index=False))
    assert {finding.kind for finding in found.findings} == {"one option only", "short sequence"}
    assert found.subjects["included"].all()


def test_a_reversal_is_no_second_person(load):
    one = STUDY.drop(columns="subject").assign(trial=range(36), good=np.repeat(["1", "2"], 18))
    assert not load(one.to_csv(index=False)).findings


def test_a_group_in_training_is_no_practice(load):
    assert not load(changed(range(12), care="training").fillna("usual").to_csv(index=False)).findings


def test_a_row_of_totals_is_no_subject(load):
    found = load(STUDY.to_csv(index=False) + "Total,54,20\n")
    assert found.subjects["subject"].tolist() == ["a", "b", "c"]
    assert [(finding.kind, finding.row) for finding in found.findings] == [("line not read", 38)]
    assert "Total" in load(STUDY.replace({"c": "Total"}).to_csv(index=False)).subjects["subject"].tolist()


@pytest.mark.parametrize("name", ["three_action_top100", "four_action_top100"])
def test_a_real_option_that_never_pays_is_only_reported(name, shared):
    found = trialwise.load(shared / f"data/wolpe2022/{name}.csv", "bandit")
    assert found.trials["scored"].all()
    assert "never rewarded" in found.findings[0].message
