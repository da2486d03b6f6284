"""Feedback as the `points` that were recorded, and as a `reward` from 0 to 1."""

from typing import NamedTuple

import pandas as pd

from trialwise.core.decoding import require
from trialwise.core.responses import evident_rewards, points_of, rewards
from trialwise.readers import answers
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import numbers, parse_numbers

STRAY = 0.01
"""A third value that is rarer than this is more likely a code or a slip than an amount."""


class Feedback(NamedTuple):
    reward: pd.Series
    points: pd.Series | None = None
    graded: bool = False

    def scaled(self, amounts: pd.Series) -> pd.Series:
        """Other amounts on the scale of `reward`."""
        if self.points is None or self.points.nunique() < 2:
            return amounts
        return (amounts - self.points.min()) / (self.points.max() - self.points.min())


def are_amounts(points: pd.Series) -> bool:
    shares = points.value_counts(normalize=True)
    return set(shares.index) != {1, 2} if len(shares) == 2 else shares.iloc[2:].sum() >= STRAY


def feedback(table: pd.DataFrame, answered: pd.Series, data: Files, findings: Findings) -> Feedback:
    if "gain" in table:
        points = points_of(table, answered, data, findings)
    else:
        given = answers.feedback(table, data, "reward").where(answered, "")
        points, numeric = parse_numbers(given, data.decimal), not data.rewards
        numeric &= points[given != ""].notna().mean() > 0.5
        if (
            not numeric
            or evident_rewards(table, given, data)[given != ""].notna().all()
            or not are_amounts(points)
        ):
            reward = rewards(table, answered, data, findings)
            return Feedback(reward, points if numeric and not points.equals(reward) else None)
        points = numbers(
            table.assign(reward=table["reward"].where(answered, "")), "reward", "The reward", data, findings
        )
        require(table, answered & (given == ""), "feedback", findings)
    found = Feedback(1.0 * (points > 0).where(points.notna()).astype(float), points, points.nunique() > 2)
    return found._replace(reward=found.scaled(points)) if points.nunique() > 1 else found
