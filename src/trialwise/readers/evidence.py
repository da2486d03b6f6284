"""A user's own table of log evidence."""

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import Grid, read_grid, select
from trialwise.readers.roles import USUAL
from trialwise.readers.settings import Files
from trialwise.readers.sources import list_sources
from trialwise.readers.values import labels, numbers


def read_evidence(path: str) -> pd.DataFrame:
    """Subjects x models. The first column names the subjects."""
    source, findings, data = list_sources(path)[0], Findings(), Files(format="table", path=path)
    try:
        header, rows = read_grid(source, USUAL["subject"], data)
        used = [
            i
            for i in range(len(header))
            if header[i] or any("".join(row[i : i + 1]).strip() for _, row in rows)
        ]
        models = [header[i] for i in used[1:]]
        if len(models) < 2 or "" in models or len(set(models)) < len(models):
            raise InputError("needs a column of subjects, then two or more models with different names.")
        table = select(
            Grid([f"c{i}" for i in range(len(header))], rows), {f"c{i}": f"c{i}" for i in used}, source.name
        )
    except InputError as error:
        findings.add("error", "unreadable file", f"The file {error}", source.name, error.row)
        findings.stop_on_errors()
    subject, *columns = (f"c{i}" for i in used)
    message = "{} has a second row. Sum a subject's sessions into one row."
    findings.rows("error", "id repeated", table[table[subject].duplicated()], message, subject)
    totals = table[labels(table[subject]).isin(["", "total", "totals", "sum", "mean", "average"])]
    findings.rows(
        "error", "not a subject", totals, "{} is no subject. Remove the row, or rename it.", subject
    )
    # Evidence has decimals, so commas are the decimal marks unless there are points.
    points = any(table[column].str.contains(".", regex=False).any() for column in columns)
    data = data.model_copy(update={"decimal": None if points else ","})
    evidence = {}
    for model, column in zip(models, columns, strict=True):
        evidence[model] = numbers(table, column, model, data, findings)
        message = f"{model} has no evidence. Fill it in, or remove the subject."
        findings.rows("error", "missing evidence", table[labels(table[column]) == ""], message)
    findings.stop_on_errors()
    return pd.DataFrame(evidence).set_axis(table[subject].rename("subject"))
