"""From a study's files to its trials and subjects."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from natsort import natsorted

from trialwise.errors import InputError
from trialwise.readers.findings import Findings, Problems
from trialwise.readers.participants import read_participants
from trialwise.readers.psytoolkit.export import read_export
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source, list_sources
from trialwise.readers.tables import read_trials
from trialwise.readers.values import numbers
from trialwise.tasks import bandit, battery, cards, weather
from trialwise.tasks.columns import SEQUENCE
from trialwise.tasks.exclusions import draw_samples, exclude
from trialwise.tasks.sequences import arrange, check_responses
from trialwise.tasks.settings import Design, Exclusions

TASKS = {"wcst": cards, "wpt": weather, "bandit": bandit}
RESERVED = ["subject", "session", "condition", "included", "exclusion_reason", "sample_top", "sample_random"]


class Dataset(NamedTuple):
    trials: pd.DataFrame
    subjects: pd.DataFrame
    findings: Findings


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


def read(
    task: str, data: Files, findings: Findings
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, pd.Index]]:
    """Trials as text; what else the files say of each person; and who did each further part of the study."""
    sources = wanted_sources(data, findings)
    if data.format != "psytoolkit":
        return read_trials(sources, data, task, findings), pd.DataFrame(), {}
    tasks, people, answered = read_export(sources, data, findings)
    scores = {name: score(tasks[name]) for name, score in battery.SCORES.items() if len(tasks.get(name, []))}
    done = {name: scored.index for name, scored in scores.items()}
    if data.survey:
        done["survey"] = answered
    return cards.from_psytoolkit(tasks["wcst"]), pd.concat([*scores.values(), people], axis=1), done


def describe_subjects(
    task: str, table: pd.DataFrame, trials: pd.DataFrame, people: pd.DataFrame
) -> pd.DataFrame:
    ids = natsorted(sorted({*trials["subject"].unique(), *people.index}))
    counts = pd.DataFrame({"trials": 1, "misses": trials["choice"].isna(), "scored_trials": trials["scored"]})
    parts = [
        table.filter(["subject", "group"]).groupby("subject").first(),
        counts.groupby(trials["subject"]).sum(),
    ]
    subjects = pd.concat([*parts, TASKS[task].scores(trials), people], axis=1).reindex(ids)
    return subjects.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int))


def join_participants(subjects: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    if taken := own.columns.intersection([*subjects, *RESERVED, "file", "row"]).tolist():
        raise InputError(
            f"`participants.columns` lists '{taken[0]}', which the data already have. Drop or rename it."
        )
    return subjects.join(own)


def load(
    task: str,
    data: Files,
    design: Design = Design(),
    exclusions: Exclusions = Exclusions(),
    sample_size: int = 100,
    rng: np.random.Generator | None = None,
) -> Dataset:
    """Raises `Problems`, which lists everything found, if any of it is an error."""
    findings = Findings()
    try:
        table, people, done = read(task, data, findings)
        table = arrange(table, data, findings)
        trials = table.filter([*SEQUENCE, "condition", "trial"]).join(
            TASKS[task].decode(table, data, design, findings)
        )
        if "rt" in table:
            trials["rt"] = numbers(table, "rt", "The response time", data, findings)
        check_responses(table, trials, data, findings)
        subjects = describe_subjects(task, table, trials, people)
        if data.participants:
            own = read_participants(data.participants, data, subjects.index.to_series(), findings)
            subjects = join_participants(subjects, own)
        subjects = exclude(subjects, trials, done, exclusions).join(subjects)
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
    subjects = draw_samples(subjects, sample_size, rng or np.random.default_rng(0))
    return Dataset(trials, subjects.rename_axis(index="subject", columns=None).reset_index(), findings)
