"""CPU seconds and peak memory of each feature, for each task, as simulated studies grow.

python benchmarks/scaling.py [--tasks bandit igt] [--features load em] [--budget 600]
"""

import argparse
import os
import secrets
import subprocess
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

import trialwise
from trialwise.api import checked
from trialwise.core.dataset import Dataset
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw

SIZES = (20, 200, 2000, 20_000)
MODELS = {
    "bandit": "single_rate",
    "wcst": "single_rate",
    "wpt": "pos_neg-t5",
    "igt": "orl",
    "go_nogo": "pavlovian",
    "two_step": "hybrid",
}


def population(task: str) -> dict:
    """Learners who are neither guessers nor certain."""
    ranges = checked(task).models[MODELS[task]].ranges.items()
    return {
        name: {"uniform": [-0.5, 1.5] if low < 0 else [0.1, 0.6] if high <= 5 else [2, 6]}
        for name, (low, high) in ranges
    }


def write_study(task: str, subjects: int) -> dict:
    """Raw files of 100 trials a person, and a config for them. Gives its `data`."""
    groups = {"simulated": {"subjects": subjects, "parameters": population(task)}}
    simulated = {"format": "simulated", "model": MODELS[task], "groups": groups}
    study, rng = checked(task, data=simulated), np.random.default_rng()
    write_raw(study.task, *simulate_cohort(study.models[MODELS[task]], study.data, rng), Path("raw.zip"), rng)
    data = study.task.reading(study.data) | {"path": "raw.zip"}
    analyses = {"hierarchical": {"models": [MODELS[task]]}, "recovery": {"replicates": 1}}
    config = {"engine": "em", "studies": {"simulated": {"task": task, "data": data, **analyses}}}
    Path("trialwise.yaml").write_text(yaml.safe_dump(config))
    return data


def command(*arguments: str) -> Callable:
    return lambda *_: subprocess.run(["trialwise", *arguments], check=True, capture_output=True)


FEATURES: dict[str, Callable[[str, dict, Dataset], object]] = {
    "simulate": lambda task, _, data: trialwise.simulate(
        task, MODELS[task], len(data.subjects), population(task), secrets.randbelow(10**6)
    ),
    "load": lambda task, files, _: trialwise.load(task=task, **files),
    "maximum likelihood": lambda task, _, data: trialwise.fit(data, MODELS[task], "maximum_likelihood"),
    "em": lambda task, _, data: trialwise.fit(data, MODELS[task], engine="em"),
    "nutpie": lambda task, _, data: trialwise.fit(data, MODELS[task]),
    "check": command("check"),
    "run": command("run", "--cores", "1"),
}


def measured(work: Callable, *given: object) -> tuple[float, float]:
    """In a copy of this process, so that each peak is its own."""
    if not (child := os.fork()):
        try:
            work(*given)
            os._exit(0)
        finally:
            os._exit(1)
    _, status, used = os.wait4(child, 0)
    return (np.nan, np.nan) if status else (used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=list(MODELS))
    parser.add_argument("--features", nargs="+", default=list(FEATURES))
    parser.add_argument("--budget", type=float, default=600, help="leave out what may take more CPU seconds")
    given, rows = parser.parse_args(), []
    for task in given.tasks:
        times: dict[str, list[float]] = {name: [0, 0] for name in given.features}
        for size in SIZES:
            # Ten times the people may cost ten times what the last step added.
            affordable = [
                name for name, (*_, a, b) in times.items() if b + 10 * (b - a) * bool(a) < given.budget
            ]
            times = {name: times[name] for name in affordable}
            if not times:
                break
            with TemporaryDirectory() as folder, chdir(folder):
                files = write_study(task, size)
                data = trialwise.load(task=task, **files)
                for name in times:
                    if size == SIZES[0] and name not in ("check", "run"):
                        measured(FEATURES[name], task, files, data)  # compiles
                    seconds, memory = measured(FEATURES[name], task, files, data)
                    times[name].append(seconds)
                    rows.append((task, name, size, f"{seconds:.3g} s, {memory:.0f} MB"))
                    print(*rows[-1], flush=True)
    table = pd.DataFrame(rows, columns=["task", "feature", "people", "cost"])
    print(table.pivot(index=["feature", "task"], columns="people", values="cost").fillna("").to_string())


if __name__ == "__main__":
    main()
