"""Writes a simulated cohort as the files that a lab would have."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from trialwise.simulation.psytoolkit_export import psytoolkit_export
from trialwise.tasks.columns import task_of
from trialwise.tasks.weather import SPELLING

WEATHER = {1: "rain", 2: "sun"}


def eprime_log(rows: pd.DataFrame, subject: str, group: str) -> bytes:
    header = ["Experiment: SimulatedWeather", f"Subject: {subject}", "Session: 1", f"Cohort: {group}"]
    lines = ["*** Header Start ***", *header, "*** Header End ***"]
    for pattern, choice, correct in zip(
        rows["pattern"], rows["choice"].fillna(0), rows["correct"], strict=True
    ):
        cues = [f"Card{i}: {shown}" for i, shown in enumerate(SPELLING[pattern], 1)]
        fields = [
            "Running: Trials",
            *cues,
            f"Weather: {WEATHER[correct]}",
            f"Cards.RESP: {WEATHER.get(choice, '')}",
        ]
        lines += [
            f"\t{line}" for line in ["Level: 2", "*** LogFrame Start ***", *fields, "*** LogFrame End ***"]
        ]
    lines += ["Level: 1", "*** LogFrame Start ***", *header, "*** LogFrame End ***", ""]
    return "\r\n".join(lines).encode("utf-16")


def write_raw(trials: pd.DataFrame, truth: pd.DataFrame, path: Path, rng: np.random.Generator) -> None:
    group = truth.set_index("subject")["group"]
    if task_of(trials) == "wcst":
        files = {name: text.encode() for name, text in psytoolkit_export(trials, truth, rng).items()}
    elif task_of(trials) == "wpt":
        files = {
            f"weather-{who}-1.txt": eprime_log(rows, who, group[who])
            for who, rows in trials.groupby("subject")
        }
    else:
        table = trials[["subject", "trial", "choice", "reward"]].assign(group=trials["subject"].map(group))
        files = {"simulated_trials.csv": table.to_csv(index=False).encode()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            # A fixed date, so that the same cohort is the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
