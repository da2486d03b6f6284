"""Works out which file belongs to which person and task."""

import re
from collections import Counter
from typing import NamedTuple

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.psytoolkit.layouts import LAYOUTS
from trialwise.readers.psytoolkit.survey import mean_page_time, read_answers, read_by_participant
from trialwise.readers.psytoolkit.task_files import read_task
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source

TASK_FILE = re.compile(r"(?P<task>[^/]+?)\.[^./]+\.data\.(?P<id>[^/]+)\.txt", re.IGNORECASE)


class Export(NamedTuple):
    tasks: dict[str, pd.DataFrame]
    people: pd.DataFrame
    """Indexed by everyone who started."""


def task_of(prefix: str, data: Files) -> str | None:
    if named := [
        task for task, start in data.tasks.items() if prefix.casefold().startswith(start.casefold())
    ]:
        return named[0]
    usual = (task for task, layout in LAYOUTS.items() if re.search(layout.usual_name, prefix, re.IGNORECASE))
    return next((task for task in usual if task not in data.tasks), None)


def only(sources: list[Source], name: str) -> Source | None:
    found = [source for source in sources if source.path.name.casefold() == name]
    if len(found) > 1:
        raise InputError(f"There are {len(found)} files called {name}. Point `path` at a single export.")
    return found[0] if found else None


def owners(survey: pd.DataFrame, present: set[str], data: Files, findings: Findings) -> dict[str, str]:
    """The subject of each task file that data.csv lists."""
    owner: dict[str, str] = {}
    for subject, record in survey.to_dict("index").items():
        for name in (value.rpartition("/")[2] for value in record.values() if isinstance(value, str)):
            match = TASK_FILE.fullmatch(name)
            if not match or not task_of(match["task"], data) or name in data.exclude_files:
                continue
            if name not in present or owner.setdefault(name, subject) != subject:
                problem = (
                    "is listed for two people" if name in present else "is listed, but not in the export"
                )
                message = f"{name} {problem}. Correct that, or list it in `exclude_files`."
                findings.add("error", "listed file", message, record["file"], record["row"])
    return owner


def read_export(sources: list[Source], data: Files, findings: Findings) -> Export:
    listing, times = only(sources, "data.csv"), only(sources, "data_times.csv")
    survey = read_by_participant(listing, data, findings) if listing else None
    owner = (
        None if survey is None else owners(survey, {source.path.name for source in sources}, data, findings)
    )
    files: dict[str, dict[str, Source]] = {}
    unknown: Counter[str] = Counter()
    for source in sources:
        if not (match := TASK_FILE.fullmatch(source.path.name)):
            if ".data." in source.path.name:
                message = (
                    "The name is not `<task>.<time>.data.<id>.txt`. Rename the file, or list it in"
                    " `exclude_files`."
                )
                findings.add("error", "unreadable file", message, source.name)
        elif not (task := task_of(match["task"], data)):
            unknown[match["task"]] += 1
        elif not (subject := match["id"] if owner is None else owner.get(source.path.name)):
            findings.add("note", "file not listed", "Not listed in data.csv, so not read.", source.name)
        elif (first := files.setdefault(task, {}).setdefault(subject, source)) is not source:
            message = (
                f"'{subject}' also has {first.name}. Choose with `tasks`, or list one in `exclude_files`."
            )
            findings.add("error", "id repeated", message, source.name)
    for prefix, count in unknown.items():
        findings.add("note", "task not read", f"'{prefix}' is none of the five known tasks.", cases=count)
    tasks = {task: read_task(task, by_subject, findings) for task, by_subject in files.items()}
    if "wcst" not in tasks or tasks["wcst"].empty:
        findings.add(
            "error",
            "no trials",
            "No card-sorting file was read. If yours have another name, set `tasks: {wcst: NAME}`.",
        )
        findings.stop_on_errors()

    if survey is None:
        if data.survey:
            findings.add(
                "error", "unknown question", "`survey` needs the export's data.csv. Add it, or drop `survey`."
            )
        return Export(
            tasks, pd.DataFrame(index=list(dict.fromkeys(s for group in files.values() for s in group)))
        )
    people = read_answers(survey, only(sources, "survey.txt"), data, findings)
    if times:
        people["survey_rt"] = mean_page_time(read_by_participant(times, data, findings), data, findings)
    return Export(tasks, people)
