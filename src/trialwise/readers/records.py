"""JSON as jsPsych, JATOS and lab.js save it: lists of records, a record for each row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from trialwise.errors import InputError

SPACE = re.compile(r"[\s,]*")


class NoRecords(InputError):
    """Sound JSON that holds no table, such as a description of the study."""


def is_json(text: str) -> bool:
    return bool(re.match(r'[\s\[]*\{\s*"', text))


def documents(text: str) -> Iterator[Any]:
    """JATOS writes one run after another, with or without a line break."""
    decoder, position = json.JSONDecoder(), 0
    while (space := SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"is not whole JSON ({error.msg}, at character {error.colno} of this line). Export it "
                "again, or list it in `exclude_files`.",
                row=error.lineno,
            ) from error
        yield document


def is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def flatten(document: Any, sheet: str | None) -> list[dict]:
    """Trials that are listed under `trials`, `data` or `sheet` inherit the fields beside that list."""
    if isinstance(document, list):
        return [record for item in document for record in flatten(item, sheet)]
    if not isinstance(document, dict):
        return []
    inner = next((name for name in (sheet, "trials", "data") if is_table(document.get(name))), None)
    if inner is None:
        return [document]
    outer = {name: value for name, value in document.items() if name != inner}
    return [outer | record for record in document[inner]]


def text_of(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_records(text: str, sheet: str | None) -> list[list[str]]:
    """A header, then the records. Where a file holds several runs, the column `result` numbers them."""
    runs = [flatten(document, sheet) for document in documents(text)]
    if sum(len(run) > 1 for run in runs) > 1:
        runs = [[{"result": number} | record for record in run] for number, run in enumerate(runs, 1)]
    records = [record for run in runs for record in run]
    if len(records) < 2:
        raise NoRecords("is JSON without a list of trials. If a field holds them, name it as `sheet`.")
    header = list(dict.fromkeys(name for record in records for name in record))
    return [header, *([text_of(record.get(name)) for name in header] for record in records)]
