"""What a task makes of a table that `trialwise init` shows it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import pandas as pd

from trialwise.readers.guesses import CLUES, guess, numeric
from trialwise.readers.judge import Guess, Judge


class Match(IntEnum):
    """How well a table fits a task. The best match is proposed."""

    NONE = 0
    POSSIBLE = 1
    """It has what the task needs, but so do other tasks' tables."""
    DEFAULT = 2
    """For the one task that is proposed when nothing points to another."""
    LIKELY = 3
    """Its values are like this task's."""
    CERTAIN = 4
    """It has columns that only this task needs."""


class Proposal(NamedTuple):
    match: Match
    columns: dict[str, Guess]
    """By role. The user is asked to fill in a guess that is empty."""
    reason: str = ""
    """What points to the task, as in "the table has ..."."""
    design: Mapping[str, object] = {}
    """Keys of the study's `design` whose defaults do not suit the table."""


def feedback_roles(judge: Judge) -> list[str]:
    """For a task that takes amounts. A column of wins alone is more likely the reward."""
    return ["gain"] if guess(judge, "gain") and guess(judge, "loss") else ["reward", "gain"]


def pays(values: pd.Series, reward: pd.Series) -> bool:
    """Whether rewards go with these values, as they must with a schedule."""
    both = pd.concat([values, reward], axis=1).astype(float).dropna()
    return bool((both.nunique() > 1).all() and both.corr().iloc[0, 1] > 0.1)


def payoff_columns(judge: Judge, spellings: list[list[str]], arm: pd.Series, reward: str) -> Guess:
    """A column for each arm, named in one of these ways. `arm` is each trial's, from 0."""
    for patterns in spellings:
        if found := judge.guess_each(patterns, numeric):
            offered = [
                judge.numbers(name).reindex(arm.index[arm == i]) for i, name in enumerate(found.candidates[0])
            ]
            if pays(pd.concat(offered), judge.numbers(reward)):
                return found
    return Guess()


def needed_columns(judge: Judge, needs: list[list[str]], own: Mapping[str, Guess] = {}) -> dict[str, Guess]:
    """From each list, the first role that has a column. `own` holds a task's own guesses."""
    columns: dict[str, Guess] = {}
    for roles in needs:
        guesses = {role: own[role] if role in own else guess(judge, role) for role in roles}
        role = next((role for role in roles if guesses[role]), roles[0])
        columns[role] = guesses[role]
    if "gain" in columns and (loss := guess(judge, "loss")):
        columns["loss"] = loss
    return columns


def by_own_roles(columns: dict[str, Guess]) -> Proposal:
    """A table is a task's if it has a column that few other tasks have."""
    own = [role for role, found in columns.items() if found and role not in CLUES]
    match = (Match.CERTAIN if own else Match.POSSIBLE) if all(columns.values()) else Match.NONE
    return Proposal(match, columns, f"the table has a column for {', '.join(own or columns)}")
