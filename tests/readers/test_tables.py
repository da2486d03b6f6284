import gzip
import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trialwise
from trialwise import limits
from trialwise.errors import InputError
from trialwise.storage import read_table, write_table

CLEAN = "subject,trial,choice,reward,rt\nZoë,1,1,1,0.5\nZoë,2,2,0,1.25\nZoë,3,,,\nb,1,2,1,0.75\nb,2,1,0,2\n"
HEADER, *ROWS = CLEAN.splitlines()
FRAME = pd.read_csv(io.StringIO(CLEAN))


def excel(**options):
    content = io.BytesIO()
    FRAME.to_excel(content, index=False, **options)
    return content.getvalue()


SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decomposed accents": CLEAN.replace("ë,2", "e\u0308,2"),
    "tabs": CLEAN.replace(",", "\t"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "My bandit study, first wave of it\n\n" + CLEAN,
    "letter case and spaces": CLEAN.replace(HEADER, "Subject, TRIAL ,Choice,Reward,RT"),
    "empty rows": CLEAN.replace("\nb,1", "\n\n,,,,\nb,1"),
    "rows out of order": "\n".join([HEADER, *ROWS[::-1]]),
    "an exact copy of a row": CLEAN + ROWS[0],
    "header repeated": CLEAN.replace("\nb,1", f"\n{HEADER}\nb,1"),
    "columns in another order": FRAME.iloc[:, ::-1].to_csv(index=False),
    "gaps in an unused column": FRAME.assign(note=["x", None, None, "y", None]).to_csv(index=False),
    "unused columns of one name": (
        pd.concat([FRAME, FRAME[["rt", "trial"]].set_axis(["x", "x"], axis=1)], axis=1).to_csv(index=False)
    ),
    "NA for a miss": FRAME.to_csv(index=False, na_rep="NA"),
    "hBayesDM": {
        "a.txt": (
            FRAME.assign(reward=2 * FRAME["reward"] - 1)
            .rename(columns={"subject": "subjID", "reward": "outcome"})
            .to_csv(index=False, sep="\t")
        )
    },
    "xlsx": {"a.xlsx": excel(startrow=2, startcol=1)},
    "parquet": {"a.parquet": FRAME.to_parquet()},
    "parquet with the subject as its index": {"a.parquet": FRAME.set_index("subject").to_parquet()},
    "gzip": {"a.csv.gz": gzip.compress(CLEAN.encode())},
    "R's row names": "\n".join([HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 11))]),
    "rows quoted whole": "".join(f'"{row}"\n' for row in [HEADER, *ROWS]),
    "a last line of prose": CLEAN + "END OF FILE\n",
    "a second header in another order": (
        FRAME[:3].to_csv(index=False) + FRAME[3:].iloc[:, ::-1].to_csv(index=False)
    ),
    "jsPsych": {"a.json": FRAME.to_json(orient="records")},
    "JATOS": {"a.txt": "".join(rows.to_json(orient="records") for _, rows in FRAME.groupby("subject"))},
    "a file each, with other reward codes": {
        "Zoë.csv": FRAME[:3].drop(columns="subject").to_csv(index=False),
        "b.csv": "trial,choice,reward,rt\n1,2,1,0.75\n2,1,-1,2\n",
    },
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    (path := tmp_path_factory.mktemp("clean") / "trials.csv").write_text(CLEAN, encoding="utf-8")
    return trialwise.load(path, "bandit").trials


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_files_as_people_save_them(content, clean, load):
    assert clean["choice"].fillna(0).tolist() == [1, 2, 0, 2, 1]
    pd.testing.assert_frame_equal(load(content).trials.drop(columns="points", errors="ignore"), clean)


