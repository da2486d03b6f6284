"""Result tables on disk: CSV for people, Parquet where types must survive exactly."""

from pathlib import Path

import pandas as pd

# Read back as text, whatever they look like.
TEXT = [
    "subject",
    "session",
    "group",
    "condition",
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


def as_csv(table: pd.DataFrame) -> str:
    table = table.infer_objects()
    text = table.select_dtypes(["string", "category"]).astype("string")
    safe = table.assign(
        **{name: values.str.replace(FORMULA, "'", regex=True) for name, values in text.items()}
    )
    safe.columns = safe.columns.astype(str).str.replace(FORMULA, "'", regex=True)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    if Path(path).suffix == ".parquet":
        table.to_parquet(path, index=False)
    else:
        Path(path).write_text(as_csv(table), encoding="utf-8")


def read_table(path: str | Path) -> pd.DataFrame:
    if Path(path).suffix == ".parquet":
        return pd.read_parquet(path)
    table = pd.read_csv(
        path, dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""], low_memory=False
    )
    text = table.select_dtypes("string")
    return table.assign(**{name: values.str.removeprefix("'") for name, values in text.items()})


def read_tables(paths: list[str]) -> pd.DataFrame:
    return pd.concat(map(read_table, paths), ignore_index=True)
