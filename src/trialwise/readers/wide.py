"""Tables with a row for each person and a column for each trial."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import Grid
from trialwise.readers.headers import key
from trialwise.readers.selection import rectangle
from trialwise.readers.values import labels

FEWEST_TRIALS = 5
NUMBERED = re.compile(r"(.*?)[\W_]*(?:(?<![a-z])(?:trial|t|v|x)[\W_]*)?(\d+)[\W_]*(\D*)", re.IGNORECASE)
PLACE = ["file", "row"]


def series_in(header: list[str]) -> dict[str, dict[int, int]]:
    """For `Choice_1`, `Choice_2`, ... or `t1.choice`, ...: the name, and the position of each trial."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    for position, name in enumerate(header):
        if match := NUMBERED.fullmatch(name):
            found["_".join(filter(None, [match[1], match[3]]))][int(match[2])] = position
    return {name: trials for name, trials in found.items() if len(trials) >= FEWEST_TRIALS}


def is_wide(header: list[str], per_trial: set[str]) -> bool:
    """`per_trial` holds names that only a table with a row for each trial would have."""
    if not per_trial.isdisjoint(map(key, header)):
        return False
    return sum(map(len, series_in(header).values())) > len(header) / 2


def melt(grid: Grid, file: str, ids: set[str]) -> pd.DataFrame:
    """A row for each trial. Columns that are only numbered are named after the file."""
    series, cells = series_in(grid.header), np.array(rectangle(grid, 1), object)
    trials = sorted({trial for positions in series.values() for trial in positions})
    numbered = {position for positions in series.values() for position in positions.values()}
    personal = {name: cells[:, i] for i, name in enumerate(grid.header) if name and i not in numbered}
    if not grid.header[0] and ids.isdisjoint(map(key, personal)):
        personal["subject"] = cells[:, 0]
    if not personal:
        raise InputError(f"{file} has a row for each person, but no column of their ids. Add one.")
    columns = {name: np.repeat(values, len(trials)) for name, values in personal.items()}
    padded = np.pad(cells, [(0, 0), (0, 1)], constant_values="")
    for name, positions in series.items():
        title = name or re.sub(r"[\W_]*\d+$", "", PurePosixPath(file).name.partition(".")[0])
        columns[title] = padded[:, [positions.get(trial, -1) for trial in trials]].ravel()
    table = pd.DataFrame(columns | {"trial": np.tile(trials, len(cells))}).astype("str")
    filled = (table.iloc[:, len(personal) : -1].apply(labels) != "").any(axis=1)
    return table.assign(file=file, row=np.repeat(list(grid.rows), len(trials)), filled=filled)


def join(left: pd.DataFrame, right: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    shared = left.columns.intersection(right.columns).difference([*PLACE, "filled"]).tolist()
    if len(shared) < 2 or left.duplicated(shared).any() or right.duplicated(shared).any():
        raise InputError(
            f"{left['file'].iloc[0]} and {right['file'].iloc[0]} cannot be joined. Each needs a column "
            "of ids under the same name, and one row for each id."
        )
    for one, other in (left, right), (right, left):
        lone = one[~pd.MultiIndex.from_frame(one[shared]).isin(pd.MultiIndex.from_frame(other[shared]))]
        message = (
            f"This person, or some of their trials, are not in {other['file'].iloc[0]}. Add or remove them."
        )
        findings.rows("error", "person missing", lone.drop_duplicates(PLACE), message)
    joined = left.merge(right.drop(columns=PLACE), on=shared, suffixes=("", " too"))
    return joined.assign(filled=joined["filled"] | joined["filled too"]).drop(columns="filled too")


def lengthen(grids: dict[str, Grid], ids: set[str], findings: Findings) -> tuple[Grid, pd.DataFrame]:
    """One grid of trials, and each trial's file and row. Files of different things are joined by id."""
    alike = defaultdict(list)
    for file, grid in grids.items():
        table = melt(grid, file, ids)
        alike[frozenset(table)].append(table)
    table, *further = (pd.concat(tables, ignore_index=True) for tables in alike.values())
    for other in further:
        table = join(table, other, findings)
    reached = table["filled"][::-1].groupby([table[name] for name in PLACE]).cummax().sort_index()
    reached |= ~table.duplicated(PLACE)  # someone without any trial is then excluded with that reason
    findings.rows("note", "cells not read", table[~reached], "Empty cells at the end of a row are no trials.")
    cells = table[reached].drop(columns=[*PLACE, "filled"])
    return Grid(list(cells), dict(enumerate(cells.to_numpy(object).tolist()))), table.loc[reached, PLACE]
