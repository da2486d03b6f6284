"""Takes columns out of a grid by name. Arrow does it, since pandas is slow on thousands of small files."""

from collections.abc import Collection
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import Grid
from trialwise.readers.headers import key

OTHER = ":"
"""Starts the name of a column that has no role."""
SPREADSHEET_ERROR = r"#[^\s#]+[!?]|#{3,}|Err:\d{3}"


def position_of(name: str, grid: Grid, exact: bool) -> int:
    same = [i for i, other in enumerate(grid.header) if key(other) == key(name)]
    if len(same) > 1 and exact:
        same = [i for i in same if grid.header[i] == name] or same
    if (
        len(same) > 1
        and len({tuple("".join(row[i : i + 1]) for row in grid.rows.values()) for i in same}) > 1
    ):
        spellings = " or ".join(dict.fromkeys(f"'{grid.header[i]}'" for i in same))
        remedy = "Spell one exactly under `columns`." if " or " in spellings else "Rename all but one."
        raise InputError(f"has {len(same)} different columns called {spellings}. {remedy}")
    return same[0]


def rectangle(grid: Grid, needed: int) -> list[list[str]]:
    """A row may stop early only after the last column that is needed."""
    width, rows = len(grid.header), list(grid.rows.values())
    if set(map(len, rows)) != {width}:
        for number, row in grid.rows.items():
            if len(row) < needed or "".join(row[width:]).strip("@ "):
                remedy = (
                    "If rows start with R's row names, save the table with row.names = FALSE. If not, give "
                    "every column a name"
                    if set(map(len, rows)) == {width + 1}
                    else "Complete or remove the row, close any quotation mark"
                )
                raise InputError(
                    f"has {len(row)} cells in this row, but {width} in the header. {remedy}, and quote any "
                    "cell that holds the separator.",
                    row=number,
                )
        rows = [(row + [""] * width)[:width] for row in rows]
    return rows


def take(
    grid: Grid, wanted: dict[str, str], file: str, guessed: Collection[str] = (), others: bool = False
) -> pa.Table:
    """The columns that `wanted` maps to, under its keys, with `file` and `row`, and the `others` if asked.

    Where two columns differ only in letter case, a name's own spelling decides, unless it was `guessed`.
    """
    names = {key(name) for name in grid.header}
    if absent := [name for name in wanted.values() if key(name) not in names]:
        raise InputError(
            f"has no column {', '.join(map(repr, absent))}. It has: {', '.join(grid.header)[:500]}. "
            "Correct `columns`, or list the file in `exclude_files`."
        )
    positions = {role: position_of(name, grid, name not in guessed) for role, name in wanted.items()}
    used = set(positions.values())
    rows = rectangle(grid, max(used, default=0) + 1)
    if others:
        positions |= {OTHER + name: i for i, name in enumerate(grid.header) if name and i not in used}
    cells = pa.array(list(chain.from_iterable(rows)), pa.large_string())
    columns = {role: cells[i :: len(grid.header)] for role, i in positions.items()}
    return pa.table(columns | {"file": pa.repeat(file, len(rows)), "row": np.fromiter(grid.rows, int)})


def stack(parts: list[pa.Table]) -> pd.DataFrame:
    """Cells are missing only where a part lacks the column."""
    table = pa.concat_tables(parts, promote_options="default").combine_chunks().to_pandas()
    return table.assign(**{name: table[name].str.strip() for name in table if name not in ("file", "row")})


def select(grid: Grid, wanted: dict[str, str], file: str) -> pd.DataFrame:
    return stack([take(grid, wanted, file)])


def others_of(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that have no role, under their names in the files."""
    return table.filter(regex=f"^{OTHER}").rename(columns=lambda name: name.removeprefix(OTHER))


def report_spreadsheet_errors(table: pd.DataFrame, findings: Findings) -> None:
    for name in table.columns.difference(["file", "row", "checksum"]):
        if not name.startswith(OTHER):
            suspect = table[table[name].str.startswith(("#", "Err:"), na=False)]
            broken = suspect[suspect[name].str.fullmatch(SPREADSHEET_ERROR)]
            message = "The cell {} is a spreadsheet's error. Repair the formula, or restore the value."
            findings.rows("error", "spreadsheet error", broken, message, name)
