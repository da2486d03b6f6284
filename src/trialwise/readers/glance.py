"""A first look at a study's files, before there is a config."""

from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.delimited import decode
from trialwise.readers.findings import Findings
from trialwise.readers.folders import trial_files
from trialwise.readers.guesses import CHOICE_NAMES, judge_of
from trialwise.readers.judge import Judge
from trialwise.readers.profiles import PERSON
from trialwise.readers.psytoolkit.names import TASK_FILE, task_in
from trialwise.readers.selection import others_of
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source, list_sources
from trialwise.readers.tables import NoHeader, open_grid, read_columns

ROWS = 100_000
"""Enough to judge a column by."""


class Glance(NamedTuple):
    data: dict[str, Any]
    """The keys of `Files` that were needed to read them."""
    judge: Judge | None
    """None for a format whose columns are fixed."""


def is_psytoolkit(source: Source) -> bool:
    if source.path.suffix.lower() != ".txt":
        return False
    return bool(TASK_FILE.fullmatch(source.path.name) or task_in(source, Files(format="psytoolkit", path="")))


def is_eprime(source: Source) -> bool:
    suffix, start = source.path.suffix.lower(), ""
    if suffix == ".txt":
        with suppress(InputError):  # reported when the file is read
            start = decode(source.unpacked(), None)[:20_000]
    return suffix.startswith(".edat") or "*** Header Start ***" in start or "ExperimentName" in start


def names_for_columns(source: Source, data: Files) -> list[str]:
    try:
        open_grid(source, data, Findings())
    except NoHeader as missing:
        return [f"column{i + 1}" for i in range(missing.width)]
    except InputError:
        pass
    return []


def lists_people(rows: pd.DataFrame) -> bool:
    """A row for each id, and nothing like a choice."""
    columns = others_of(rows).dropna(axis=1, how="all")
    ids = [name for name in columns if PERSON.fullmatch(name) or name.lower() == "id"]
    chosen = columns.columns.str.fullmatch("|".join(CHOICE_NAMES), case=False).any()
    return len(rows) > 1 and not chosen and any(columns[name].is_unique for name in ids)


def glance(path: str) -> Glance:
    sources = list_sources(path)
    if any(map(is_psytoolkit, sources)):
        return Glance({"format": "psytoolkit", "path": path}, None)
    files = trial_files(sources, Files(format="table", path=path), Findings())
    if not files:
        raise InputError(f"No table, E-Prime log or PsyToolkit file at '{path}'.")
    largest = max(files, key=lambda source: source.size)  # a table of people beside the trials is smaller
    data: dict[str, Any] = {"format": "eprime" if is_eprime(largest) else "table", "path": path}
    if header := names_for_columns(largest, Files.model_validate(data)):
        data["header"] = header
    table = read_columns(files, Files.model_validate(data), lambda header: {}, Findings())
    layouts = table.drop_duplicates("file").set_index("file").notna()
    rare = layouts.index[~layouts.duplicated(keep=False)] if len(layouts) > 1 else []
    if people := [file for file in rare if lists_people(table[table["file"] == file])]:
        data["exclude_files"] = people
    return Glance(data, judge_of(table[~table["file"].isin(people)].head(ROWS).dropna(axis=1, how="all")))
