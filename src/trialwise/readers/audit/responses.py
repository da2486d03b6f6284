"""Whether the choices are choices, and the feedback is feedback."""

import re

import pandas as pd

from trialwise.readers.answers import FEEDBACK, answers, feedback, is_miss_code, response_times, timed
from trialwise.readers.audit.doubts import ENOUGH, Audit, as_yaml
from trialwise.readers.profiles import ANSWER_KEY, rises
from trialwise.readers.selection import OTHER, others_of
from trialwise.readers.values import MARKS, label_list, labels, parse_numbers


def check_feedback(answered: pd.DataFrame, audit: Audit) -> None:
    given = {role: feedback(answered, audit.data, role) for role in FEEDBACK if role in answered}
    if given and all(values.nunique() == 1 and values.iloc[0] for values in given.values()):
        role = next(iter(given))
        message = f"The feedback is always {{}}, so nothing can be learnt from it. Check `columns.{role}`."
        audit.doubt("implausible_reward", answered.head(1), message, role)
    for role, values in given.items():
        if rises(parse_numbers(values, audit.data.decimal), answered["subject"]):
            message = (
                f"The feedback only ever rises, like a clock or a running total. Check `columns.{role}`."
            )
            audit.doubt("implausible_reward", answered.head(1), message)


def check_copies(answered: pd.DataFrame, choices: pd.Series, audit: Audit) -> None:
    """A second record of the response is common and harmless. A copy of the right answer is not."""
    roles = answered.columns.intersection([*FEEDBACK, "best", "context", "second_choice"])
    keys = [OTHER + name for name in others_of(answered) if ANSWER_KEY.search(name)]
    for name in [*roles, *keys] if choices.nunique() > 1 else []:
        if labels(answered[name].head(100), MARKS).equals(choices.head(100)) and labels(
            answered[name], MARKS
        ).equals(choices):
            message = f"The choice equals {name.removeprefix(OTHER)} on every trial. Check `columns.choice`."
            audit.doubt("copied_choice", answered.head(1), message)
    if ANSWER_KEY.search(named := audit.data.columns.choice or ""):
        message = (
            f"The choice is taken from {named}, which is named like the right answer. Check `columns.choice`."
        )
        audit.doubt("copied_choice", answered.head(1), message)


def check_responses(table: pd.DataFrame, audit: Audit) -> None:
    choices = answers(table, audit.data)
    answered = table[choices != ""]
    if len(answered) >= ENOUGH:
        check_feedback(answered, audit)
    if len(answered) >= 2 * ENOUGH:
        check_copies(answered, choices[answered.index], audit)


def is_numbered(counts: pd.Series) -> bool:
    return {*counts.index} == {str(number) for number in range(1, len(counts) + 1)}


def may_be_poor_option(chosen: pd.Series, paid: pd.Series, counts: pd.Series) -> bool:
    """For a number that never pays, where no response times tell whether it is an answer.

    A code for a miss is mostly a third number after two options, or a fifth after four. People turn to an
    option after losing with another, but they miss trials whatever came before.
    """
    if chosen.sum() < 2 * ENOUGH or not is_numbered(counts):
        return False
    after = chosen.shift(-1, fill_value=False)
    return len(counts) % 2 == 0 or after[~chosen & ~paid].mean() > 5 * after[paid].mean()


def why_no_option(label: str, counts: pd.Series, paid: bool, in_time: bool | None) -> str | None:
    """`counts` has each label's trials, and `in_time` is None where the study has no response times."""
    others = counts.drop(label)
    commoner = "|".join(map(re.escape, others.index[others > counts[label]]))
    numbered = is_numbered(counts)
    if not paid and not (in_time and numbered):
        return "is never rewarded"
    if in_time is False:
        return "never has a response time within the others' range"
    if is_miss_code(label, counts):
        return "is a usual code for no response"
    if commoner and not numbered and re.fullmatch(rf"(?:{commoner})(?:\W*(?:{commoner}))+", label):
        return "looks like two key presses"
    if counts.sum() >= 2 * ENOUGH and counts[label] <= max(1 if numbered else 2, counts.mean() / 20):
        return f"is on only {counts[label]} of {counts.sum()} trials"
    return None


def check_options(table: pd.DataFrame, paid: pd.Series, audit: Audit) -> None:
    """For options that were found in the data, since a false one changes every probability."""
    choices = answers(table, audit.data)
    counts = choices[choices != ""].value_counts()
    if len(counts) > 2 and paid.any():
        check_labels(table, choices, counts, paid, audit)
    check_marks(table, counts, paid, audit)


def check_labels(
    table: pd.DataFrame, choices: pd.Series, counts: pd.Series, paid: pd.Series, audit: Audit
) -> None:
    times = response_times(table)
    for label in counts.index:
        chosen = choices == label
        in_time = timed(chosen, times) if times.notna().any() else None
        if why := why_no_option(label, counts, paid[chosen].any(), in_time):
            missed, options = as_yaml([*audit.data.missed, label]), as_yaml(sorted(counts.index))
            message = (
                f"The choice {{}} {why}. If it marks a miss, set `missed: {missed}`; if it is an option, set "
                f"`options: {options}`."
            )
            mild = in_time is None and may_be_poor_option(chosen, paid, counts)
            audit.findings.rows(
                "warning" if mild else "error", "unclear options", table[chosen].head(1), message, "choice"
            )


def check_marks(table: pd.DataFrame, counts: pd.Series, paid: pd.Series, audit: Audit) -> None:
    marks = labels(table["choice"], MARKS)
    for mark in {*marks.unique()} & (MARKS - {"na", *counts.index, *label_list(audit.data.missed)}):
        if paid[marks == mark].any():
            message = "The choice {} is rewarded, so it may be a key. List it under `options` or `missed`."
            audit.findings.rows("error", "unclear options", table[marks == mark].head(1), message, "choice")
