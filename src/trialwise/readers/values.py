"""Text to labels, numbers and covariates."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-"}


def each_distinct(values: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Columns repeat a few values many times, so convert each once."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return convert(pd.Series(distinct, dtype="str")).take(codes).set_axis(values.index)


def labels(values: pd.Series) -> pd.Series:
    """One spelling for each label: `Sun` is `sun`, and `1.0` is `1`. Missing ones are empty."""

    def convert(text: pd.Series) -> pd.Series:
        text = text.fillna("").str.normalize("NFKC").str.strip().str.casefold().str.replace("\u2212", "-")
        text = text.str.replace(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", regex=True)
        return text.where(~text.isin(MISSING), "")

    return each_distinct(values, convert)


def label_list(values: list[str]) -> list[str]:
    return labels(pd.Series(values, dtype="str")).tolist()


def categories(values: pd.Series) -> pd.Series:
    """Labels in the first of their spellings, for showing to the user."""
    same = labels(values)
    return values.groupby(same).transform("first").where(same != "")


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    def convert(text: pd.Series) -> pd.Series:
        text = text.str.normalize("NFKC")
        for thousands, mark in ((",", "[.]"), (".", ","), (" ", "[.,]?")):
            grouped = text.str.fullmatch(rf"-?\d{{1,3}}([{thousands}]\d{{3}})+{mark}\d*", na=False)
            text = text.mask(grouped, text.str.replace(thousands, "", regex=False))
        if decimal:
            text = text.str.replace("," if decimal == "." else ".", "", regex=False)
        parsed = pd.to_numeric(text.str.replace(",", ".").str.replace("\u2212", "-"), errors="coerce").astype(
            float
        )
        return parsed.where(np.isfinite(parsed))

    return each_distinct(values, convert)


def numbers(
    table: pd.DataFrame, column: str, name: str, data: Files, findings: Findings, remedy: str = ""
) -> pd.Series:
    text, parsed = table[column], parse_numbers(table[column], data.decimal)
    wrong = table[parsed.isna() & (labels(text) != "")]
    findings.rows(
        "error", "not a number", wrong, f"{name} is {{}}, not a number. Correct or empty it{remedy}.", column
    )
    commas = table[text.str.contains(",", regex=False, na=False) & parsed.notna()]
    if not data.decimal and commas[column].str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
        message = f"{name} is {{}}: its comma may mark decimals or thousands. Set `decimal` to ',' or '.'."
        findings.rows("error", "ambiguous number", commas, message, column)
    return parsed


def covariate(table: pd.DataFrame, column: str, data: Files, findings: Findings) -> pd.Series:
    """Numbers if most of the values are, and otherwise categories."""
    present = table[column][labels(table[column]) != ""]
    if column in ("group", *data.categorical) or parse_numbers(present, data.decimal).notna().mean() < 0.5:
        return categories(table[column])
    return numbers(table, column, column, data, findings, ", or list the column in `categorical`")
