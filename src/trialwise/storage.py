"""Result tables on disk: CSV for people, Parquet where types must survive exactly."""

import io
import re
from pathlib import Path

import pandas as pd
import pyarrow.dataset
import pyarrow.parquet  # noqa: F401 (pandas would load these anew in each job)

# Read back as text, whatever they look like.
TEXT = [
    "subject",
    "session",
    "group",
    "condition",
    "cohort",
    "minus",
    "choice_label",
    "sample",
    "model",
    "family",
    "covariate",
    "level",
    "file",
    "printed",
    "unsettled_subjects",
]
# A spreadsheet would run a cell that starts like this. An apostrophe in front keeps it text.
FORMULA = r"^(?=[=+\-@\t\r'])"
# In other columns, text that would be read as a number or a truth value is put in quotes.
DISGUISED = r"(?i)^(\s*(?:[+-]?(?:[\d.]+(?:e[+-]?\d+)?|inf|infinity|nan)|true|false)\s*)$"
# The comma makes the writer quote a cell. No text holds the character before it, which Unicode reserves.
FORCE_QUOTES = "\ufdd0,"
QUOTED = re.compile(rb'"\'?((?:[^"]++|"")*)"')


def as_text(values: pd.Series) -> pd.Series:
    safe = values.str.replace(FORMULA, "'", regex=True)
    return (
        safe if values.name in TEXT else safe.mask(safe.str.match(DISGUISED, na=False), FORCE_QUOTES + safe)
    )


def as_csv(table: pd.DataFrame) -> str:
    table = table.infer_objects()
    text = table.select_dtypes(["string", "category"]).astype("string")
    safe = table.assign(**{name: as_text(values) for name, values in text.items()})
    safe.columns = safe.columns.astype(str).str.replace(FORMULA, "'", regex=True)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n").replace(FORCE_QUOTES, "")


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    if Path(path).suffix == ".parquet":
        table.to_parquet(path, index=False)
    else:
        Path(path).write_text(as_csv(table), encoding="utf-8")


def read_table(path: str | Path) -> pd.DataFrame:
    if Path(path).suffix == ".parquet":
        return pd.read_parquet(path)
    # pandas ignores quotes when it guesses types, so quoted cells get the apostrophe too.
    marked = io.BytesIO(QUOTED.sub(rb'''"'\1"''', Path(path).read_bytes()))
    types = dict.fromkeys([*TEXT, *(f"'{name}" for name in TEXT)], str)
    table = pd.read_csv(marked, dtype=types, keep_default_na=False, na_values=[""], low_memory=False).rename(
        columns=lambda name: name.removeprefix("'")
    )
    text = table.select_dtypes("string")
    return table.assign(**{name: values.str.removeprefix("'") for name, values in text.items()})


def read_tables(paths: list[str]) -> pd.DataFrame:
    return pd.concat(map(read_table, paths), ignore_index=True)
