"""Writes a simulated cohort as the files that a lab would have."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from trialwise.core.task import Task


def write_raw(
    task: Task, trials: pd.DataFrame, truth: pd.DataFrame, path: Path, rng: np.random.Generator
) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in task.raw_files(trials, truth, rng).items():
            # A fixed date, so that the same cohort is the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
