"""Labels of choices and feedback, as option numbers and rewards."""

import pandas as pd
from natsort import natsorted

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list, labels, parse_numbers

MISS_WORDS = [
    "none",
    "miss",
    "missed",
    "missing",
    "timeout",
    "no response",
    "no_response",
    "noresponse",
    "too slow",
]
YES = ["true", "t", "yes", "y", "win", "won", "correct", "reward", "rewarded", "present"]
NO = ["false", "f", "no", "n", "loss", "lose", "lost", "incorrect", "wrong", "error", "no reward", "absent"]
TRUTH = dict.fromkeys(YES, 1) | dict.fromkeys(NO, 0)


def answers(table: pd.DataFrame, data: Files) -> pd.Series:
    """The labels of the choices, empty where the response was missed."""
    given = labels(table["choice"])
    missed = set(label_list(data.missed)) | (set(MISS_WORDS) - set(label_list(data.options or [])))
    return given.where(~given.isin(missed), "")


def distinct(*columns: pd.Series) -> list[str]:
    return natsorted({label for column in columns for label in column.unique()} - {""})


def numbered(
    table: pd.DataFrame, given: pd.Series, options: list[str], name: str, findings: Findings
) -> pd.Series:
    number = given.map({label: i for i, label in enumerate(options, 1)}).astype("Int64")
    message = (
        f"The {name} {{}} is not one of {', '.join(options)}. Correct it, or describe the labels with "
        "`options`, `outcomes` or `missed`."
    )
    findings.rows(
        "error", "unknown label", table.assign(given=given)[number.isna() & (given != "")], message, "given"
    )
    return number


def rewards(table: pd.DataFrame, answered: pd.Series, data: Files, findings: Findings) -> pd.Series:
    """Feedback is one positive number against one that is not, or a pair of evident words."""
    given = labels(table["reward"]).where(answered, "")
    if data.rewards:
        reward = given.map(dict(zip(label_list(list(data.rewards)), data.rewards.values(), strict=True)))
    else:
        amount = parse_numbers(given, data.decimal).fillna(given.map(TRUTH))
        good, bad = amount.where(amount > 0), amount.where(amount <= 0)
        evident = (good == good.min()) | (bad == bad.groupby(table["file"]).transform("first"))
        reward = (amount > 0).astype(float).where(evident)
    message = (
        "The feedback {} is not clearly a reward or its absence (the data hold"
        f" {', '.join(distinct(given)[:8])}). Say what each value means, as in `rewards: {{10: 1, 0: 0, -5:"
        " 0}`."
    )
    findings.rows("error", "unclear feedback", table[reward.isna() & (given != "")], message, "reward")
    message = "A choice has no feedback. Fill it in, or empty the choice to make the trial a miss."
    findings.rows("error", "missing feedback", table[answered & (given == "")], message)
    return reward.astype("Int64")


def choices_and_feedback(
    table: pd.DataFrame, options: list[str], data: Files, findings: Findings
) -> pd.DataFrame:
    """`choice`, `choice_label` and `reward`, and `correct` if the table has outcomes."""
    given = answers(table, data)
    choice = numbered(table, given, options, "choice", findings)
    found = pd.DataFrame({"choice": choice, "choice_label": given.where(choice.notna())})
    if "outcome" in table:
        outcome = labels(table["outcome"])
        found["correct"] = numbered(table, outcome, label_list(data.outcomes or options), "outcome", findings)
        found["reward"] = (choice == found["correct"]).astype("Int64")
        message = "A choice has no outcome. Fill it in, or empty the choice to make the trial a miss."
        findings.rows("error", "missing feedback", table[choice.notna() & (outcome == "")], message)
    if "reward" in table:
        found["reward"] = rewards(table, choice.notna(), data, findings)
    return found


def report_contradictions(trials: pd.DataFrame, findings: Findings) -> None:
    contradicted = ((trials["choice"] == trials["correct"]) != (trials["reward"] == 1)).fillna(False)
    message = "The feedback contradicts the correct answer. Models learn from the feedback that was given."
    findings.rows("warning", "feedback contradicts the task", trials[contradicted], message)
