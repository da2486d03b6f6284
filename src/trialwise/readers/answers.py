"""What was pressed: one label for each answer, and none for a miss."""

import re

import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import MARKS, each_distinct, label_list, labels, parse_numbers

MISS = re.compile(
    r"none|miss(ed|ing)?|timed?[ _-]?out|omi(ssion|tted)|too[ _-]?(slow|late)"
    r"|no[ _-]?(resp(onse)?|answer|choice|key)"
)
MISS_CODE = re.compile(r"-\d+|9{2,}")
SEVERAL = r"\[.+,.+\]"
ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,\[\]]+""")
FEEDBACK = ["reward", "outcome", "gain", "loss"]


def single_presses(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    """PsychoPy can list every key of a trial, and the time of each."""

    def counted(cell: str, timed: bool) -> str:
        presses = [item.strip("'\"") for item in ITEM.findall(cell)]
        settled = timed or data.presses or len(set(presses)) == 1
        return presses[-1 if data.presses == "last" else 0] if settled else cell

    for role in table.columns.intersection(["choice", "second_choice", "rt"]):
        lists = table[role][table[role].str.startswith("[")]
        lists = lists[lists.str.fullmatch(SEVERAL) & ~labels(lists).isin(label_list(data.missed))]
        if lists.empty:
            continue
        table.loc[lists.index, role] = (single := lists.map(lambda cell: counted(cell, role == "rt")))  # noqa: B023
        message = "{} holds different keys. Say which counts, with `presses: first` or `presses: last`."
        findings.rows("error", "several keys", table.loc[lists.index[single == lists]], message, role)
        if role != "rt":
            message = "Several presses in a trial are read as one."
            findings.rows("note", "several keys", table.loc[lists.index[single != lists]], message)
    return table


def response_times(table: pd.DataFrame) -> pd.Series:
    """Missing where there is none, or only a code for none."""
    if "rt" not in table:
        return pd.Series(float("nan"), table.index)
    times = parse_numbers(table["rt"], None)
    return times.where(times > 0)


def timed(chosen: pd.Series, times: pd.Series) -> bool:
    """Whether these trials were answered in time. A timeout has no time, or the longest of all."""
    return bool((times[chosen] < times[~chosen].max()).any())


def is_miss_code(label: str, counts: pd.Series) -> bool:
    """A rare -1 or 999 beside two or more options. `counts` has each label's trials."""
    others = counts.drop(label)
    if len(others) < 2 or not MISS_CODE.fullmatch(label) or others.index.str.match("-").any():
        return False
    return bool(counts[label] < others.min() / 2)


def marks_pressed(table: pd.DataFrame, given: pd.Series) -> set[str]:
    """`-` and `.` are keys too. They were pressed if they took time, or if they are one of only two."""
    found = {label for label in given.unique() if label and not MISS.fullmatch(label)}
    marks = found & (MARKS - {"na"})
    if not marks or len(found - MARKS) + len(marks) <= 2:
        return marks
    times = response_times(table)
    return {mark for mark in marks if timed(given == mark, times)}


def answers(table: pd.DataFrame, data: Files, role: str = "choice") -> pd.Series:
    """The labels of the choices, empty where the response was missed."""
    options = set(label_list(data.options or []))
    given = labels(table[role], MARKS | options)
    keys = options or marks_pressed(table, given)
    missed = {label for label in given.unique() if label in MARKS or MISS.fullmatch(label)} - keys
    missed |= set(label_list(data.missed))
    return each_distinct(given, lambda found: found.where(~found.isin(missed), ""))


def feedback(table: pd.DataFrame, data: Files, role: str) -> pd.Series:
    """The labels of the feedback. `-` is one beside `+`."""
    declared = label_list([*data.rewards, *(data.outcomes or data.options or [])])
    return labels(table[role], [*declared, *(["-"] if table[role].eq("+").any() else [])])


def has_feedback(table: pd.DataFrame, data: Files) -> pd.Series:
    given = {role: feedback(table, data, role) != "" for role in FEEDBACK if role in table}
    return pd.DataFrame(given, table.index).any(axis=1)
