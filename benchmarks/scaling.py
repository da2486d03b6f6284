"""Time and memory of each rule at two sizes of simulated study, through Snakemake on two cores.

python benchmarks/scaling.py comparison   # 200 and 2,000 subjects, from a table to model_comparison
python benchmarks/scaling.py report       # the same, to the finished report
python benchmarks/scaling.py parsing      # 400 and 4,000 participants' PsyToolkit files
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from trialwise.core.catalogue import catalogue
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw
from trialwise.simulation.settings import SURVEY, Cohort, Simulated

TARGETS = {
    "comparison": "tables/model_comparison.csv",
    "report": "report.html",
    "parsing": "tables/subjects.csv",
}


def run(mode: str, subjects: int, folder: Path) -> pd.DataFrame:
    rng, settings = (
        np.random.default_rng(),
        Simulated(format="simulated", groups={"simulated": Cohort(subjects=subjects)}),
    )
    trials, truth = simulate_cohort("wcst", catalogue("wcst")["dual_rate"], settings, rng)
    if mode == "parsing":
        write_raw(trials, truth, folder / "export.zip", rng)
        data = {"format": "psytoolkit", "path": "export.zip", "survey": SURVEY}
    else:
        trials.to_csv(folder / "trials.csv", index=False)
        data = {"format": "table", "path": "trials.csv"}
    study = {
        "task": "wcst",
        "data": data,
        "hierarchical": {"models": ["single_rate", "dual_rate"]},
        "recovery": {"replicates": 1},
    }
    (folder / "trialwise.yaml").write_text(yaml.safe_dump({"engine": "nutpie", "studies": {"study": study}}))
    began = time.monotonic()
    subprocess.run(
        ["trialwise", "run", f"results/study/{TARGETS[mode]}", "--cores", "2", "--quiet"],
        cwd=folder,
        check=True,
    )
    logs = folder / "logs/study"
    rules = {
        str(path.relative_to(logs)).split(".")[0]: pd.read_csv(path, sep="\t").iloc[0]
        for path in logs.rglob("*.tsv")
    }
    table = (
        pd.DataFrame(rules).T[["s", "max_rss"]].astype(float).set_axis(["seconds", "MB"], axis=1).sort_index()
    )
    table.loc["whole run", "seconds"] = time.monotonic() - began
    return table


def main(mode: str) -> None:
    tables = {}
    for subjects in (400, 4000) if mode == "parsing" else (200, 2000):
        with TemporaryDirectory() as folder:
            tables[subjects] = run(mode, subjects, Path(folder))
    small, large = tables.values()
    print(pd.concat(tables | {"ratio": large / small}, axis=1).round(1).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
