"""Text to labels, numbers and covariates."""

import re
import unicodedata
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files

MARKS = {"na", ".", "-"}
"""Usually missing, but each is also a key, a kind of feedback or a group's name in some study."""
MISSING = {"", "n/a", "#n/a", "nan", "null", "<na>", "undefined", "[]", *MARKS}
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
BRACKETED = re.compile(r"""\[\s*(?:u?['"]([^'"]+)['"]|([^\s,'"]+))\s*\]""")
SCIENTIFIC = re.compile(r"-?\d\.\d+e[-+]\d\d")
"""As MATLAB writes whole numbers."""
WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")


def each_distinct(values: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Columns repeat a few values many times, so convert each once."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return convert(pd.Series(distinct, dtype="str")).take(codes).set_axis(values.index)


def plain(text: str) -> str:
    """Without the brackets and quotes that PsychoPy and jsPsych put around a single value."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\u2212", "-")
    return match[1] or match[2] if (match := BRACKETED.fullmatch(text)) else text


def label(text: str) -> str:
    """One spelling each: `Sun` is `sun`, and `1.0` is `1`."""
    text = plain(text).casefold()
    if SCIENTIFIC.fullmatch(text):
        text = f"{float(text):.15g}"
    return match[1] if (match := WHOLE.fullmatch(text)) else text


def each_cell(values: pd.Series, convert: Callable[[str], str]) -> pd.Series:
    return pd.Series(list(map(convert, values.fillna("").tolist())), values.index, "str")


def labels(values: pd.Series, literal: Collection[str] = ()) -> pd.Series:
    """Each cell's label. Missing ones that are not in `literal` are empty."""
    missing = MISSING.difference(literal)
    return each_distinct(
        values, lambda text: each_cell(text, lambda x: "" if (found := label(x)) in missing else found)
    )


def label_list(values: list[str]) -> list[str]:
    """Labels from the config, which mean what they say."""
    return list(map(label, values))


def categories(values: pd.Series, literal: Collection[str] = ()) -> pd.Series:
    """Labels in the first of their spellings, for showing to the user."""

    def convert(text: pd.Series) -> pd.Series:
        kept = label_list(list(literal)) + (["-"] if text.eq("+").any() else [])
        same = labels(text, kept)
        return text.groupby(same).transform("first").where(same != "")

    return each_distinct(values, convert)


def groups(table: pd.DataFrame, data: Files, findings: Findings) -> pd.Series:
    """`NA` beside one other group is a group too. Beside several, it is more likely R's missing value."""
    given = labels(table["group"], MARKS)
    marks = MARKS.intersection(given.unique()).difference(label_list(data.literal))
    named = marks if len({*given.unique()} - marks - {""}) == len(marks) == 1 else set()
    found = categories(table["group"], [*data.literal, *named])
    message = "The group {} is read as no group. If it is a name, list it under `literal`."
    findings.rows("warning", "unclear group", table[given.isin(marks) & found.isna()], message, "group")
    message = "{} is read as the name of a group. If it means no group, empty those cells."
    findings.rows("note", "unclear group", table[given.isin(named)], message, "group")
    return found


def to_numbers(text: pd.Series, decimal: str | None) -> pd.Series:
    """A lone point or comma marks decimals, unless it is before three digits and `decimal` is the other."""
    for thousands, mark in ((",", "."), (".", ","), (" ", ".,")):
        group, rest = rf"(?:[{thousands}]\d{{3}})", rf"[{mark}]\d*"
        lone = thousands == " " or decimal == mark
        grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}{group}(?:{group}+(?:{rest})?|{rest}{'|' * lone})")
        if grouped.any():
            text = text.mask(grouped, text.str.replace(thousands, "", regex=False))
    parsed = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    return parsed.where(np.isfinite(parsed))


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    return each_distinct(values, lambda text: to_numbers(each_cell(text, plain), decimal))


def settle_marks(text: pd.Series, parsed: pd.Series) -> pd.Series:
    """What `1.250` and `1,250` mean beside these other values. Missing where both readings are likely."""
    unclear, mark = text.str.fullmatch(EITHER_WAY), text.str.extract(r"([.,])\d*$")[0]
    clear = parsed.notna() & ~unclear
    decimals, large = set(mark[clear].dropna()), parsed[clear].abs().median() >= 100
    for symbol, other in (".,", ",."):
        if symbol in decimals:
            continue
        these = unclear & (mark == symbol)
        if other in decimals and large:
            parsed = parsed.mask(these, (parsed * 1000).round())
        elif symbol == "," or other in decimals or (large and parsed[these].median() < 100):
            parsed = parsed.mask(these)
    return parsed


def numbers(
    table: pd.DataFrame, column: str, name: str, data: Files, findings: Findings, remedy: str = ""
) -> pd.Series:
    codes, found = pd.factorize(table[column], use_na_sentinel=False)
    text = each_cell(pd.Series(found, dtype="str"), plain)
    parsed = to_numbers(text, data.decimal)
    wrong = (~labels(text.where(parsed.isna(), "")).isin(["", "none"])).to_numpy()
    message = f"{name} is {{}}, not a number. Correct or empty it{remedy}."
    findings.rows("error", "not a number", table[wrong[codes]], message, column)
    values = parsed.take(codes).set_axis(table.index)
    if data.decimal or not text.str.fullmatch(EITHER_WAY).any():
        return values
    # Files from different computers may differ, so each one is asked where the study shows both marks.
    mixed = all(text.str.contains(mark, regex=False).any() for mark in ".,") and table["file"].nunique() > 1
    settled = values.copy()
    for rows in table.groupby("file").indices.values() if mixed else [np.arange(len(table))]:
        within, used = pd.factorize(codes[rows])
        settled.iloc[rows] = settle_marks(text.take(used), parsed.take(used)).to_numpy()[within]
    message = f"{name} is {{}}: its mark may be for decimals or thousands. Set `decimal` to ',' or '.'."
    findings.rows("error", "ambiguous number", table[values.notna() & settled.isna()], message, column)
    return settled.fillna(values)


def covariate(table: pd.DataFrame, column: str, data: Files, findings: Findings) -> pd.Series:
    """Numbers if most of the values are, and otherwise categories."""
    if column == "group":
        return groups(table, data, findings)
    present = table[column][labels(table[column]) != ""]
    if column in data.categorical or parse_numbers(present, data.decimal).notna().mean() < 0.5:
        return categories(table[column], data.literal)
    return numbers(table, column, column, data, findings, ", or list the column in `categorical`")
