import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import cohort, json_lines, task_of

from trialwise.cli.check import check_config
from trialwise.cli.propose import propose
from trialwise.config import parse_config
from trialwise.errors import InputError
from trialwise.paths import ROOT
from trialwise.readers.evidence import read_evidence
from trialwise.simulation.raw_files import write_raw


def test_bms_prints_the_reference_result(tmp_path):
    case = json_lines(Path(__file__).parents[1] / "data/bms_cases.jsonl")[0]
    pd.DataFrame(case["log_evidence"], columns=["=a", "b", "2"]).to_csv(
        tmp_path / "evidence.csv", sep=";", decimal=","
    )
    printed = subprocess.run(
        ["trialwise", "bms", tmp_path / "evidence.csv"], capture_output=True, text=True, check=True
    )
    table = pd.read_csv(io.StringIO(printed.stdout))
    assert table["model"].tolist() == ["'=a", "b", "2"]
    np.testing.assert_allclose(table["alpha"], case["alpha"], atol=1e-4)
    np.testing.assert_allclose(table["protected_exceedance"], case["protected_exceedance"], atol=0.02)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject,a,b\n1,-3,\n", "row 2: b has no evidence"),
        ("subject,a,b\n1,-3,-4\n1,-3,-5\n", "row 3: '1' has a second row"),
        ("subject,a,b\n1,-3,x\n", "not a number"),
        ("subject,a,b\n1,-3,-4\nTotal,-3,-4\n", "row 3: 'Total' is no subject"),
        ("subject,a\n1,-3\n", "two or more models"),
    ],
)
def test_bad_evidence(text, message, tmp_path):
    (tmp_path / "evidence.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_evidence(str(tmp_path / "evidence.csv"))


@pytest.mark.parametrize(
    ("task", "model"), [("wcst", "single_rate"), ("wpt", "pos-t2"), ("bandit", "single_rate")]
)
def test_a_proposed_config_passes_the_check(task, model, tmp_path, rng, capsys):
    write_raw(task_of(task), *cohort(task, model, rng), tmp_path / "my: data.zip", rng)
    (tmp_path / "config.yaml").write_text(text := propose(str(tmp_path / "my: data.zip"), "nutpie"))
    assert yaml.safe_load(text)["studies"]["study"]["task"] == task
    assert check_config(tmp_path / "config.yaml")
    assert "6 subjects, 600 trials" in capsys.readouterr().out


def test_the_proposal_for_the_real_weather_data(shared):
    columns = yaml.safe_load(propose(str(shared / "data/speekenbrink2010/wpt.csv"), "stan"))["studies"][
        "study"
    ]["data"]["columns"]
    shipped = yaml.safe_load((ROOT / "config/speekenbrink2010.yaml").read_text())
    assert columns == shipped["studies"]["speekenbrink2010"]["data"]["columns"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_survive_being_recorded(path):
    config = parse_config(yaml.safe_load(path.read_text()))
    assert parse_config(config.model_dump(mode="json")).model_dump() == config.model_dump()


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"hierarchical": {"models": ["singel_rate"]}}, "unknown model 'singel_rate'"),
        ({"families": {"f": {"parameters": ["alpha"], "previous": "pattern"}}}, "unknown key 'previous'"),
        ({"families": {"my model": {"parameters": ["alpha"]}}}, "only the letters A to Z, digits"),
        ({"ranges": {"betta": [0, 5]}}, "'betta' is not one of"),
        ({"exclusions": {"subjects": [7]}}, "Put it in quotes"),
        ({"data": {"format": "table", "path": "x", "colums": {}}}, "studies.s.data.colums: unknown key"),
    ],
)
def test_config_mistakes_are_named(sections, message):
    with pytest.raises(InputError, match=message):
        parse_config({"studies": {"s": {"task": "wcst", "data": {"format": "simulated"}} | sections}})


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"groups": {"directions": {"accuracy": ["a", "c"]}}}, "must name two of: a, b"),
        ({"groups": {"directions": {"accuracy": ["a", "a"]}}}, "must name two of: a, b"),
        ({"covariates": {"rank": ["height"]}}, "'height' is not in the data"),
        ({"covariates": {"gam": ["group"]}}, "'group' is a category"),
        ({"covariates": {"gam": ["accuracy", "misses"]}}, "6 subjects support 1 terms"),
        ({"recovery": {"parameters": {"alpha": 2}}}, "alpha lies outside its range"),
        (
            {"power": {"model": "single_rate", "parameters": {"alpha": 2}, "difference": {"beta": 1}}},
            "power.",
        ),
        ({"report": {"reproduces": "wolpe2022"}}, "needs the tables navon"),
        (
            {"data": {"format": "simulated", "groups": {"a": {"parameters": {"alpha": 2}}}}},
            "outside its range",
        ),
        (
            {"data": {"format": "simulated"}, "exclusions": {"min_accuracy": 0.99}},
            "Every subject is excluded",
        ),
    ],
)
def test_check_refuses_what_a_run_would(sections, message, tmp_path, rng, capsys):
    trials = cohort("bandit", "single_rate", rng, trials=20)[0][["subject", "trial", "choice", "reward"]]
    trials.loc[0, ["choice", "reward"]] = pd.NA
    trials.assign(group=np.repeat(["a", "b"], 60)).to_csv(tmp_path / "trials.csv", index=False)
    study = {
        "task": "bandit",
        "data": {"format": "table", "path": str(tmp_path / "trials.csv")},
        "hierarchical": {"models": ["single_rate"]},
    }
    config = {"engine": "nutpie", "studies": {"s": study | sections}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    assert not check_config(tmp_path / "config.yaml")
    assert message in capsys.readouterr().out
