"""Rows that are no trials: instructions, fixation, another task, practice."""

import re

import pandas as pd

from trialwise.readers.answers import answers, has_feedback
from trialwise.readers.audit.doubts import ENOUGH, Audit, as_yaml
from trialwise.readers.profiles import PRACTICE, counters, sequence_numbers
from trialwise.readers.selection import others_of
from trialwise.readers.settings import Doubt
from trialwise.readers.values import labels, parse_numbers

KIND_OF_ROW = re.compile(
    r"(^|[\W_])(task|phase|part|stage|procedure|running|screen|zone|event|display|sender|routine|section)"
    r"|(trial|block|event|zone|row|screen)[\W_]?(type|code|name|tag|id)",
    re.IGNORECASE,
)
TOO_SLOW = re.compile(
    r"miss|time.?(d.?out|out|limit)|slow|late$|omi[st]|no.?(resp|answer|choice|go)|invalid|abort"
)
NO = {"", "0", "false", "no", "n", "f"}
FEW, BRIEF = 30, 0.2


def drop_rows_outside_the_loop(table: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """A missed trial still has its number. A row with no number, choice or feedback is no trial."""
    answered = answers(table, audit.data) != ""
    blank = ~answered & ~has_feedback(table, audit.data)
    if not blank.any() or not answered.any():
        return table
    mapped = table.filter(regex=r"^trial\d+$")
    numbered = pd.concat([mapped.apply(labels) != "", counters(others_of(table)).notna()], axis=1)
    complete = numbered.loc[:, numbered[answered].all()]
    outside = blank & ~complete.all(axis=1)
    message = "No trial number, choice or feedback, so not a trial."
    audit.findings.rows("note", "row is no trial", table[outside], message)
    return table[~outside]


def is_regular(flagged: pd.Series, table: pd.DataFrame) -> bool:
    """Screens come at the same places for everyone, or very often. Misses do not."""
    sequence = sequence_numbers(table)
    shared = flagged.groupby(sequence.groupby(sequence).cumcount()).transform("sum")[flagged]
    people = sequence.nunique()
    return bool(people > 2 and (shared > 0.8 * people).mean() > 0.5) or flagged.mean() >= 0.4


def screens(table: pd.DataFrame, audit: Audit) -> tuple[str, pd.Series] | None:
    """The column that best tells trials from other rows, and which rows it shows to be none."""
    answered, fed = answers(table, audit.data) != "", has_feedback(table, audit.data)
    whole, found = answered & fed, {}
    if whole.all() or not whole.any():
        return None
    for name, column in others_of(table).items():
        if column[whole].nunique() > FEW or name in audit.data.rows:
            continue
        given, named = labels(column), bool(KIND_OF_ROW.search(name))
        kinds = pd.Series(given[whole].unique())
        foreign = [label for label in {*given.unique()} - {*kinds} if not TOO_SLOW.search(label)]
        flagged = given.isin(foreign)
        worded = parse_numbers(kinds[kinds != ""], None).isna().all()
        # Whatever records the answer is empty on a miss too, and a stimulus may only ever be missed.
        marks = named or (worded and len(kinds) <= 2 and (given[flagged] != "").any())
        if flagged.any() and marks and ((named and any(foreign)) or is_regular(flagged, table)):
            found[name] = (flagged.sum(), named, -len(kinds)), flagged
    best = max(found, key=lambda name: found[name][0], default=None)
    return None if best is None else (best, found[best][1])


def brief_training(given: pd.Series, sequence: pd.Series) -> pd.Series:
    """Longer training is the task's learning phase, or the name of a group."""
    training = given.isin([label for label in given.unique() if "train" in label])
    return training & (training.groupby(sequence).transform("mean") < BRIEF) if training.any() else training


def practice(table: pd.DataFrame, audit: Audit) -> tuple[str, pd.Series] | None:
    """A column that names some answered rows as practice, or that is filled only for practice."""
    answered = answers(table, audit.data) != ""
    sequence = sequence_numbers(table)
    for name, column in others_of(table).items():
        if name in audit.data.rows or (not PRACTICE.search(name) and column.nunique() > FEW):
            continue
        given = labels(column)
        flagged = given.isin([label for label in given.unique() if PRACTICE.search(label)])
        flagged |= brief_training(given, sequence)
        if PRACTICE.search(name) and not flagged.any():
            flagged = ~given.isin(NO) if given[given != ""].nunique() <= 2 else given != ""
            # A score from the practice stays on every row after it.
            if flagged[answered].mean() > 0.5 or flagged.groupby(sequence).last().any():
                continue
        if flagged[answered].any() and not flagged[answered].all():
            return name, flagged
    return None


def selection(table: pd.DataFrame, name: str, flagged: pd.Series) -> dict[str, list[str]]:
    """What `rows` needs to leave out the flagged rows."""
    column = others_of(table)[name][~flagged]
    return {name: sorted(column.where(labels(column) != "", "").unique())}


def check_rows(table: pd.DataFrame, audit: Audit) -> None:
    def doubt(kind: Doubt, name: str, flagged: pd.Series, what: str) -> None:
        line = as_yaml(audit.data.rows | selection(table, name, flagged))
        message = f"Rows whose {name} is {{}} {what} would count as trials. Set `rows: {line}`."
        audit.doubt(kind, table.assign(kind=others_of(table)[name])[flagged], message, "kind")

    if found := screens(table, audit):
        doubt("rows_without_trials", *found, "never hold a choice with its feedback, so they")
    if found := practice(table, audit):
        doubt("practice_rows", *found, "are practice, and")
    firsts = table.drop_duplicates("file")
    named = firsts["file"].map(lambda file: bool(PRACTICE.search(file)))
    if not named.all():
        message = (
            "The file is named like practice, and would count as trials. Leave it out of `path`, or "
            "list it in `exclude_files`."
        )
        audit.doubt("practice_rows", firsts[named], message)
    blank = (answers(table, audit.data) == "") & ~has_feedback(table, audit.data)
    if len(table) >= 2 * ENOUGH and blank.mean() >= 0.5 and not audit.findings.errors:
        message = (
            f"{blank.mean():.0%} of rows have neither choice nor feedback. Check `columns`, or select the "
            "trials with `rows`."
        )
        audit.doubt("rows_without_trials", table[blank], message)
