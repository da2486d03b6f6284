"""From a study's files to its trials and subjects."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from natsort import natsorted

from trialwise.core.columns import SEQUENCE
from trialwise.core.decoding import common_columns
from trialwise.core.exclusions import draw_samples, exclude
from trialwise.core.sequences import arrange, check_responses
from trialwise.core.settings import Exclusions
from trialwise.core.task import Task
from trialwise.errors import InputError
from trialwise.readers.findings import Findings, Problems
from trialwise.readers.participants import read_participants
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source, list_sources
from trialwise.readers.values import numbers

COMMON_ROLES = ["subject", "session", "group", "condition", "trial", "rt", "restart", "extra"]
RESERVED = ["subject", "session", "condition", "included", "exclusion_reason", "sample_top", "sample_random"]


@dataclass(frozen=True, repr=False)
class Dataset:
    """It unpacks to `trials`, `subjects` and `findings`."""

    trials: pd.DataFrame
    subjects: pd.DataFrame
    findings: Findings
    task: Task

    def __iter__(self) -> Iterator[Any]:
        return iter((self.trials, self.subjects, self.findings))

    def __repr__(self) -> str:
        return f"<Dataset of {self.task.name}: {len(self.subjects)} subjects, {len(self.trials)} trials>"


def roles_of(task: Task) -> list[str]:
    return [*COMMON_ROLES, *(role for roles in task.needs for role in roles), *task.optional_roles]


def wanted_sources(data: Files, findings: Findings) -> list[Source]:
    sources, unwanted = list_sources(data.path), set(data.exclude_files)
    for name in sorted(unwanted - {name for source in sources for name in (source.name, source.path.name)}):
        findings.add(
            "warning", "file excluded", "Listed in `exclude_files`, but there is no such file.", name
        )
    left_out = {source.name for source in sources if {source.name, source.path.name} & unwanted}
    for name in sorted(left_out):
        findings.add("note", "file excluded", "Listed in `exclude_files`.", name)
    return [source for source in sources if source.name not in left_out]


def describe_subjects(
    task: Task, table: pd.DataFrame, trials: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    ids = natsorted(sorted({*trials["subject"].unique(), *people.index}))
    counts = pd.DataFrame({"trials": 1, "misses": trials["choice"].isna(), "scored_trials": trials["scored"]})
    parts = [
        table.filter(["subject", "group"]).groupby("subject").first(),
        counts.groupby(trials["subject"]).sum(),
    ]
    subjects = pd.concat([*parts, task.scores(trials), people], axis=1).reindex(ids)
    return subjects.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int))


def join_participants(subjects: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    if taken := own.columns.intersection([*subjects, *RESERVED, "file", "row"]).tolist():
        raise InputError(
            f"`participants.columns` lists '{taken[0]}', which the data already have. Drop or rename it."
        )
    return subjects.join(own)


def load(
    task: Task,
    data: Files,
    exclusions: Exclusions = Exclusions(),
    sample_size: int = 100,
    rng: np.random.Generator | None = None,
) -> Dataset:
    """Raises `Problems`, which lists everything found, if any of it is an error."""
    findings = Findings()
    try:
        for role in sorted(set(data.columns.model_dump(exclude_none=True)) - set(roles_of(task))):
            findings.add(
                "warning", "column not used", f"The task {task.name} has no use for `columns.{role}`."
            )
        table, people, done = task.read(wanted_sources(data, findings), data, findings)
        table = arrange(table, data, findings)
        trials = table.filter([*SEQUENCE, "condition", "trial"]).join(task.decode(table, data, findings))
        fields = [field.name for field in task.timeline]
        trials = trials.assign(**common_columns(table, trials["scored"], fields, data, findings))
        if "rt" in table:
            trials["rt"] = numbers(table, "rt", "The response time", data, findings)
        check_responses(table, trials, data, findings)
        subjects = describe_subjects(task, table, trials, people)
        if data.participants:
            own = read_participants(data.participants, data, subjects.index.to_series(), findings)
            subjects = join_participants(subjects, own)
        subjects = exclude(task, subjects, trials, done, exclusions).join(subjects)
        if not subjects["included"].any():
            raise InputError(
                f"Every subject is excluded, as for '{subjects['exclusion_reason'].iloc[0]}'. Check"
                " `exclusions`."
            )
    except Problems:
        raise
    except InputError as error:
        findings.add("error", "cannot go on", str(error))
    findings.stop_on_errors()
    if "age" in subjects and pd.api.types.is_numeric_dtype(subjects["age"]) and "age_group" not in subjects:
        names = ["under 18", "18-24", "25-34", "35-44", "45-54", "55-64", "65+"]
        bins = pd.cut(subjects["age"], [0, 18, 25, 35, 45, 55, 65, np.inf], right=False, labels=names)
        subjects["age_group"] = bins.astype("str")
    subjects = draw_samples(task, subjects, sample_size, rng or np.random.default_rng(0))
    return Dataset(trials, subjects.rename_axis(index="subject", columns=None).reset_index(), findings, task)
