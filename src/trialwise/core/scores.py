"""Scores that several tasks share."""

import pandas as pd

from trialwise.core.columns import SEQUENCE


def switch_rate(trials: pd.DataFrame, by: list[str]) -> pd.Series:
    """Bridges misses, and is smoothed by one switch and one stay. Each context has its own last choice."""
    answered = trials[trials["scored"]]
    within = [answered[name] for name in [*SEQUENCE, "context"] if name in answered]
    switched = answered["choice"].astype("Int64").groupby(within).diff() != 0
    grouped = switched.astype(float).groupby([answered[name] for name in by])
    return (grouped.sum() + 1) / (grouped.count() + 2)
