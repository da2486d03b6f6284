import io

import numpy as np
import pandas as pd
import pytest
from helpers import cohort

import trialwise
from trialwise.errors import InputError
from trialwise.tasks.cards.export import psytoolkit_export


@pytest.fixture
def export(rng):
    trials, truth = cohort("wcst", "single_rate", rng, subjects=3, trials=30, missed=0.2)
    return trials, psytoolkit_export(trials, truth, rng)


def load(files, folder, **settings):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return trialwise.load(folder, "wcst", "psytoolkit", **settings)


def test_the_thesis_sample_and_its_scores(shared, wolpe):
    reference = pd.read_csv(shared / "reference/wolpe2022_covariates.csv", index_col="subject")
    included = wolpe.subjects.set_index("subject").query("included")
    assert (len(wolpe.subjects), len(included), included["misses"].sum()) == (400, 214, 227)
    assert (included["trials"] - included["misses"] - included["scored_trials"]).sum() == 177
    np.testing.assert_allclose(included.loc[reference.index, reference.columns], reference, atol=1e-5, rtol=0)
    cases = wolpe.findings.table().groupby("kind")["cases"].sum()
    assert cases[["rule label contradicts the cards", "feedback contradicts the task"]].tolist() == [
        27_400,
        2,
    ]
    assert not wolpe.subjects.columns.str.contains("code|time_", case=False).any()


def test_bare_files_of_the_stock_task(shared):
    found = trialwise.load(shared / "data/psytoolkit_stock_wcst", "wcst", "psytoolkit")
    assert (len(found.subjects), len(found.trials), len(found.findings)) == (40, 2400, 0)
    assert "corsi_span" not in found.subjects


def test_another_task_with_three_columns_is_refused(shared, export, tmp_path):
    other = next((shared / "data/psytoolkit_not_corsi").iterdir()).read_text()
    with pytest.raises(
        InputError, match=r"corsi.*0001.txt, row 1: This is not a row of PsyToolkit's Corsi task"
    ):
        load(export[1] | {"corsi.2000-01-01-0000.data.simulated-0001.txt": other}, tmp_path)


@pytest.mark.parametrize("suffix", [":1", "_1", ""])
def test_header_styles_trailing_commas_and_experiment_data(suffix, export, tmp_path):
    trials, files = export
    header, *rows = files["data.csv"].splitlines()
    files["data.csv"] = "\n".join([header.replace(":1", suffix), *(f"{row}," for row in rows)])
    found = load(
        {"experiment_data/" * (".data." in name) + name: text for name, text in files.items()},
        tmp_path,
        survey=["age", "gender"],
    )
    # Timeouts carry the previous key in the files, and must come back as misses.
    assert found.trials["choice"].fillna(0).tolist() == trials["choice"].fillna(0).tolist()
    assert set(found.subjects["gender"]) <= {"male", "female", "other"}
    assert found.subjects["age"].between(18, 70).all()
    assert "income" not in found.subjects
    assert not found.findings


def test_files_of_the_same_width_swapped(export, tmp_path):
    files = export[1]
    files["wcst.2000-01-01-0000.data.simulated-0002.txt"] = files[
        "nback.2000-01-01-0000.data.simulated-0002.txt"
    ]
    with pytest.raises(InputError, match=r"0002.txt, row 1: .*card-sorting.*exclude_files"):
        load(files, tmp_path)
    found = load(files, tmp_path, exclude_files=["wcst.2000-01-01-0000.data.simulated-0002.txt"])
    assert found.subjects["exclusion_reason"].fillna("").tolist() == ["", "no trials", ""]


@pytest.mark.parametrize(
    ("copy", "message"),
    [
        ("wcst.2000-01-01-0000.data.new.txt", "Byte for byte"),
        ("wcst.2001-01-01-0000.data.simulated-0001.txt", "also has"),
    ],
)
def test_copied_bare_files(copy, message, export, tmp_path):
    files = {name: text for name, text in export[1].items() if name.startswith("wcst")}
    with pytest.raises(InputError, match=message):
        load(files | {copy: next(iter(files.values()))}, tmp_path)


def test_every_item_of_a_question_and_scored_answers(export, tmp_path):
    files = export[1]
    added = {"phq:1": [0, 1, 2], "phq:2": [3, 2, 1], "smokes:1": [5, 0, 1]}
    files["data.csv"] = pd.read_csv(io.StringIO(files["data.csv"])).assign(**added).to_csv(index=False)
    files["survey.txt"] += "\nl: smokes\nt: radio\n- {score=0} never\n- {score=5} daily\n- {score=1} rarely\n"
    assert load(files, tmp_path, survey=["phq", "smokes"]).subjects.filter(regex="phq|smokes").to_dict(
        "list"
    ) == {"phq_1": [0, 1, 2], "phq_2": [3, 2, 1], "smokes": ["daily", "never", "rarely"]}


@pytest.mark.parametrize("name", ["wcst_{}.txt", "{}.txt", "{}/wcst.txt"])
def test_renamed_task_files(name, export, tmp_path):
    trials, files = export
    texts = [text for file, text in files.items() if file.startswith("wcst")]
    found = load({name.format(f"p{i}"): text for i, text in enumerate(texts)}, tmp_path)
    assert found.subjects["subject"].tolist() == ["p0", "p1", "p2"]
    assert found.trials["choice"].fillna(0).tolist() == trials["choice"].fillna(0).tolist()


def test_one_cause_is_printed_once(export, tmp_path):
    files = {name: text for name, text in export[1].items() if not name.startswith(("nback", "corsi"))}
    with pytest.raises(InputError) as raised:
        load(files, tmp_path)
    assert len(raised.value.findings.errors) == 6
    assert len(str(raised.value).splitlines()) == 1
