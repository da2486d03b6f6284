"""Labels of choices and feedback, as option numbers and rewards."""

import pandas as pd
from natsort import natsorted

from trialwise.readers.answers import answers, feedback
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list, labels, numbers, parse_numbers

YES = ["true", "t", "yes", "y", "win", "won", "correct", "reward", "rewarded", "present"]
NO = ["false", "f", "no", "n", "loss", "lose", "lost", "incorrect", "wrong", "error", "no reward", "absent"]
TRUTH = dict.fromkeys([*YES, "+"], 1) | dict.fromkeys([*NO, "-"], 0)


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


def evident_rewards(table: pd.DataFrame, given: pd.Series, data: Files) -> pd.Series:
    """Feedback is one positive number against one that is not, or a pair of evident words."""
    if data.rewards:
        meanings = dict(zip(label_list(list(data.rewards)), data.rewards.values(), strict=True))
        return given.map(meanings).astype(float)
    amount = parse_numbers(given, data.decimal).fillna(given.map(TRUTH))
    good, bad = amount.where(amount > 0), amount.where(amount <= 0)
    evident = (good == good.min()) | (bad == bad.groupby(table["file"]).transform("first"))
    return (amount > 0).astype(float).where(evident)


def points_of(table: pd.DataFrame, answered: pd.Series, data: Files, findings: Findings) -> pd.Series:
    """`gain` less `loss`, whichever sign losses are written with, or else `reward`. One may be left empty."""
    roles = [role for role in ("gain", "loss") if role in table] or ["reward"]
    text = table.assign(**{role: table[role].where(answered, "") for role in roles})
    amounts = pd.DataFrame({role: numbers(text, role, f"The {role}", data, findings) for role in roles})
    message = "A choice has no feedback. Fill it in, or empty the choice to make the trial a miss."
    findings.rows(
        "error", "missing feedback", table[answered & (text[roles].apply(labels) == "").all(axis=1)], message
    )
    if "loss" in amounts:
        amounts["loss"] = -amounts["loss"].abs()
    return amounts.sum(axis=1, min_count=1)


def rewards(table: pd.DataFrame, answered: pd.Series, data: Files, findings: Findings) -> pd.Series:
    given = feedback(table, data, "reward").where(answered, "")
    reward = evident_rewards(table, given, data)
    message = (
        "The feedback {} is not clearly a reward or its absence (the data hold"
        f" {', '.join(distinct(given)[:8])}). Say what each value means, as in `rewards: {{10: 1, 0: 0, -5:"
        " 0}`."
    )
    findings.rows("error", "unclear feedback", table[reward.isna() & (given != "")], message, "reward")
    message = "A choice has no feedback. Fill it in, or empty the choice to make the trial a miss."
    findings.rows("error", "missing feedback", table[answered & (given == "")], message)
    return reward


def choices_and_feedback(
    table: pd.DataFrame, options: list[str], data: Files, findings: Findings
) -> pd.DataFrame:
    """`choice`, `choice_label` and `reward`, and `correct` if the table has outcomes."""
    given = answers(table, data)
    choice = numbered(table, given, options, "choice", findings)
    found = pd.DataFrame({"choice": choice, "choice_label": given.where(choice.notna())})
    if "outcome" in table:
        outcome = feedback(table, data, "outcome")
        found["correct"] = numbered(table, outcome, label_list(data.outcomes or options), "outcome", findings)
        found["reward"] = (choice == found["correct"]).astype(float)
        message = "A choice has no outcome. Fill it in, or empty the choice to make the trial a miss."
        findings.rows("error", "missing feedback", table[choice.notna() & (outcome == "")], message)
    if "reward" in table:
        found["reward"] = rewards(table, choice.notna(), data, findings)
    return found


def report_contradictions(trials: pd.DataFrame, findings: Findings) -> None:
    contradicted = ((trials["choice"] == trials["correct"]) != (trials["reward"] == 1)).fillna(False)
    message = "The feedback contradicts the correct answer. Models learn from the feedback that was given."
    findings.rows("warning", "feedback contradicts the task", trials[contradicted], message)
