"""Which of a folder's files hold trials. Each of the others gets a note."""

import re
from pathlib import Path

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import JSON_SUFFIXES, SUFFIXES, UNREADABLE
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source

BIDS = re.compile(r"(.*)_(events|beh)\.tsv")
ABOUT_THE_STUDY = re.compile(r"readme.*|licen[cs]e|changes|codebook|participants|metadata", re.IGNORECASE)


def not_read(sources: list[Source], why: str, findings: Findings) -> None:
    for source in sources:
        findings.add("note", "file not read", f"{why}, so not read.", source.name)


def bids_files(sources: list[Source], data: Files, findings: Findings) -> list[Source]:
    raw = [s for s in sources if not {"derivatives", "sourcedata"} & set(s.path.parts)]
    runs = {(match[1], match[2]): source for source in raw if (match := BIDS.fullmatch(source.path.name))}
    tasks = {task for run, _ in runs for task in re.findall(r"task-[^_]+", run)}
    if len(tasks) > 1:
        example = f"{data.path}/**/*{min(tasks)}_*.tsv"
        raise InputError(
            f"The events are of several tasks: {', '.join(sorted(tasks))}. Use a `path` like {example}."
        )
    doubled = [source for (run, kind), source in runs.items() if kind == "beh" and (run, "events") in runs]
    not_read(doubled, "The same run has an events file", findings)
    kept = [source for source in raw if BIDS.fullmatch(source.path.name) and source not in doubled]
    seen = {source.name for source in kept + doubled}
    tables = [s for s in sources if s.name not in seen and s.path.suffix.lower() in SUFFIXES - JSON_SUFFIXES]
    not_read(tables, "Not a raw `_events.tsv` or `_beh.tsv`", findings)
    return kept


def trial_files(sources: list[Source], data: Files, findings: Findings) -> list[Source]:
    if len(sources) == 1:
        return sources
    if any(BIDS.fullmatch(source.path.name) for source in sources):
        return bids_files(sources, data, findings)
    readable = {s.path.with_suffix("") for s in sources if s.path.suffix.lower() in SUFFIXES - JSON_SUFFIXES}
    kept = []
    for source in sources:
        suffix = source.path.suffix.lower()
        if data.participants and source.path.name == Path(data.participants.path).name:
            continue
        if (suffix in JSON_SUFFIXES or suffix.startswith(".edat")) and source.path.with_suffix(
            ""
        ) in readable:
            not_read([source], "A table of the same name is beside it", findings)
        elif ABOUT_THE_STUDY.fullmatch(source.path.stem):
            not_read([source], "Named like a description of the study", findings)
        elif suffix in SUFFIXES | UNREADABLE or suffix.startswith(".edat"):
            kept.append(source)
        else:
            not_read([source], "Not a table", findings)
    return kept
