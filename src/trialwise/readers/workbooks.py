"""Excel, Parquet and R files, as rows of text."""

import io
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

import pandas as pd

from trialwise import limits
from trialwise.errors import InputError
from trialwise.readers.headers import find_header

type Sheets = dict[str, list[list[str]]]


def cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def rows_of(frame: pd.DataFrame) -> list[list[str]]:
    """The index is data too, and often the subject."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    return [list(map(str, frame.columns)), *(list(map(cell, row)) for row in frame.to_numpy(object))]


def excel(content: io.BytesIO) -> Sheets:
    import openpyxl  # pandas would turn errors such as #REF! into empty cells

    if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > limits.BYTES:
        raise ValueError(f"it unpacks to more than {limits.BYTES // 2**20} MB")
    found = {}
    for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()
        rows = [list(map(cell, row)) for row in sheet.iter_rows(values_only=True)]
        width = max(map(len, rows), default=0)
        found[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return found


def parquet(content: io.BytesIO) -> Sheets:
    return {"": rows_of(pd.read_parquet(content))}


def r_workspace(content: io.BytesIO) -> Sheets:
    import rdata

    return {name: rows_of(x) for name, x in rdata.read_rda(content).items() if isinstance(x, pd.DataFrame)}


def r_object(content: io.BytesIO) -> Sheets:
    import rdata

    return {"": rows_of(rdata.read_rds(content))}


READERS = {".xlsx": excel, ".parquet": parquet, ".rda": r_workspace, ".rdata": r_workspace, ".rds": r_object}


def read_workbook(
    content: bytes, suffix: str, expected: Collection[str], sheet: str | None
) -> list[list[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = READERS[suffix](io.BytesIO(content))
    except Exception as error:  # each format's library has errors of its own
        raise InputError(f"cannot be read as {suffix} ({error}). Save it again, or as CSV.") from error
    matches = {name: find_header(rows, expected)[1] for name, rows in found.items() if rows}
    best = [name for name, count in matches.items() if count == max(matches.values())]
    names = [sheet] if sheet in found else best
    if len(names) != 1 or (sheet and sheet not in found and len(found) > 1):
        raise InputError(f"holds the tables {', '.join(found) or '(none)'}. Name one as `sheet`.")
    return found[names[0]]
