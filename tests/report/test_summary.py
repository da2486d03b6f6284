"""The page for sharing, from simulated cohorts with a unique value planted in every input."""

import base64
import re

import numpy as np
import pandas as pd
import pytest

import trialwise
from trialwise.analysis.association import covariates
from trialwise.analysis.groups import behaviour, group_tests
from trialwise.analysis.learning import learning
from trialwise.analysis.ranking import rank_covariates
from trialwise.analysis.settings import Groups
from trialwise.config import Study
from trialwise.core.columns import groups_of, trials_of
from trialwise.report.aggregates import aggregate
from trialwise.report.pages import write_summary
from trialwise.report.results import Results
from trialwise.storage import write_table


def results_of(folder, sizes, rng):
    """The last person plays for longer than anyone else."""
    group = np.repeat(list(sizes), list(sizes.values()))
    number = np.arange(len(group))
    people = pd.DataFrame({"subject": [f"planted{n}" for n in number], "group": group})
    people = people.assign(income=7654000 + 7 * number, initials=[f"planted-{n}" for n in number])
    people.to_csv(folder / "people.csv", index=False)
    rows = people.loc[number.repeat(np.where(number == number[-1], 70, 30)), ["subject", "group"]]
    rows = rows.assign(choice=rng.integers(1, 3, len(rows)), reward=rng.integers(0, 2, len(rows)))
    rows.assign(trial=rows.groupby("subject").cumcount() + 1).to_csv(folder / "planted.csv", index=False)
    participants = {"path": str(folder / "people.csv"), "columns": ["income", "initials"]}
    data = trialwise.load(
        folder / "planted.csv", "bandit", participants=participants, confirmed=["unusual_length"]
    )

    trials, subjects = trials_of(data.trials, data.subjects), data.subjects
    values, groups = behaviour(data.task, trials), groups_of(subjects)
    tables = learning(data.task, trials, subjects, 10) | {
        "subjects": subjects,
        "selection_steps": pd.DataFrame({"chosen": ["single_rate"]}),
        "sequence_measures": values.reset_index().join(groups, on="subject"),
        "group_tests": group_tests(values, groups, None, Groups()),
        "covariate_ranking": rank_covariates(
            covariates(data.task, subjects, None), values["accuracy"].droplevel(1), rng
        ),
    }
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    study = {
        "task": "bandit",
        "data": {"format": "table", "path": "planted.csv", "participants": participants},
    }
    return Results("s", Study.model_validate(study), {}, {name: folder / f"{name}.csv" for name in tables})


def page_of(results, folder):
    write_summary(results, folder / "summary.html")
    html = (folder / "summary.html").read_text()
    return re.sub(r'base64,([^"]*)', lambda found: base64.b64decode(found[1]).decode(), html)


def test_nothing_planted_is_shown_and_the_page_does_not_grow(tmp_path, rng):
    pages = [
        page_of(results_of(tmp_path, {"01": n, "02": n, "03": n, "04": n - 1, "planted": 1}, rng), tmp_path)
        for n in (10, 60)
    ]
    for page in pages:
        assert not re.search(r"planted|7654\d\d\d|\bnan\b", page)
        assert "<svg" in page
        assert re.search(">01</td><td[^>]*>02</td>", page)
    assert len(pages[1]) < 1.05 * len(pages[0])


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"a": 8, "b": 5}, {"a": 8, "b": 5}),
        ({"a": 8, "b": 6, "c": 4}, {"a": 8, "smaller groups together": 10}),
        ({"a": 8, "b": 3, "c": 2}, {"a": 8, "smaller groups together": 5}),
        ({"a": 8, "b": 1}, {"all subjects": 9}),
    ],
)
def test_no_small_cell_is_shown_or_left_to_subtraction(sizes, shown, tmp_path, rng):
    results = results_of(tmp_path, sizes, rng)
    tables = aggregate(results).tables
    assert dict(tables["sizes"].to_numpy()) == shown
    assert set(tables["measures"]["group"]) == set(tables["learning"]["group"]) == set(shown)
    assert ("tests" in tables) == (shown == sizes)
    assert tables["learning"]["block"].max() == 3


def test_a_pooled_curve_is_that_of_the_pooled_people(tmp_path):
    pooled, whole = (
        aggregate(results_of(tmp_path, sizes, np.random.default_rng(0))).tables["learning"][["mean", "sem"]]
        for sizes in ({"a": 4, "b": 2, "c": 1}, {"a": 7})
    )
    pd.testing.assert_frame_equal(pooled, whole)


def test_a_study_of_four_shows_nothing(tmp_path, rng):
    page = page_of(results_of(tmp_path, {"a": 4}, rng), tmp_path)
    assert "nothing can be shown" in page
    assert not re.search("<table|<svg", page)
