import pandas as pd
import pytest

from trialwise.storage import read_table, write_table


@pytest.mark.parametrize(
    "texts",
    [
        ["01", "1"],
        ["true", "FALSE"],
        ["1e3", "inf"],
        ["NA", "nan"],
        [" 2", "-1"],
        ["'a", '"1"'],
        ["1,2", "x\ny"],
    ],
)
def test_text_comes_back_as_it_was_in_any_column(texts, tmp_path):
    text = pd.Series([*texts, None], dtype="str")
    table = pd.DataFrame(
        {"first": text, "group": text, "=kg, net": [0.5, 2, None], "ok": [True, False, True]}
    )
    write_table(table, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), table)


def test_other_programs_see_the_plain_text(tmp_path):
    write_table(pd.DataFrame({"subject": ["007"], "site": ["01"], "n": [1]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == 'subject,site,n\n007,"01",1\n'
