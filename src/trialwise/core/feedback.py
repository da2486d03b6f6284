"""Feedback as the `points` that were recorded, and as a `reward` from 0 to 1."""

from typing import NamedTuple

import pandas as pd

from trialwise.core.decoding import require
from trialwise.core.responses import evident_rewards, points_of, rewards
from trialwise.errors import InputError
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


def with_reward(table: pd.DataFrame) -> pd.DataFrame:
    """A column called `outcome` is the reward, if nothing else is."""
    return table if "reward" in table or "gain" in table else table.rename(columns={"outcome": "reward"})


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


def expected_rewards(table: pd.DataFrame, paid: Feedback, data: Files, findings: Findings) -> pd.DataFrame:
    """From `columns.payoffs`, which hold amounts, chances or percentages."""
    roles = [f"payoffs{k}" for k in range(len(data.columns.payoffs or []))]
    given = pd.DataFrame({role: numbers(table, role, "A payoff", data, findings) for role in roles})
    require(table, paid.reward.notna() & given.isna().any(axis=1), "payoff for some arm", findings)
    values, points = given.stack().dropna(), paid.reward if paid.points is None else paid.points
    if paid.graded:
        chances = values.between(0, 1).all() and points.max() - points.min() > 2
        return given * paid.reward[paid.reward > 0].mean() if chances else given.apply(paid.scaled)
    if values.isin(points.dropna().unique()).all():
        return given.apply(paid.scaled)
    if not values.between(0, 100).all():
        raise InputError(
            "`columns.payoffs` should hold each arm's chance of reward or the amount that it pays, but runs"
            f" from {values.min():g} to {values.max():g}. Check that these are the right columns."
        )
    return given / (100 if values.max() > 1 else 1)


def amounts(table: pd.DataFrame, answered: pd.Series, data: Files, findings: Findings) -> pd.DataFrame:
    """`points` and `reward`, for a task whose feedback is always an amount."""
    points = points_of(table, answered, data, findings)
    return pd.DataFrame({"reward": Feedback(points, points).scaled(points), "points": points})
