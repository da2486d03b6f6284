"""The two choices, the state between them, and which transitions are the common ones."""

import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.decoding import levels_of
from trialwise.core.feedback import expected_rewards, feedback, with_reward
from trialwise.core.responses import answers, distinct, numbered
from trialwise.core.timeline import Category, Choice
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files


def made(table: pd.DataFrame, role: str, data: Files) -> pd.Series:
    """The labels, without misses. A negative code beside positive ones is a miss too."""
    given = answers(table.assign(choice=table[role]), data)
    found = distinct(given)
    negative = [label for label in found if label.startswith("-") and label[1:].isdigit()]
    return given.mask(given.isin(negative), "") if len(found) - len(negative) >= 2 else given


def second_stage(table: pd.DataFrame, data: Files, findings: Findings) -> tuple[pd.Series, pd.Series]:
    """The state, and the choice in it. Four labels stand for the first state's two and then the second's."""
    given = made(table, "second_choice", data)
    four = (given[given != ""].value_counts(normalize=True) > 0.02).sum() > 2
    if "state" not in table and not four:
        raise InputError(
            "`columns.second_choice` holds two labels, so it does not tell which state was reached. Name that"
            " column as `columns.state`."
        )
    levels = levels_of(Choice("second_choice", 4 if four else 2), given)
    option = numbered(table, given, levels, "second choice", findings)
    if "state" not in table:
        return (option + 1) // 2, 2 - option % 2
    reached = made(table, "state", data).where(given != "", "")
    message = "A second choice has no state. Fill it in, or empty the choice to make the trial a miss."
    findings.rows("error", "missing state", table[(given != "") & (reached == "")], message)
    state = numbered(table, reached, levels_of(Category("state", 2), reached), "state", findings)
    if not four:
        return state, option
    # Stimuli may belong to other states for other people.
    within = option.astype(float).groupby([*(table[name] for name in SEQUENCE), state]).rank(method="dense")
    findings.rows("error", "unknown label", table[within > 2], "This is a third second choice in one state.")
    paired = ((option + 1) // 2 == state).dropna().all()
    return state, 2 - option % 2 if paired else within.astype("Int64")


def decode(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    table = with_reward(table)
    given = made(table, "choice", data)
    choice = numbered(table, given, levels_of(Choice("choice", 2), given, data.options), "choice", findings)
    state, second = second_stage(table, data, findings)
    scored = choice.notna() & second.notna() & state.notna()
    paid = feedback(table, scored, data, findings)
    trials = pd.DataFrame({"choice": choice, "choice_label": given, "state": state, "second_choice": second})
    trials = trials.where(scored).assign(reward=paid.reward, scored=scored)
    straight = (2.0 * (choice == state) - 1).astype(float).where(scored, 0)
    lead = straight.groupby([table[name] for name in SEQUENCE]).transform("sum")
    trials["leads_to"] = 1 + (lead.where(lead != 0, straight.sum()) < 0)
    if paid.graded:
        trials["graded"] = True
    if data.columns.payoffs:
        if len(data.columns.payoffs) != 4:
            raise InputError(
                "`columns.payoffs` needs four columns: the first state's two, then the second's."
            )
        means = expected_rewards(table, paid, data, findings)
        trials = trials.join(means.set_axis([f"payoff_{arm}" for arm in range(1, 5)], axis=1))
    return trials
