"""The survey's tables. Only declared questions leave this module."""

import re

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import decode, key, read_grid, select
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source
from trialwise.readers.values import covariate, labels, numbers


def read_by_participant(source: Source, data: Files, findings: Findings) -> pd.DataFrame:
    """Every column, as text, indexed by subject."""
    try:
        grid = read_grid(source, {"participant"}, data)
        names = {f":{key(name)}": name for name in grid.header if name}
        table = select(grid, names | {"subject": "participant"}, source.name)
    except InputError as error:
        findings.add("error", "unreadable file", f"The file {error}", source.name, error.row)
        findings.stop_on_errors()
    table["subject"] = table["subject"].str.replace(r"^s\.|\.txt$", "", regex=True)
    table = table.drop_duplicates(list(names))
    twice = table["subject"].duplicated()
    findings.rows(
        "error", "id repeated", table[twice], "The id {} has two different rows. Keep one.", "subject"
    )
    return table[~twice].set_index("subject")


def answer_labels(script: str) -> dict[str, list[str]]:
    """The labels of each single-choice question's numbered answers."""
    found = {}
    for block in re.split(r"(?m)^l:", script)[1:]:
        if re.search(r"(?m)^t:\s*(radio|drop)", block):
            answers = re.findall(r"(?m)^-\s*(?:\{[^}]*\})?\s*(.*?)\s*$", block)
            found[key(block.splitlines()[0])] = answers
    return found


def read_answers(table: pd.DataFrame, script: Source | None, data: Files, findings: Findings) -> pd.DataFrame:
    choices = answer_labels(decode(script, data.encoding)) if script else {}
    answers = pd.DataFrame(index=table.index)
    for question in data.survey:
        spellings = [f":{key(question)}{suffix}" for suffix in ("", ":1", "_1")]
        column = next((name for name in spellings if name in table), None)
        if column is None:
            known = ", ".join(name[1:] for name in table if name.startswith(":"))
            findings.add(
                "error", "unknown question", f"`survey` lists '{question}', but data.csv has: {known}."
            )
        elif key(question) in choices:
            numbered = {str(i): label for i, label in enumerate(choices[key(question)], 1)}
            given = labels(table[column])
            answers[question] = given.map(numbered).astype("str")
            message = (
                f"{question} is {{}}, which is not among the answers in survey.txt. Use the export's own"
                " survey.txt."
            )
            findings.rows(
                "error", "unknown answer", table[(given != "") & answers[question].isna()], message, column
            )
        else:
            answers[question] = covariate(table.rename(columns={column: question}), question, data, findings)
    return answers


def mean_page_time(times: pd.DataFrame, data: Files, findings: Findings) -> pd.Series:
    pages = [name for name in times if re.match(":(?!participant$|infoscreen|time_)", name)]
    return pd.DataFrame({page: numbers(times, page, page[1:], data, findings) for page in pages}).mean(axis=1)
