import pytest

import trialwise
from trialwise.readers.eprime import read_eprime
from trialwise.readers.findings import Findings
from trialwise.readers.selection import select
from trialwise.readers.settings import Files
from trialwise.readers.sources import list_sources


def frame(level, **fields):
    return [
        f"Level: {level}",
        "*** LogFrame Start ***",
        *(f"{k}: {v}" for k, v in fields.items()),
        "*** LogFrame End ***",
    ]


LOG = [
    *["*** Header Start ***", "Subject: 007", "Session: 1", "*** Header End ***"],
    *frame(3, Key="d", Won=1),
    *frame(2, Phase="practice"),
    *frame(3, Key="", Won=""),
    *frame(3, Key="k", Won=0),
    *frame(3, Key="d", Won=1),
    *frame(2, Phase="test"),
]


def load(lines, tmp_path, encoding="utf-16", **settings):
    (tmp_path / "log.txt").write_bytes("\r\n".join(lines).encode(encoding))
    return trialwise.load(
        tmp_path / "log.txt", "bandit", "eprime", columns={"choice": "key", "reward": "won"}, **settings
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8"])
def test_nested_frames_and_empty_values(encoding, tmp_path):
    trials = load(LOG, tmp_path, encoding, rows={"Phase": ["test"]}).trials
    assert trials["choice"].fillna(0).tolist() == [0, 2, 1]
    assert set(trials["subject"]) == {"007"}


def test_a_log_cut_off_mid_frame(tmp_path):
    found = load([line for line in LOG[:-6] if "practice" not in line], tmp_path)
    assert len(found.trials) == 3
    assert [(finding.kind, finding.row) for finding in found.findings] == [("log cut off", 24)]


@pytest.mark.parametrize(
    ("name", "column", "rows", "first"),
    [
        ("Flanker-991-1.txt", "conDisplay.RESP", 40, "k"),
        ("Cuetask-PILOT-1.txt", "Crave.RESP", 8, "7"),
        ("NFB_FIG_212_000000_Pre.txt", "text1", 20, "slide12.bmp"),
        ("PILOT_cuetask_exported.txt", "Subject", 72, "PILOT"),
    ],
)
def test_real_logs_and_exports(name, column, rows, first, shared):
    path = str(shared / "data/eprime" / name)
    grid = read_eprime(
        list_sources(path)[0],
        {"subject"},
        Files(format="eprime", path=path, columns={"choice": column}),
        Findings(),
    )
    values = select(grid, {"value": column}, name)["value"]
    assert (len(values), values[0]) == (rows, first)
