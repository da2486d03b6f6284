"""Files whose shape or spelling needs more than a table reader."""

import io

import pandas as pd
import pytest

import trialwise
from trialwise.errors import InputError


def rows(found, *columns):
    return found.trials[list(columns)].fillna(0).to_numpy().tolist()


def test_a_file_without_a_header(load):
    files = {"a.txt": "1 2 1\n2 1 0\n", "b.txt": "1 1 1\n2 2 0\n"}
    with pytest.raises(InputError, match=r"Name its 3 columns.*header:.*Likewise in 1 more: b.txt"):
        load(files)
    found = load(files, header=["trial", "choice", "reward"])
    assert rows(found, "subject", "choice", "reward") == [["a", 2, 1], ["a", 1, 0], ["b", 1, 1], ["b", 2, 0]]


def wide(name, **people):
    header = ",".join(f'"{name}_{trial}"' for trial in range(1, 7))
    return "\n".join([header, *(f'"{who}",{",".join(cells)}' for who, cells in people.items())])


def test_wide_files_are_joined_by_id_and_not_by_position(load):
    choices = wide("Choice", a="121122", b=[*"2211", "NA", "NA"])
    found = load({"c.csv": choices, "r.csv": wide("Reward", b=[*"0011", "NA", "NA"], a="100110")})
    assert found.trials.groupby("subject")[["choice", "reward"]].agg(list).to_dict("index") == {
        "a": {"choice": [1, 2, 1, 1, 2, 2], "reward": [1, 0, 0, 1, 1, 0]},
        "b": {"choice": [2, 2, 1, 1], "reward": [0, 0, 1, 1]},
    }
    with pytest.raises(InputError, match=r"c.csv, row 3: This person.*not in r.csv"):
        load({"c.csv": choices, "r.csv": wide("Reward", a="100110")})


def test_groups_from_the_folder_or_the_id(load):
    files = {"ocd/OCD1_day1.csv": "choice,reward\n1,1\n2,0\n", "hc/HC1_day1.csv": "choice,reward\n2,1\n1,0\n"}
    found = load(files, from_path="{group}/{subject}_*").subjects
    assert found[["subject", "group"]].to_numpy().tolist() == [["HC1", "hc"], ["OCD1", "ocd"]]
    assert load(files, group_from_prefix=True).subjects["group"].tolist() == ["HC", "OCD"]


def test_marks_that_are_a_key_feedback_or_a_group(load):
    found = load("subject,group,choice,reward\na,NA,.,+\na,NA,z,-\nb,DA,z,+\nb,DA,,\nb,DA,.,-\n")
    assert rows(found, "choice", "reward") == [[1, 1], [2, 0], [2, 1], [0, 0], [1, 0]]
    assert found.subjects["group"].tolist() == ["NA", "DA"]


def test_a_dot_beside_two_keys_is_a_miss(load):
    assert rows(load("choice,reward\nf,1\n.,.\nj,0\n"), "choice") == [[1], [0], [2]]


def test_a_thousands_mark_beside_decimal_commas(load):
    found = load("choice;reward;rt\n1;1;850,5\n2;0;1.250\n1;0;990,25\n")
    assert found.trials["rt"].tolist() == [850.5, 1250, 990.25]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_signs_beyond_ascii(encoding, load):
    text = "subject,choice,reward\n€,1,1\n€,2,\u22121\n"
    assert rows(load(text.encode(encoding)), "subject", "reward") == [["€", 1], ["€", 0]]


def test_a_spreadsheet_error_is_no_data(load):
    content = io.BytesIO()
    pd.DataFrame({"choice": [1, "#REF!", 2], "reward": [1, 0, 0]}).to_excel(content, index=False)
    with pytest.raises(InputError, match=r"a.xlsx, row 3: The cell '#REF!'"):
        load({"a.xlsx": content.getvalue()})


def test_different_keys_in_one_trial(load):
    text = "choice;reward;rt\n['f', 'j'];1;[0.4, 0.9]\n['j'];0;[0.5]\n['f'];0;[0.6]\n"
    with pytest.raises(InputError, match=r"row 2: .*presses: first"):
        load(text)
    assert rows(load(text, presses="last"), "choice", "rt") == [[2, 0.9], [2, 0.5], [1, 0.6]]


def test_someone_whom_the_filter_removes_is_named(load):
    found = load("subject,keep,choice,reward\na,1.0,1,1\na,1.0,2,0\nb,0.0,1,1\n", rows={"keep": [1]})
    assert "row 4: `rows` leaves no trial of 'b'" in str(found.findings[-1])


def test_real_wide_files(shared):
    path, columns = shared / "data/igt_steingroever2015", {"gain": "Wins", "loss": "Losses"}
    found = trialwise.load(path, "bandit", columns=columns, exclude_files=["index_100.csv"])
    assert (len(found.subjects), len(found.trials)) == (504, 50_400)
    assert (found.trials["choice"] > 2).mean() == pytest.approx(0.538, abs=5e-4)
