"""The task and the id behind a file's name, as PsyToolkit gave it or as a lab changed it."""

import re
from typing import NamedTuple

from trialwise.readers.psytoolkit.layouts import LAYOUTS
from trialwise.readers.psytoolkit.task_files import line_pattern, lines_of
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source

TASK_FILE = re.compile(r"(?P<task>[^/]+?)\.[^./]+\.data\.(?P<id>[^/]+)\.txt", re.IGNORECASE)
NO_TASK_FILE = re.compile(r"survey\.txt|s\..*", re.IGNORECASE)


class Name(NamedTuple):
    task: str | None
    id: str


def task_of(prefix: str, data: Files) -> str | None:
    if named := [
        task for task, start in data.tasks.items() if prefix.casefold().startswith(start.casefold())
    ]:
        return named[0]
    usual = (task for task, layout in LAYOUTS.items() if re.search(layout.usual_name, prefix, re.IGNORECASE))
    return next((task for task in usual if task not in data.tasks), None)


def task_in(source: Source, data: Files) -> str | None:
    """The task that the first row shows. Rows of plain numbers could be any task's, so they show none."""
    first = next((line for line in lines_of(source.read()) if line.strip()), "")
    unmistakable = (
        task for task, layout in LAYOUTS.items() if layout.unmistakable and task not in data.tasks
    )
    return next((task for task in unmistakable if line_pattern(task).fullmatch(first)), None)


def name_of(source: Source, data: Files, by_content: bool) -> Name | None:
    """In a renamed file, the id is what remains without the task's name, or else the folder."""
    path = source.path
    if match := TASK_FILE.fullmatch(path.name):
        return Name(
            task_of(match["task"], data) or (task_in(source, data) if by_content else None), match["id"]
        )
    if path.suffix.lower() != ".txt" or NO_TASK_FILE.fullmatch(path.name):
        return None
    task = task_of(path.stem, data) or task_of(path.parent.name, data) or task_in(source, data)
    if task is None:
        return Name(None, path.stem)
    title = re.escape(data.tasks[task]) if task in data.tasks else LAYOUTS[task].usual_name
    rest = re.sub(rf"(?:{title}|(?<![a-z])(?:data|task)(?![a-z]))", "", path.stem, flags=re.IGNORECASE)
    return Name(task, rest.strip(" ._-") or path.parent.name or path.stem)
