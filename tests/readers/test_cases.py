"""Invented files in the shapes of public ones. Each folder's `expected.json` has the right reading, and why.

`refuse_naming` lists what a refusal must say, with `|` between alternatives. Where a refusal gives a line for
the config, that line must lead to the right reading.
"""

import json
import re
from pathlib import Path

import pytest
import yaml

import trialwise
from trialwise.cli.propose import propose
from trialwise.errors import InputError
from trialwise.readers.evidence import read_evidence

CASES = sorted((Path(__file__).parents[1] / "data/cases").iterdir())
LINE = re.compile(r"[Ss]et `((?:rows|missed): .*?)`")


def counts(study):
    found = trialwise.load(task=study["task"], **study["data"])
    trials, scored = found.trials, found.trials.query("scored")
    patterns = trials["pattern"].map(lambda x: f"{x:04b}"[::-1]) if "pattern" in trials else trials["subject"]
    return {
        "subjects": len(found.subjects),
        "sequences": trials.groupby(["subject", "session"]).ngroups,
        "scored": len(scored),
        "missed": trials["choice"].isna().sum(),
        "rewarded": (trials["reward"] > 0).sum(),
        "options": sorted(trials["choice_label"].dropna().unique()),
        "timed": scored.filter(["rt"]).count().sum(),
        "patterns": patterns.value_counts().to_dict(),
    }


def assert_names_the_cause(error, expected):
    for words in expected.get("refuse_naming") or pytest.fail(str(error)):
        assert any(word.lower() in str(error).lower() for word in words.split("|")), error


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_read_rightly_or_refused_by_name(case, monkeypatch):
    monkeypatch.chdir(case)
    expected = json.loads(Path("expected.json").read_bytes())
    if expected["command"] == "bms":
        with pytest.raises(InputError) as raised:
            read_evidence(*expected["args"])
        return assert_names_the_cause(raised.value, expected)
    text = propose(expected["data"], "nutpie") if "data" in expected else Path("trialwise.yaml").read_bytes()
    (study,) = yaml.safe_load(text)["studies"].values()
    proposed = study["data"].get("columns", {}) | {"task": study["task"]}
    for role in expected.keys() & {"task", "choice", "reward", "context"}:
        assert proposed[role] == expected[role]
    try:
        found = counts(study)
    except InputError as error:
        assert_names_the_cause(error, expected)
        if not (line := LINE.search(str(error))):
            return
        found = counts(study | {"data": study["data"] | yaml.safe_load(line[1])})
    assert expected.get("either") or "refuse_naming" not in expected
    if "options" in expected:
        expected["options"] = sorted(map(str.lower, expected["options"]))
    assert {name: found[name] for name in expected if name in found} == {
        name: expected[name] for name in expected if name in found
    }
