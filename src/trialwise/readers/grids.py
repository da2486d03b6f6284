"""Any table file, as rows of text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

import charset_normalizer
import pandas as pd

from trialwise import limits
from trialwise.errors import InputError
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".tab"}
SUFFIXES = TEXT_SUFFIXES | {".xlsx", ".parquet", ".rda", ".rdata"}
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
HEADER_WITHIN = 50


class Grid(NamedTuple):
    header: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its number in the file."""


def key(name: str) -> str:
    """Column names are the same whatever their letter case and spacing."""
    return "_".join(name.strip("\ufeff").casefold().split())


def decode(source: Source, encoding: str | None) -> str:
    match = charset_normalizer.from_bytes(
        source.read(), cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1
    ).best()
    if match is None:
        raise InputError("is not text in a known encoding. Save it as UTF-8, or set `encoding`.")
    return str(match)


def split(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=False)


def cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def sheets(source: Source) -> dict[str, list[list[str]]]:
    content, suffix = io.BytesIO(source.read()), source.path.suffix.lower()
    if suffix == ".xlsx":
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > limits.BYTES:
            raise ValueError(f"it unpacks to more than {limits.BYTES // 2**20} MB")
        frames = pd.read_excel(content, sheet_name=None, header=None, dtype=object, na_filter=False)
    elif suffix == ".parquet":
        frames = {"": pd.read_parquet(content)}
    else:
        import rdata

        with warnings.catch_warnings(action="ignore"):
            frames = {name: x for name, x in rdata.read_rda(content).items() if isinstance(x, pd.DataFrame)}
    return {
        name: (
            [list(map(str, frame.columns))] * (suffix != ".xlsx")
            + [list(map(cell, row)) for row in frame.to_numpy(object)]
        )
        for name, frame in frames.items()
    }


def find_header(rows: list[list[str]], expected: Collection[str]) -> tuple[int, int]:
    """The header's position, and how many expected names it has. With none, it is the first full row."""
    top = rows[:HEADER_WITHIN] or [[]]
    # E-DataAid puts rows of repeated words above the header, and SUBJECT is among them.
    scores = [(len(names.intersection(expected)), len(names)) for names in ({*map(key, row)} for row in top)]
    if max(scores)[0]:
        return scores.index(max(scores)), max(scores)[0]
    filled = [sum(bool(name.strip()) for name in row) for row in top]
    enough = min(max(filled), max(max(filled) - 1, 2))  # the corner cell may be empty
    return next(i for i, count in enumerate(filled) if count >= enough), 0


def separator_fit(text: str, separator: str, expected: Collection[str]) -> tuple[int, int]:
    """Expected names in the header, then rows that are as wide as it."""
    rows = list(islice(split(text[:100_000], separator), HEADER_WITHIN)) or [[]]
    start, matches = find_header(rows, expected)
    return matches, sum(len(row) == len(rows[start]) > 1 for row in rows)


def read_rows(source: Source, expected: Collection[str], data: Files) -> list[list[str]]:
    suffix = source.path.suffix.lower()
    if suffix.startswith(".edat") or suffix.startswith(".emrg"):
        raise InputError(
            "is E-Prime's binary format. Use the .txt log saved beside it, or open it in E-DataAid and "
            "choose File > Export > Excel."
        )
    if suffix in (".xls", ".ods", ".sav", ".mat"):
        raise InputError("is in a format that cannot be read. Save it as CSV or xlsx.")
    if suffix not in SUFFIXES - TEXT_SUFFIXES:
        text = decode(source, data.encoding)
        separator = max("\t;,| ", key=lambda s: separator_fit(text, s, expected))
        return list(split(text, separator))
    try:
        found = sheets(source)
    except Exception as error:  # each format's library has errors of its own
        raise InputError(f"cannot be read as {suffix} ({error}). Save it again, or as CSV.") from error
    matches = {name: find_header(rows, expected)[1] for name, rows in found.items() if rows}
    best = [name for name, count in matches.items() if count == max(matches.values())]
    names = [data.sheet] if data.sheet in found else best
    if len(names) != 1 or (data.sheet and data.sheet not in found and len(found) > 1):
        raise InputError(f"holds the tables {', '.join(found) or '(none)'}. Name one as `sheet`.")
    return found[names[0]]


def read_grid(source: Source, expected: Collection[str], data: Files) -> Grid:
    """Skips titles above the header, empty rows, and the header where it is repeated."""
    try:
        rows = read_rows(source, expected, data)
    except csv.Error as error:
        raise InputError(
            f"cannot be split into cells ({error}). Look for an unclosed quotation mark."
        ) from error
    start = find_header(rows, expected)[0]
    header = [name.strip() for name in rows[start]] if rows else []
    first, names = [key(name) for name in header[:1]], [key(name) for name in header]
    body = [
        (number, row)
        for number, row in enumerate(rows[start + 1 :], start + 2)
        if "".join(row).strip() and not ([key(row[0])] == first and [key(name) for name in row] == names)
    ]
    if not body:
        raise InputError("has no rows of data. Restore it, or list it in `exclude_files`.")
    return Grid(header, body)


def select(grid: Grid, wanted: dict[str, str], file: str) -> pd.DataFrame:
    """The columns that `wanted` maps to, under its keys, with `file` and `row`."""
    names = [key(name) for name in grid.header]
    if absent := [name for name in wanted.values() if key(name) not in names]:
        raise InputError(
            f"has no column {', '.join(map(repr, absent))}. It has: {', '.join(grid.header)[:500]}. "
            "Correct `columns`, or list the file in `exclude_files`."
        )
    positions = {}
    for role, name in wanted.items():
        same = [i for i, other in enumerate(names) if other == key(name)]
        if (
            len(same) > 1
            and len({tuple((row[i : i + 1] and row[i]) or "" for _, row in grid.rows) for i in same}) > 1
        ):
            raise InputError(f"has {len(same)} different columns called '{name}'. Rename all but one.")
        positions[role] = same[0]
    width, needed = len(names), max(positions.values()) + 1
    for number, row in grid.rows:
        if len(row) < needed or (len(row) > width and "".join(row[width:]).strip("@ ")):
            raise InputError(
                f"has {len(row)} cells in this row, but {width} in the header. Complete or remove the row, "
                "and quote any cell that holds the separator.",
                row=number,
            )
    columns = {
        role: pd.Series([row[i] for _, row in grid.rows], dtype="str").str.strip()
        for role, i in positions.items()
    }
    return pd.DataFrame(columns).assign(file=file, row=[number for number, _ in grid.rows])
