"""Arms, contexts and schedules."""

import numpy as np
import pandas as pd

from trialwise import limits
from trialwise.core.decoding import levels_of, require
from trialwise.core.feedback import Feedback, expected_rewards, feedback, with_reward
from trialwise.core.responses import answers, distinct, evident_rewards, numbered
from trialwise.core.timeline import Category
from trialwise.errors import InputError
from trialwise.readers.audit.doubts import Audit
from trialwise.readers.audit.responses import check_options
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list, labels, numbers


def find_arms(given: pd.Series) -> list[str]:
    """Small whole numbers are positions, so an arm that nobody chose still counts."""
    found = distinct(given)
    if found and all(len(label) == 1 and label.isdigit() for label in found):
        return [str(arm) for arm in range(min(int(found[0]), 1), int(found[-1]) + 1)]
    return found


def question_arms(
    table: pd.DataFrame, trials: pd.DataFrame, arms: list[str], data: Files, findings: Findings
) -> None:
    """Refuse labels that may not be arms at all, since a false arm changes every probability."""
    known = len(findings.errors)
    gained = trials["points" if "points" in trials and trials["points"].max() > 0 else "reward"] > 0
    check_options(table, gained.fillna(False), Audit(data, findings))
    if len(arms) < 3 or len(findings.errors) > known:
        return
    if unused := [arm for arm in arms if arm not in trials["choice_label"].unique()]:
        message = (
            f"Nobody chose arm {', '.join(unused)} of {', '.join(arms)}. List the real arms as `options`, and"
            " any code for no response under `missed`."
        )
        findings.add("error", "unclear arms", message)
    by_subject = trials.groupby(table["subject"])["choice"]
    if not ((by_subject.min() == 1) & (by_subject.max() == len(arms))).any():
        message = (
            f"Nobody chose both {arms[0]} and {arms[-1]}, so subjects may be coded differently, such as from"
            " 0 and from 1. Code them alike, or confirm the arms with `options`."
        )
        findings.add("error", "unclear arms", message)


def schedule(
    table: pd.DataFrame,
    arms: list[str],
    paid: Feedback,
    stated: list[float] | None,
    data: Files,
    findings: Findings,
) -> dict[str, pd.Series | float]:
    """`payoff_<arm>` where those are known, and `best` where the data name the best arm of each trial."""
    for key, given in {"columns.payoffs": data.columns.payoffs, "design.payoffs": stated}.items():
        if given and len(given) != len(arms):
            raise InputError(f"`{key}` needs one entry for each of the {len(arms)} arms ({', '.join(arms)}).")
    found: dict[str, pd.Series | float] = {}
    if data.columns.payoffs:
        means = expected_rewards(table, paid, data, findings)
        found = {f"payoff_{arm}": means[role] for arm, role in enumerate(means, 1)}
        best = pd.Series(means.fillna(-np.inf).to_numpy().argmax(axis=1) + 1, table.index, "Int64")
        found["best"] = best.where(means.max(axis=1) > means.min(axis=1))
    elif "best" in table:
        found["best"] = numbered(table, labels(table["best"]), arms, "best arm", findings)
    elif stated:
        found = {f"payoff_{arm}": chance for arm, chance in enumerate(stated, 1)}
    return found


def shown_for_other(table: pd.DataFrame, paid: Feedback, data: Files, findings: Findings) -> pd.Series:
    if paid.graded or (paid.points is not None and paid.points.nunique() == 2):
        return paid.scaled(numbers(table, "other_reward", "The other arm's reward", data, findings))
    given = labels(table["other_reward"])
    found = evident_rewards(table, given, data)
    message = "The other arm's reward is {}, which is not coded like the chosen arm's. Correct or empty it."
    findings.rows("error", "unclear feedback", table[found.isna() & (given != "")], message, "other_reward")
    return found


def decode(table: pd.DataFrame, data: Files, payoffs: list[float] | None, findings: Findings) -> pd.DataFrame:
    table = with_reward(table)
    given = answers(table, data)
    arms = label_list(data.options) if data.options else find_arms(given)
    if not 2 <= len(arms) <= limits.ARMS:
        raise InputError(
            f"The choices have {len(arms)} labels ({', '.join(arms[:8])}), but a bandit has 2 to"
            f" {limits.ARMS} arms. Check `columns.choice`, or list the arms as `options`."
        )
    choice = numbered(table, given, arms, "choice", findings)
    paid = feedback(table, choice.notna(), data, findings)
    trials = pd.DataFrame(
        {"choice": choice, "choice_label": given.where(choice.notna()), "reward": paid.reward}
    )
    trials = trials.assign(scored=choice.notna(), options=len(arms))
    if paid.points is not None:
        trials["points"] = paid.points
    if not data.options:
        question_arms(table, trials, arms, data, findings)
    if paid.graded:
        trials["graded"] = True
    if "context" in table:
        shown = labels(table["context"])
        contexts = levels_of(Category("context", "contexts"), shown)
        require(table, choice.notna() & (shown == ""), "context", findings)
        trials = trials.assign(
            context=numbered(table, shown, contexts, "context", findings), contexts=len(contexts)
        )
    if "other_reward" in table:
        if len(arms) > 2:
            raise InputError(f"`columns.other_reward` suits two arms, but there are {len(arms)}. Remove it.")
        trials["other_reward"] = shown_for_other(table, paid, data, findings)
    return trials.assign(**schedule(table, arms, paid, payoffs, data, findings))
