"""This checkout against another, on the same simulated files: gradients, maximum likelihood and sampling.

python benchmarks/versions.py OTHER_CHECKOUT [--engines nutpie stan] [--models attention ...]
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import trialwise

MODELS = [
    *(
        ("wcst", name)
        for name in ("single_rate", "dual_rate", "rule_bias", "attention", "category", "parallel")
    ),
    *(("bandit", name) for name in ("single_rate", "dual_rate")),
    *(("wpt", name) for name in ("pos_neg-t2", "pos_repeat_input-t3", "pos_neg_decay-t5")),
]
COLUMNS = {
    "wcst": ["choice", "reward", "key_colour", "key_shape", "key_number"],
    "bandit": ["choice", "reward"],
    "wpt": ["choice", "reward", "pattern"],
}
PEOPLE = 24


def measure(file: str, task: str, model: str, *engines: str) -> dict[str, float]:
    """Each is a rate, so more is faster. It uses only what every release has."""
    data, rates = trialwise.load(file, task), {}
    for _ in range(2):  # the first compiles
        began = time.process_time()
        trialwise.fit(data, model, method="maximum_likelihood")
        rates["maximum likelihood"] = 1 / (time.process_time() - began)
    for engine in engines:
        fit = trialwise.fit(data, model, engine=engine)
        lowest = fit.population.query("statistic in ['mu', 'sigma']")["ess_bulk"].min()
        rates[engine] = lowest / fit.tree.attrs["cpu_seconds"]
    gradient = getattr(fit.agent, "with_gradient", None) or fit.agent.gradient
    gradient(theta := fit.tree["posterior"]["theta"].values[0])
    began = time.process_time()
    gradient(theta)
    return rates | {"gradient": 1 / (time.process_time() - began)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--engines", nargs="+", default=["nutpie", "stan"])
    parser.add_argument("--models", nargs="+", default=[model for _, model in MODELS])
    given, ratios = parser.parse_args(), {}
    for task, model in (pair for pair in MODELS if pair[1] in given.models):
        trials = trialwise.simulate(task, model, PEOPLE, seed=secrets.randbelow(10**6), missed=0).trials
        if task == "wpt":
            trials["pattern"] = trials["pattern"].map(lambda number: f"{number:04b}"[::-1])
        with TemporaryDirectory() as folder:
            trials[["subject", *COLUMNS[task]]].to_csv(file := Path(folder, "simulated.csv"), index=False)
            call = [sys.executable, __file__, "--measure", file, task, model, *given.engines]
            ours, theirs = (
                json.loads(subprocess.check_output(call, env=os.environ | {"PYTHONPATH": str(root / "src")}))
                for root in (Path(__file__).parents[1], given.other)
            )
        ratios[task, model] = pd.Series(ours) / pd.Series(theirs)
        print(task, model, np.round(ratios[task, model], 2).to_dict(), flush=True)
    print("How many times as fast this checkout is:", pd.DataFrame(ratios).T.round(1).to_string(), sep="\n")


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[2:]))) if sys.argv[1:2] == ["--measure"] else main()
