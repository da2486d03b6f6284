"""Any table file, as a header and rows of text."""

import re
from collections.abc import Collection
from typing import NamedTuple

from trialwise.errors import InputError
from trialwise.readers.delimited import decode, read_delimited
from trialwise.readers.findings import Findings
from trialwise.readers.headers import NUMBER, find_header, key, restates, words
from trialwise.readers.records import is_json, read_records
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source
from trialwise.readers.workbooks import READERS, read_workbook

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".tab", ".iqdat", *JSON_SUFFIXES, *READERS}
UNREADABLE = {".xls", ".ods", ".sav", ".mat"}
SUMMARY = re.compile(r"((grand_)?totals?|summe?|gesamt|mean|average|median):?")


class Grid(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]
    """By their number in the file."""


def read_rows(source: Source, expected: Collection[str], data: Files) -> tuple[list[list[str]], int]:
    """The rows, and the number that the first has in the file."""
    suffix = source.path.suffix.lower()
    if suffix.startswith((".edat", ".emrg")):
        raise InputError(
            "is E-Prime's binary format. Use the .txt log saved beside it, or open it in E-DataAid and "
            "choose File > Export > Excel."
        )
    if suffix in UNREADABLE:
        raise InputError("is in a format that cannot be read. Save it as CSV or xlsx.")
    if suffix in READERS:
        rows = read_workbook(source.unpacked(), suffix, expected, data.sheet)
    elif is_json(text := decode(source.unpacked(), data.encoding)) or suffix in JSON_SUFFIXES:
        return read_records(text, data.sheet), 0
    else:
        rows = read_delimited(text, expected, headed=not data.header)
    return ([data.header, *rows], 0) if data.header else (rows, 1)


def under_one_header(header: list[str], rows: dict[int, list[str]]) -> Grid:
    """Files that were joined repeat their header, and not always with the same columns in the same order."""
    names = words(header)
    spelt = {
        case(name) for name in header if key(name) in names for case in (str, str.lower, str.upper, str.title)
    }
    again = {number for number, row in rows.items() if not spelt.isdisjoint(row) and restates(row, names)}
    if not again:
        return Grid(header, rows)
    columns = {key(name): name for name in header}
    orders = {number: [key(name) for name in rows[number]] for number in again}
    if all(order == [key(name) for name in header] for order in orders.values()):
        return Grid(header, {number: row for number, row in rows.items() if number not in again})
    columns |= {key(name): name.strip() for number in sorted(again) for name in rows[number]} | columns
    order, joined = [key(name) for name in header], {}
    for number, row in rows.items():
        if number in again:
            order = orders[number]
        elif len(row) != len(order) or len(set(order)) < len(order):
            raise InputError(
                "has several headers, and this row does not fit its own. Save each part as a file.",
                row=number,
            )
        else:
            cells = dict(zip(order, row, strict=True))
            joined[number] = [cells.get(name, "") for name in columns]
    return Grid(list(columns.values()), joined)


def is_remark(row: list[str]) -> bool:
    """A line of prose, such as the END OF FILE that Gorilla writes."""
    return not "".join(row[1:]).strip() and bool(re.match(r"#|\D+ \D", row[0].strip()))


def title_of(row: list[str]) -> str:
    return key(next(filter(str.strip, row), ""))


def drop_summary(grid: Grid, file: str, findings: Findings) -> None:
    """The sums or means that people add below a table. A title on several rows is data, such as an id."""
    while len(grid.rows) > 1 and SUMMARY.fullmatch(title := title_of(grid.rows[last := max(grid.rows)])):
        if sum(title_of(row) == title for row in grid.rows.values()) > 1:
            return
        findings.add("note", "line not read", "A row of sums or means, so not a trial.", file, last)
        del grid.rows[last]


def read_grid(source: Source, expected: Collection[str], data: Files, findings: Findings) -> Grid:
    """Skips titles above the header, remarks below the table, and empty rows."""
    rows, first = read_rows(source, expected, data)
    start = find_header(rows, expected)[0] if first else 0
    header = [name.strip() for name in rows[start]] if rows else []
    body = {n: row for n, row in enumerate(rows[start + 1 :], first + start + 1) if "".join(row).strip()}
    above = [n for n, row in enumerate(rows[:start], first) if "".join(row).strip()]
    # E-DataAid writes a row of numbers there, so one or two are not yet data.
    if sum(len(row) == len(header) > 1 and any(map(NUMBER.fullmatch, row)) for row in rows[:start]) > 2:
        raise InputError(
            "has rows of data above this header. Move the header to the top, or name the columns with "
            "`header` if the file has none.",
            row=first + start,
        )
    while body and len(header) > 1 and is_remark(body[last := next(reversed(body))]):
        above.append(last)
        del body[last]
    if above:
        message = "A title or remark outside the table, so not read."
        findings.add("note", "line not read", message, source.name, min(above), len(above))
    if not body or not (grid := under_one_header(header, body)).rows:
        raise InputError("has no rows of data. Restore it, or list it in `exclude_files`.")
    return grid
