"""The survey's tables. Only declared questions leave this module."""

import re

import pandas as pd

from trialwise.readers.delimited import decode
from trialwise.readers.findings import Findings, Problems
from trialwise.readers.grids import read_grid
from trialwise.readers.headers import key
from trialwise.readers.selection import select
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source
from trialwise.readers.tables import reporting
from trialwise.readers.values import covariate, label_list, labels, numbers


def read_by_participant(source: Source, data: Files, findings: Findings) -> pd.DataFrame:
    """Every column, as text, indexed by subject."""
    table = None
    with reporting(source.name, findings):
        grid = read_grid(source, {"participant"}, data, findings)
        names = {f":{key(name)}": name for name in grid.header if name}
        table = select(grid, names | {"subject": "participant"}, source.name)
    if table is None:
        raise Problems(findings)
    table["subject"] = table["subject"].str.replace(r"^s\.|\.txt$", "", regex=True)
    table = table.drop_duplicates(list(names))
    twice = table["subject"].duplicated()
    findings.rows(
        "error", "id repeated", table[twice], "The id {} has two different rows. Keep one.", "subject"
    )
    return table[~twice].set_index("subject")


def answer_labels(script: str) -> dict[str, dict[str, str]]:
    """For each single-choice question, the label of each number. That is its score, or else its position."""
    found = {}
    for block in re.split(r"(?m)^(?=l:|scale:)", script):
        if block.startswith("l:") and re.search(r"(?m)^t:\s*(radio|drop)", block):
            answers = re.findall(r"(?m)^-[ \t]*(?:\{([^}]*)\})?[ \t]*(.*?)\s*$", block)
            scores = [
                score[1] if (score := re.search(r"score\s*=\s*(-?[\d.]+)", options)) else str(position)
                for position, (options, _) in enumerate(answers, 1)
            ]
            if len(set(scores)) == len(scores):  # answers that share a score cannot be told apart
                question = key(block.splitlines()[0].removeprefix("l:"))
                found[question] = dict(zip(label_list(scores), (text for _, text in answers), strict=True))
    return found


def items_of(question: str, table: pd.DataFrame, questions: set[str]) -> dict[str, str]:
    """The result's name and the table's column for each item. Several are called `phq_1`, `phq_2`, ..."""
    if f":{key(question)}" in table:
        return {question: f":{key(question)}"}
    stem = re.escape(re.sub(r"_(\d+)$", r":\1", key(question)))
    if single := [column for column in table if re.fullmatch(f":{stem}", column)]:
        return {question: single[0]}
    found = {
        f"{question}_{match[1]}": column
        for column in table
        if (match := re.fullmatch(rf":{re.escape(key(question))}[:_](\d+)", column))
        and column[1:] not in questions
    }
    return found if len(found) != 1 else dict.fromkeys([question], *found.values())


def read_answers(table: pd.DataFrame, script: Source | None, data: Files, findings: Findings) -> pd.DataFrame:
    text = decode(script.read(), data.encoding) if script else ""
    choices, questions = answer_labels(text), {key(name) for name in re.findall(r"(?m)^l:(.*)", text)}
    answers = pd.DataFrame(index=table.index)
    for question in data.survey:
        items = items_of(question, table, questions)
        if not items:
            known = ", ".join(name[1:] for name in table if name.startswith(":"))
            findings.add(
                "error", "unknown question", f"`survey` lists '{question}', but data.csv has: {known}."
            )
        elif key(question) in choices:
            column = next(iter(items.values()))  # a second column is the text typed beside "other"
            given = labels(table[column])
            answers[question] = given.map(choices[key(question)]).astype("str")
            message = (
                f"{question} is {{}}, which is not among the answers in survey.txt. Use the export's own"
                " survey.txt."
            )
            findings.rows(
                "error", "unknown answer", table[(given != "") & answers[question].isna()], message, column
            )
        else:
            for name, column in items.items():
                answers[name] = covariate(table.rename(columns={column: name}), name, data, findings)
    return answers


def mean_page_time(times: pd.DataFrame, data: Files, findings: Findings) -> pd.Series:
    pages = [name for name in times if re.match(":(?!participant$|infoscreen|time_)", name)]
    return pd.DataFrame({page: numbers(times, page, page[1:], data, findings) for page in pages}).mean(axis=1)
