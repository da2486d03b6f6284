import pytest

from trialwise.errors import InputError
from trialwise.readers.evidence import read_evidence

CLEAN = "subject,m1,m2\na,-10.5,-12.25\nb,-20.125,-19\nc,-7,-8\n"
RIGHT = {"m1": {"a": -10.5, "b": -20.125, "c": -7}, "m2": {"a": -12.25, "b": -19, "c": -8}}
SAME = {
    "clean": (CLEAN, None),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), None),
    "typeset minus": (CLEAN.replace("-", "\u2212"), None),
    "empty corner": (CLEAN.removeprefix("subject"), None),
    "R's row names": ('"m1","m2"\n"a",-10.5,-12.25\n"b",-20.125,-19\n"c",-7,-8\n', None),
    "BIC": ("subject,m1,m2\na,21,24.5\nb,40.25,38\nc,14,16\n", "bic"),
}
REFUSED = {
    "positive": (CLEAN.replace("-", ""), r"row 2: A score is positive.*--score bic"),
    "transposed": ("model,a,b,c\nm1,-1,-2,-3\nm2,-2,-3,-4\n", "Transpose"),
    "transposed, with no label": (",s1,s2\nm1,-1,-2\nm2,-2,-3\n", "Transpose"),
    "no ids": ("m1,m2,m3\n-1.5,-2,-3\n-2,-3,-4\n", "Add a first column"),
    "no header": ("a,-1.5,-2\nb,-2,-3\n", "has no header"),
    "a gap": (CLEAN + "d,-1,\n", "row 5: m2 has no evidence"),
    "a total": (CLEAN + "Total,-37,-39\n", "row 5: 'Total' is no subject"),
    "an id twice": (CLEAN + "a,-1,-2\n", "row 5: 'a' has a second row"),
}


@pytest.mark.parametrize(("text", "score"), SAME.values(), ids=SAME)
def test_evidence_as_people_save_it(text, score, saved):
    assert read_evidence(str(saved(text) / "trials.csv"), score).to_dict() == RIGHT


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_tables_that_would_give_the_wrong_winner(text, message, saved):
    with pytest.raises(InputError, match=message):
        read_evidence(str(saved(text) / "trials.csv"))
