"""Text with commas, tabs or other separators, as rows of cells."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

import charset_normalizer

from trialwise import limits
from trialwise.errors import InputError
from trialwise.readers.headers import HEADER_WITHIN, find_header

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
csv.field_size_limit(limits.BYTES)  # browsers log whole images and mouse tracks in a cell


def decode(content: bytes, encoding: str | None) -> str:
    # The whole file must be valid, but only its start need look like prose: a column of € signs does not.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=16, threshold=1, cp_isolation=[encoding] if encoding else ENCODINGS
    ).best()
    if match is None:
        raise InputError("is not text in a known encoding. Save it as UTF-8, or set `encoding`.")
    return str(match)


def split(text: str, separator: str) -> Iterator[list[str]]:
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True):
        # A spreadsheet that did not know the separator saves each row as one quoted cell.
        yield next(split(row[0], separator)) if len(row) == 1 and is_whole_row(row[0], separator) else row


def is_whole_row(cell: str, separator: str) -> bool:
    return separator in cell and "\n" not in cell and "\r" not in cell


def separator_fit(text: str, separator: str, expected: Collection[str]) -> tuple[int, int]:
    """Expected names in the header, then rows that are as wide as it or have a row name besides."""
    rows = list(islice(split(text[:100_000], separator), HEADER_WITHIN)) or [[]]
    start, matches = find_header(rows, expected)
    width = len(rows[start])
    return matches, sum(len(row) - width in (0, 1) for row in rows) * (width > 1)


def check_quotes(rows: list[list[str]], separator: str, width: int) -> None:
    """A cell may hold line breaks, but not lines that are themselves rows of the table."""
    for number, row in enumerate(rows, 1):
        for cell in row:
            if "\n" in cell or "\r" in cell:
                swallowed = sum(bool(line.strip()) for line in cell.splitlines()[1:])
                if swallowed and cell.count(separator) >= 0.8 * swallowed * max(width - 1, 1):
                    raise InputError(
                        "has a quotation mark that is not closed, so the rows after it are read as one "
                        "cell. Close or remove it.",
                        row=number,
                    )


def has_row_names(text: str, header: list[str], body: list[list[str]], separator: str) -> bool:
    """R starts each row with its name, and gives the names no cell in the header."""
    if not body or any(len(row) != len(header) + 1 for row in body):
        return False
    names = [row[0] for row in body]
    if len(set(names)) < len(names) or not any(row[-1].strip("@ ") for row in body):
        return False
    # Unless R quoted them, the extra cell may as well come from a decimal comma or an unnamed column.
    counted = names == [str(number) for number in range(1, len(names) + 1)]
    return f'\n"{names[0]}"{separator}' in text or (counted and separator != ",")


def read_delimited(text: str, expected: Collection[str], headed: bool) -> list[list[str]]:
    separator = max("\t;,| ", key=lambda separator: separator_fit(text, separator, expected))
    rows = list(split(text, separator))
    if rows:
        start = find_header(rows, expected)[0]
        if '"' in text and max(text.count("\n"), text.count("\r")) >= len(rows) + text.endswith(("\n", "\r")):
            check_quotes(rows, separator, len(rows[start]))
        if headed and has_row_names(text, rows[start], list(filter(None, rows[start + 1 :])), separator):
            rows[start].insert(0, "")
    return rows
