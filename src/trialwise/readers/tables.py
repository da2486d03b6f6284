"""Trial tables and E-Prime files, one or many, as a single table of text with a column per role."""

import hashlib
import re
from pathlib import Path

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.eprime import read_eprime
from trialwise.readers.findings import Findings
from trialwise.readers.grids import SUFFIXES, Grid, key, read_grid, select
from trialwise.readers.roles import assign_roles, expected_names
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source


def trial_files(sources: list[Source], data: Files, findings: Findings) -> list[Source]:
    """Of the files in a folder, those that should hold trials."""
    if events := [source for source in sources if source.name.endswith("_events.tsv")]:
        events = [source for source in events if "derivatives" not in source.path.parts]
        tasks = {match for source in events for match in re.findall(r"task-[^_]+", source.path.name)}
        if len(tasks) > 1:
            example = f"{data.path}/**/*{min(tasks)}_*events.tsv"
            raise InputError(
                f"The events are of several tasks: {', '.join(sorted(tasks))}. Use a `path` like {example}."
            )
        return events
    if len(sources) == 1:
        return sources
    logs = {source.path.with_suffix("") for source in sources if source.path.suffix.lower() == ".txt"}
    kept = []
    for source in sources:
        suffix = source.path.suffix.lower()
        if data.participants and source.path.name == Path(data.participants.path).name:
            continue
        if suffix in SUFFIXES | {".xls", ".ods"} or (
            suffix.startswith(".edat") and source.path.with_suffix("") not in logs
        ):
            kept.append(source)
        else:
            findings.add("note", "file not read", "Not a table, so not read.", source.name)
    return kept


def open_grid(source: Source, data: Files, findings: Findings) -> Grid:
    expected = expected_names(data.columns)
    return (
        read_eprime(source, expected, data, findings)
        if data.format == "eprime"
        else read_grid(source, expected, data)
    )


def read_file(
    source: Source, data: Files, needs: list[list[str]], alone: bool, findings: Findings
) -> pd.DataFrame:
    grid = open_grid(source, data, findings)
    # E-Prime's own Trial restarts in each block, and its Group is a counterbalancing number.
    optional = ["subject", "session"] + ["group", "trial", "rt"] * (data.format != "eprime")
    filters = {f"filter{i}": name for i, name in enumerate(data.rows)}
    table = select(grid, assign_roles(grid.header, data.columns, needs, optional) | filters, source.name)
    for role, name in filters.items():
        kept = table.pop(role).map(key).isin(map(key, data.rows[name]))
        findings.rows("note", "rows not selected", table[~kept], f"Left out by `rows`, for their {name}.")
        table = table[kept]
    if table.empty:
        raise InputError(
            "has no row with the values in `rows`. Correct them, or list the file in `exclude_files`."
        )
    entities = dict(re.findall(r"(?:^|_)(sub|ses|run)-([^_.]+)", source.path.name))
    if "subject" not in table:
        if alone and "sub" not in entities:
            raise InputError(
                f"has no column of subjects. It has: {', '.join(grid.header)[:500]}. Set `columns.subject`."
            )
        table["subject"] = f"sub-{entities['sub']}" if "sub" in entities else source.path.stem
    if "session" not in table:
        named = "_".join(f"{name}-{entities[name]}" for name in ("ses", "run") if name in entities)
        table["session"] = (
            table["condition"].replace("", "1") if "condition" in table and not named else named or "1"
        )
    return table.assign(checksum=hashlib.sha256(source.read()).hexdigest())


def read_trials(
    sources: list[Source], data: Files, needs: list[list[str]], findings: Findings
) -> pd.DataFrame:
    tables, files = [], trial_files(sources, data, findings)
    for source in files:
        try:
            tables.append(read_file(source, data, needs, len(files) == 1, findings))
        except InputError as error:
            findings.add("error", "unreadable file", f"The file {error}", source.name, error.row)
    if not tables:
        findings.stop_on_errors()
        raise InputError(
            f"No table at '{data.path}'. Files should end in one of {', '.join(sorted(SUFFIXES))}."
        )
    return pd.concat(tables, ignore_index=True).fillna("")
