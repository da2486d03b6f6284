"""Works out which file belongs to which person and task."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.psytoolkit.names import TASK_FILE, Name, name_of, task_of
from trialwise.readers.psytoolkit.survey import mean_page_time, read_answers, read_by_participant
from trialwise.readers.psytoolkit.task_files import read_task
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source


class Export(NamedTuple):
    tasks: dict[str, pd.DataFrame]
    people: pd.DataFrame
    """Indexed by everyone who started."""
    answered: pd.Index
    """Those who answered every question under `survey`."""


def only(sources: list[Source], name: str) -> Source | None:
    found = [source for source in sources if source.path.name.casefold() == name]
    if len(found) > 1:
        raise InputError(f"There are {len(found)} files called {name}. Point `path` at a single export.")
    return found[0] if found else None


def owners(survey: pd.DataFrame, names: dict[str, Name], data: Files, findings: Findings) -> dict[str, str]:
    """The subject of each task file that data.csv lists. A renamed file is found by its task and id."""
    renamed = {name: file for file, name in names.items() if not TASK_FILE.fullmatch(file.rpartition("/")[2])}
    present = {file.rpartition("/")[2]: file for file in names}
    owner = {file: name.id for name, file in renamed.items() if name.id in survey.index}
    for subject, record in survey.to_dict("index").items():
        for listed in (value.rpartition("/")[2] for value in record.values() if isinstance(value, str)):
            match = TASK_FILE.fullmatch(listed)
            task = task_of(match["task"], data) if match else None
            file = present.get(listed) or renamed.get(Name(task, str(subject)))
            if match and not file:
                file = renamed.get(Name(task, match["id"]))
            if file and owner.setdefault(file, subject) != subject:
                problem = "is listed for two people. Correct that"
            elif task and not file and listed not in data.exclude_files:
                problem = (
                    "is listed, but not in the export. If files were renamed, put the new names in data.csv, "
                    "or keep the participant's id in each. Otherwise restore it"
                )
            else:
                continue
            message = f"'{listed}' {problem}, or list it in `exclude_files`."
            findings.add("error", "listed file", message, record["file"], record["row"])
    return owner


def names_of(sources: list[Source], data: Files) -> dict[str, Name]:
    """What files hold decides only where no name does, since a practice run looks like the task."""
    for by_content in (False, True):
        names = {source.name: name for source in sources if (name := name_of(source, data, by_content))}
        if any(name.task == "wcst" for name in names.values()):
            break
    return names


def read_export(sources: list[Source], data: Files, findings: Findings) -> Export:
    listing, times = only(sources, "data.csv"), only(sources, "data_times.csv")
    survey, names = read_by_participant(listing, data, findings) if listing else None, names_of(sources, data)
    owner = (
        {file: name.id for file, name in names.items()}
        if survey is None
        else owners(survey, names, data, findings)
    )
    files: dict[str, dict[str, Source]] = {}
    unknown: Counter[str] = Counter()
    for source in (source for source in sources if source.name in names):
        match, task = TASK_FILE.fullmatch(source.path.name), names[source.name].task
        if not task and match:
            unknown[match["task"]] += 1
        elif not task:
            message = "Neither the name nor the rows show a known task, so not read. `tasks` can name it."
            findings.add("warning", "file not read", message, source.name)
        elif not (subject := owner.get(source.name)):
            findings.add("note", "file not listed", "Not listed in data.csv, so not read.", source.name)
        elif (first := files.setdefault(task, {}).setdefault(subject, source)) is not source:
            message = (
                f"'{subject}' also has '{first.name}'. Choose with `tasks`, or list one in `exclude_files`."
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
        everyone = pd.Index(dict.fromkeys(subject for group in files.values() for subject in group).keys())
        return Export(tasks, pd.DataFrame(index=everyone), everyone)
    people = read_answers(survey, only(sources, "survey.txt"), data, findings)
    answered = people.dropna().index
    if times:
        people["survey_rt"] = mean_page_time(read_by_participant(times, data, findings), data, findings)
    return Export(tasks, people, answered)
