"""Bandits: any number of arms, each paying or not."""

import pandas as pd

from trialwise import limits
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list
from trialwise.tasks.responses import answers, choices_and_feedback, distinct
from trialwise.tasks.settings import Design


def find_arms(given: pd.Series) -> list[str]:
    """Small whole numbers are positions, so an arm that nobody chose still counts."""
    found = distinct(given)
    if found and all(len(label) == 1 and label.isdigit() for label in found):
        return [str(arm) for arm in range(min(int(found[0]), 1), int(found[-1]) + 1)]
    return found


def question_arms(table: pd.DataFrame, trials: pd.DataFrame, arms: list[str], findings: Findings) -> None:
    """Refuse labels that may not be arms at all, since a false arm changes every probability."""
    if len(arms) < 3:
        return
    used = trials.groupby("choice_label")["reward"].max()
    for position, arm in enumerate(arms, 1):
        if arm not in used.index:
            message = f"Nobody chose arm {arm} of {', '.join(arms)}. List the real arms as `options`."
            findings.add("error", "unclear arms", message)
        elif pd.notna(used[arm]) and used[arm] == 0 and arm != str(position):
            message = (
                "The choice {} is never rewarded. If it marks a miss, add it to `missed`; if not, set"
                " `options`."
            )
            findings.rows(
                "error", "unclear arms", table[trials["choice_label"] == arm].head(1), message, "choice"
            )
    by_subject = trials.groupby(table["subject"])["choice"]
    if not ((by_subject.min() == 1) & (by_subject.max() == len(arms))).any():
        message = (
            f"Nobody chose both {arms[0]} and {arms[-1]}, so subjects may be coded differently, such as from"
            " 0 and from 1. Code them alike, or confirm the arms with `options`."
        )
        findings.add("error", "unclear arms", message)


def decode(table: pd.DataFrame, data: Files, design: Design, findings: Findings) -> pd.DataFrame:
    arms = label_list(data.options) if data.options else find_arms(answers(table, data))
    if not 2 <= len(arms) <= limits.ARMS:
        raise InputError(
            f"The choices have {len(arms)} labels ({', '.join(arms[:8])}), but a bandit has 2 to"
            f" {limits.ARMS} arms. Check `columns.choice`, or list the arms as `options`."
        )
    trials = choices_and_feedback(table, arms, data, findings)
    if not data.options:
        question_arms(table, trials, arms, findings)
    if design.payoffs and len(design.payoffs) != len(arms):
        raise InputError(f"`design.payoffs` needs one value for each of the {len(arms)} arms.")
    pooled = (
        trials.groupby("choice")["reward"].mean().reindex(range(1, len(arms) + 1)).astype(float).fillna(0.5)
    )
    payoffs = {f"payoff_{arm}": chance for arm, chance in enumerate(design.payoffs or pooled, 1)}
    return trials.assign(scored=trials["choice"].notna(), **payoffs)


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Accuracy is the share of all trials that were rewarded."""
    return trials["reward"].fillna(0).astype(float).groupby(trials["subject"]).mean().to_frame("accuracy")
