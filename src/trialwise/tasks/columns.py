"""The trial table that every task decodes to.

subject, session   text; together they name a sequence
trial              as in the file
choice             the option, from 1; missing if the response was missed
reward             1 or 0
scored             whether the trial enters likelihoods
correct            card sorting and weather: the option that would have been rewarded
key_<dimension>    card sorting: the key that the card matches on that dimension
pattern            weather: the cues shown, as a number whose lowest bit is the first cue
payoff_<arm>       bandits: that arm's chance of reward
"""

import numpy as np
import pandas as pd

SEQUENCE = ["subject", "session"]
EVERYONE, NO_GROUP = "all subjects", "no group"
DIMENSIONS = ["colour", "shape", "number"]
KEYS = [f"key_{dimension}" for dimension in DIMENSIONS]


def task_of(trials: pd.DataFrame) -> str:
    return "wcst" if KEYS[0] in trials else "wpt" if "pattern" in trials else "bandit"


def option_count(trials: pd.DataFrame) -> int:
    arms = sum(column.startswith("payoff_") for column in trials)
    return {"wcst": 4, "wpt": 2, "bandit": arms}[task_of(trials)]


def payoffs(trials: pd.DataFrame) -> np.ndarray:
    """Each option's chance of reward on each trial."""
    if task_of(trials) == "bandit":
        return trials.filter(regex="^payoff_").to_numpy(float)
    correct = trials["correct"].to_numpy(float, na_value=0)
    return (correct[:, None] == np.arange(1, option_count(trials) + 1)).astype(float)


def accuracy_column(subjects: pd.DataFrame) -> str:
    return "wcst_accuracy" if "wcst_accuracy" in subjects else "accuracy"


def members(subjects: pd.DataFrame, sample: str = "all") -> pd.DataFrame:
    return subjects[subjects["included" if sample == "all" else f"sample_{sample}"]]


def trials_of(trials: pd.DataFrame, subjects: pd.DataFrame, sample: str = "all") -> pd.DataFrame:
    return trials[trials["subject"].isin(members(subjects, sample)["subject"])]


def groups_of(subjects: pd.DataFrame) -> pd.Series:
    """Each included subject's group, by id. A study without groups has one."""
    included = members(subjects).set_index("subject")
    return (
        included["group"].fillna(NO_GROUP)
        if "group" in included
        else pd.Series(EVERYONE, included.index, name="group")
    )