REFUSED = {
    "two people under one id": (
        CLEAN + "b,1,1,1,3\n",
        r"trials.csv, row 7: 'b' already has a different trial",
    ),
    "one id twice, without trial numbers": (
        "subject,choice,reward\na,1,1\nb,2,0\na,2,1\n",
        r"row 4: The id 'a' starts again",
    ),
    "ids restart in groups": (
        "subject,group,trial,choice,reward\n1,x,1,1,1\n1,y,1,2,0\n",
        r"row 3: .*ids_within_group",
    ),
    "two columns of one name": (
        "subject,choice,choice,reward\na,1,2,1\n",
        r"2 different columns called 'choice'",
    ),
    "a row cut short": (CLEAN + "b,3,1", r"row 7: The file has 3 cells"),
    "a stray separator": (CLEAN + "b,3,1,1,0,5", r"row 7: The file has 6 cells"),
    "a stray third kind of feedback": (
        CLEAN + "".join(f"c,{i},1,{i % 2},1\n" for i in range(120)) + "b,3,1,-1,1\n",
        r"feedback '.*' is not clearly a reward.*rewards:",
    ),
    "zero may mean a miss": (CLEAN + "b,3,0,0,1\n", r"row 7: The choice '0' is never rewarded.*missed"),
    "subjects count from 0 and from 1": (
        "subject,choice,reward\na,0,1\na,1,1\nb,1,1\nb,2,1\n",
        "coded differently",
    ),
    "a choice without feedback": (CLEAN + "b,3,1,,1\n", r"row 7: A choice has no feedback"),
    "an ambiguous number": (
        'subject,choice,reward,rt\na,1,1,"1,234"\na,2,0,900\n',
        r"row 2: .*Set `decimal`",
    ),
    "identical files": (
        {"a.csv": "choice,reward\n1,1\n2,0\n", "b.csv": "choice,reward\n1,1\n2,0\n"},
        r"b.csv.*same as 'a.csv'",
    ),
    "another task": (
        {"a.csv": CLEAN, "b.csv": "x,y,size,rt,status\n1,2,3,4,1\n"},
        r"b.csv: The file has no column for `choice`",
    ),
    "no subjects": ("person,choice,reward\na,1,1\nb,2,0\n", "columns.subject"),
    "empty": ("", "no rows of data"),
    "a broken workbook": ({"a.xlsx": b"PK\x03\x04"}, "cannot be read as .xlsx"),
    "edat": ({"a.edat2": b"\x00\x01"}, "E-DataAid"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_bad_files_are_refused_with_place_and_remedy(content, message, load):
    with pytest.raises(InputError, match=message):
        load(content)


def test_all_problems_come_at_once_and_a_file_can_be_left_out(load):
    files = {"a.csv": CLEAN + "b,3,1,,1\n", "b.csv": "x\n1\n", "c.csv": "y\n1\n"}
    with pytest.raises(InputError) as raised:
        load(files)
    assert [finding.file for finding in raised.value.findings.errors] == ["b.csv", "c.csv", "a.csv"]
    found = load(files | {"a.csv": CLEAN}, exclude_files=["b.csv", "c.csv"])
    assert [finding.kind for finding in found.findings] == ["file excluded"] * 2


def test_ids_stay_text_and_sort_naturally(load):
    ids = ["C10", "NA", "007", "C2", "1.10", "1.1", "7"]
    found = load("subject,choice,reward\n" + "".join(f"{who},1,1\n{who},2,0\n" for who in ids))
    assert found.subjects["subject"].tolist() == ["1.1", "1.10", "007", "7", "C2", "C10", "NA"]


def test_thousands_separators_that_are_not_ambiguous(load):
    found = load("subject;choice;reward;rt\na;1;1;1,200.5\na;2;0;1.200,5\na;1;0;1\u00a0200,5\n")
    assert found.trials["rt"].tolist() == [1200.5] * 3


def test_ids_within_groups(load):
    found = load("subject,group,trial,choice,reward\n1,x,1,1,1\n1,y,1,2,0\n", ids_within_group=True)
    assert found.subjects["subject"].tolist() == ["x/1", "y/1"]


def test_first_miss_silent_subject_and_one_option(load):
    found = load("subject,choice,reward\na,,\na,Left,1\na,RIGHT,0\nb,,\nc,left,1\nc,left,0\n")
    assert found.trials["choice"].fillna(0).tolist() == [0, 1, 2, 0, 1, 1]
    assert found.subjects["exclusion_reason"].fillna("").tolist() == ["", "no scored trial", ""]
    assert [finding.kind for finding in found.findings] == ["one option only"]


def test_bids(load):
    events = "onset\ttrial_type\tchoice\treward\n{}.5\tbet\t2\t0\n1.0\tbet\t1\t1\n3.0\trest\tn/a\tn/a\n"
    files = {f"sub-0{i}/func/sub-0{i}_task-bet_run-1_events.tsv": events.format(4 + i) for i in (1, 2)}
    trials = load(files | {"participants.tsv": "participant_id\n"}, rows={"trial_type": ["bet"]}).trials
    assert trials[["subject", "session", "trial", "choice"]].to_numpy().tolist()[1:3] == [
        ["sub-01", "run-1", 2, 2],
        ["sub-02", "run-1", 1, 1],
    ]


def test_weather_cues_as_four_columns_or_one(load):
    four = load("subject,c1,c2,c3,c4,choice,outcome\na,0,0,1,1,Sun,rain\na,1,0,0,0,sun,sun\n", "wpt").trials
    one = load("subject,pattern,choice,outcome\na,11,sun,rain\na,1000,sun,SUN\n", "wpt").trials
    pd.testing.assert_frame_equal(four, one)
    assert four["pattern"].tolist() == [12, 1]
    assert four["reward"].tolist() == [0, 1]


def test_participants_are_joined_by_id_and_only_declared_columns_are_copied(load):
    found = load(
        {"a.csv": CLEAN, "people.csv": "subject,email,Age\nextra,x@y,20\nb,b@y,31\n"}, participants=["age"]
    )
    assert found.subjects["age"].fillna(0).tolist() == [0, 31]
    assert found.subjects["included"].all()
    assert "email" not in found.subjects
    assert {finding.kind for finding in found.findings} == {"person missing", "person without trials"}
    with pytest.raises(InputError, match=r"people.csv, row 2: The id '7' differs"):
        load(
            {"a.csv": CLEAN.replace("\nb,", "\n007,"), "people.csv": "subject,age\n7,20\nZoë,3\n"},
            participants=["age"],
        )


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [("../a.csv", 9, "leaves the zip's folder"), ("C:\\a.csv", 9, "leaves"), ("a.csv", 2000, "unpacked")],
)
def test_unsafe_zips(name, size, message, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, "0" * size)
    with pytest.raises(InputError, match=message):
        trialwise.load(tmp_path / "data.zip", "bandit")


def test_too_long_a_sequence(load):
    with pytest.raises(InputError, match="The limits are"):
        load("subject,choice,reward\n" + "a,1,1\na,2,0\n" * 2501)


@given(st.lists(st.text("=+-@'\",a07. NA", min_size=1), min_size=1))
def test_text_survives_a_csv_and_never_starts_a_formula(tmp_path_factory, ids):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    write_table(pd.DataFrame({"subject": ids, "x": -1}), path)
    assert read_table(path).to_dict("list") == {"subject": ids, "x": [-1] * len(ids)}
    assert not pd.read_csv(path, dtype=str, keep_default_na=False)["subject"].str.match("[=+@-]").any()
