"""A user's own table of log evidence."""

import re
from typing import Literal

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import Grid, read_grid
from trialwise.readers.headers import key
from trialwise.readers.roles import USUAL
from trialwise.readers.selection import select
from trialwise.readers.settings import Files
from trialwise.readers.sources import list_sources
from trialwise.readers.tables import reporting
from trialwise.readers.values import labels, numbers

Score = Literal["log-evidence", "bic", "aic"]
TOTALS = ["", "total", "totals", "sum", "mean", "average"]
MEASURED = re.compile(r"[-\u2212]\d[\d.,e+]*|\d+[.,]\d+")
PERSON = re.compile(r"(s|p|pp|id|sub|subj|subject|participant)[\W_]*\d+", re.IGNORECASE)


def check_layout(corner: str, models: list[str], subjects: pd.Series) -> None:
    if any(map(MEASURED.fullmatch, models)) and all(name[:1] in "-\u2212" for name in models):
        raise InputError("has no header. Add a first row: `subject`, then the name of each model.")
    labelled = key(corner) in USUAL["subject"]
    if not labelled and all(map(MEASURED.fullmatch, subjects)):
        raise InputError(f"has scores under '{corner}', where ids should be. Add a first column, `subject`.")
    people_across = all(map(PERSON.fullmatch, models)) and not all(map(PERSON.fullmatch, subjects))
    models_down = key(corner).startswith("model") or (len(models) > len(subjects) and not labelled)
    if people_across or (models_down and not all(map(PERSON.fullmatch, subjects))):
        raise InputError(
            "seems to have a row for each model. Transpose it, to a row for each subject. If it has that "
            "already, call the first column `subject`, and the others by the names of their models."
        )
    if len(models) < 2 or "" in models or len(set(models)) < len(models):
        raise InputError("needs a column of subjects, then two or more models with different names.")
    if total := next((name for name in models if key(name) in TOTALS), None):
        raise InputError(f"has a column '{total}', which is no model. Remove or rename it.")


def columns_of(grid: Grid, file: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with its ids under `subject`, and each model's column in it."""
    header, rows = grid
    used = [
        i
        for i, name in enumerate(header)
        if name or any("".join(r[i : i + 1]).strip() for r in rows.values())
    ]
    if len(used) > 1 and not header[used[0]] and key(header[used[1]]) in USUAL["subject"]:
        del used[0]  # R's row names
    wanted = {"subject": str(used[0])} | {f"model{i}": str(i) for i in used[1:]}
    table = select(Grid([str(i) for i in range(len(header))], rows), wanted, file)
    check_layout(header[used[0]], [header[i] for i in used[1:]], table["subject"])
    return table, {header[i]: f"model{i}" for i in used[1:]}


def read_evidence(path: str, score: Score | None = None) -> pd.DataFrame:
    """Subjects x models. The first column names the subjects."""
    source, findings, data = list_sources(path)[0], Findings(), Files(format="table", path=path)
    with reporting(source.name, findings):
        table, columns = columns_of(read_grid(source, USUAL["subject"], data, findings), source.name)
    findings.stop_on_errors()
    message = "{} has a second row. Sum a subject's sessions into one row."
    findings.rows("error", "id repeated", table[table["subject"].duplicated()], message, "subject")
    message = "{} is no subject. Remove the row, or rename it."
    findings.rows("error", "not a subject", table[labels(table["subject"]).isin(TOTALS)], message, "subject")
    # Evidence has decimals, so its last mark is the decimal one.
    marks = table[list(columns.values())].stack().str.extract(r"([.,])\d*$")[0].dropna()
    data = data.model_copy(update={"decimal": marks.iloc[0] if marks.nunique() == 1 else None})
    found = {}
    for model, column in columns.items():
        found[model] = numbers(table, column, model, data, findings)
        message = f"{model} has no evidence. Fill it in, or remove the subject."
        findings.rows("error", "missing evidence", table[labels(table[column]).isin(["", "none"])], message)
    evidence = pd.DataFrame(found)
    if score is None:
        message = (
            "A score is positive, but the log evidence of choices is negative, and the higher the better. "
            "Say what the scores are with `--score bic`, `--score aic` or `--score log-evidence`."
        )
        findings.rows("error", "unclear scores", table[(evidence > 0).any(axis=1)], message)
    findings.stop_on_errors()
    return evidence.set_axis(table["subject"]) * (-0.5 if score in ("bic", "aic") else 1)
