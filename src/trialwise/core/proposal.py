"""What a task makes of a table that `trialwise init` shows it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from trialwise.readers.guesses import CLUES, guess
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
    hints: tuple[str, ...] = ()
    """Comments for the config."""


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
