"""A user's own learner and task, through the workflow."""

import shutil

import pandas as pd
import yaml

from trialwise.paths import ROOT


def test_the_example_plugins_reach_a_report_and_an_edit_refits_only_its_own_models(project, shared):
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    (project.folder / "data").mkdir()
    config = {"engine": "nutpie", "plugins": [], "studies": {}}
    for name, folder in {"kool2016": "two_step_kool2016", "collins2012": "memory_collins2012"}.items():
        example = yaml.safe_load((ROOT / f"examples/{name}.yaml").read_text())
        study, table = example["studies"][name], pd.read_csv(shared / "data" / folder / "trials.csv.gz")
        table[table.iloc[:, 0] <= 6].to_csv(project.folder / study["data"]["path"], index=False)
        study["hierarchical"]["sampler"] = {"chains": 2, "warmup": 100, "draws": 100, "attempts": 2}
        config["plugins"] += example["plugins"]
        config["studies"][name] = study | {"recovery": {"replicates": 0}}
    project.configure(config)
    project.run()
    for name, meaning in {"kool2016": "tendency to repeat a side", "collins2012": "reliance on"}.items():
        assert meaning in (project.folder / f"results/{name}/report.html").read_text()
    regressors = pd.read_csv(project.folder / "results/collins2012/regressors/all/working_memory.csv")
    assert regressors["prediction_error"].between(-1, 1).all()

    plugin = project.folder / "examples/kool2016.py"
    plugin.write_text(plugin.read_text().replace("0.2 * np.sign", "0.3 * np.sign"))
    assert project.run("--dry-run")["fit"] == 1
    assert "model=kool," in project.output.replace("\n", ",")
    assert "study=collins2012" not in project.output
