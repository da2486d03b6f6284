"""A table is of Iowa gambling if two of four options gain more, and some losses exceed every gain."""

import pandas as pd

from trialwise.core.proposal import Match, Proposal, feedback_roles, needed_columns
from trialwise.readers.judge import Judge

REASON = "two of four decks gain more than the others, and some losses exceed every gain"


def propose(judge: Judge, unit: float) -> Proposal:
    columns = needed_columns(judge, [["choice"], feedback_roles(judge)])
    amounts = {role: judge.numbers(found.first) for role, found in columns.items() if found.first}
    gain = amounts.get("gain", amounts.get("reward", pd.Series(dtype=float)))
    loss = amounts["loss"].abs() if "loss" in amounts else -gain
    usual = gain[gain > 0].groupby(judge.labels.get(judge.choice, judge.files)).median()
    if not judge.choice or len(usual) != 4:
        return Proposal(Match.NONE, columns)
    _, smaller, larger, largest = sorted(usual)
    fits = larger > 1.3 * smaller and loss.max() > 1.2 * gain.max()
    design = {} if 0.5 <= largest / unit <= 2 else {"unit": float(largest)}
    return Proposal(Match.LIKELY if fits else Match.NONE, columns, REASON, design=design)
