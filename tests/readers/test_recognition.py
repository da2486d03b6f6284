"""Each task knows its own tables, and refuses those of others."""

import numpy as np
import pandas as pd
import pytest
import yaml

import trialwise
from trialwise.cli.propose import propose
from trialwise.errors import InputError

TRIAL = np.arange(40)
IOWA = pd.DataFrame(
    {
        "deck": np.take(list("ABCD"), TRIAL % 4),
        "win": np.take([1, 1, 0.5, 0.5], TRIAL % 4),
        "lose": np.take([2.5, 12.5, 0.5, 2.5], TRIAL % 4) * (TRIAL % 9 == 0),
    }
)
TWO_STEP = pd.DataFrame(
    {
        "choice1": TRIAL % 2 + 1,
        "state2": (TRIAL + (TRIAL % 10 < 3)) % 2 + 1,
        "choice2": TRIAL // 3 % 2 + 1,
        "reward": TRIAL // 7 % 2,
    }
)
GO = TRIAL % 3 > 0
GO_NOGO = pd.DataFrame(
    {"cue": TRIAL % 4, "response": np.where(GO, "space", ""), "outcome": (TRIAL % 5 < 3) - TRIAL % 2}
)


def proposed(path):
    return yaml.safe_load(propose(str(path), "nutpie"))["studies"]["study"]


def read(study):
    return trialwise.load(task=study["task"], design=study.get("design", {}), **study["data"])


@pytest.mark.parametrize(
    ("task", "table", "choices"),
    [("igt", IOWA, TRIAL % 4 + 1), ("two_step", TWO_STEP, TRIAL % 2 + 1), ("go_nogo", GO_NOGO, GO + 1)],
)
def test_a_proposal_is_read_unchanged(task, table, choices, saved):
    study = proposed(saved(table.to_csv(index=False)))
    assert study["task"] == task
    assert read(study).trials["choice"].tolist() == choices.tolist()


@pytest.mark.parametrize(
    ("name", "task", "role", "trials"),
    [
        ("bandit4arm", "bandit", "loss", 2000),
        ("gng", "go_nogo", "context", 2400),
        ("igt", "igt", "loss", 400),
        ("ts", "two_step", "payoffs", 2190),
    ],
)
def test_hbayesdm_layouts(name, task, role, trials, shared):
    study = proposed(shared / f"data/hbayesdm_examples/{name}_exampleData.txt")
    assert study["task"] == task
    assert role in study["data"]["columns"]
    assert read(study).trials["scored"].sum() == trials


def test_pairs_that_win_or_lose_are_go_nogo_only_if_one_response_has_no_time(saved):
    pairs = GO_NOGO.assign(response=1 * GO, rt=300 + TRIAL)
    assert proposed(saved(pairs.to_csv(index=False)))["task"] == "bandit"
    assert proposed(saved(pairs.assign(rt=pairs["rt"] * GO).to_csv(index=False)))["task"] == "go_nogo"


def test_card_sorting_without_cards(shared):
    with pytest.raises(InputError, match=r"no column says which card was shown.*design.deck"):
        read(proposed(shared / "data/hbayesdm_examples/wcs_exampleData.txt"))


def with_cell(table, column, value):
    return table.assign(**{column: table[column].astype(str).mask(TRIAL == 3, value)})


DECKS = {"columns": {"choice": "deck", "gain": "win", "loss": "lose"}}
TWO_KEYS = GO_NOGO.assign(response=1 * GO, rt=300 + TRIAL)
REFUSED = {
    "a fifth deck": (
        "igt",
        with_cell(IOWA, "deck", "E"),
        DECKS,
        "row 5: The deck 'e' is not one of a, b, c, d",
    ),
    "no state": ("two_step", with_cell(TWO_STEP, "state2", ""), {}, "row 5: A second choice has no state"),
    "a second key": ("go_nogo", with_cell(GO_NOGO, "response", "x"), {}, "row 5: The choice 'x'"),
    "no response at all": ("go_nogo", GO_NOGO.assign(response=""), {}, "Nobody ever responded"),
    "an arm that nobody has": (
        "bandit",
        with_cell(TWO_STEP, "state2", "3"),
        {"columns": {"choice": "choice1", "best": "state2"}},
        "row 5: The best arm '3' is not one of 1, 2",
    ),
    "two keys as go/no-go": ("go_nogo", TWO_KEYS, {}, "read as no-go, but is often quicker"),
    "go/no-go as two-step": ("two_step", GO_NOGO, {}, "no column for `second_choice`"),
    "two keys as Iowa": ("igt", TWO_KEYS, {}, "should hold 4 labels, but holds 0, 1. Check `task`"),
}


@pytest.mark.parametrize(("task", "table", "settings", "message"), REFUSED.values(), ids=REFUSED)
def test_bad_input(task, table, settings, message, load):
    with pytest.raises(InputError, match=message):
        load(table.to_csv(index=False), task, **settings)
