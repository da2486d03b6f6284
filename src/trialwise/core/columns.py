"""The trial table that every task decodes to. A task adds columns of its own.

subject, session   text; together they name a sequence
trial              as in the file
choice             the option, from 1; missing if the response was missed
reward             a number; 1 or 0 where the feedback is right or wrong
scored             whether the trial enters likelihoods
restart            if the config names one: a number that changes where the learner starts afresh
extra_<name>       each column of `columns.extra`
"""

import pandas as pd

SEQUENCE = ["subject", "session"]
EVERYONE, NO_GROUP = "all subjects", "no group"


def runs_of(trials: pd.DataFrame, *more: str) -> list[pd.Series]:
    """What to group by, for the stretches of trials over which a learner keeps its state."""
    return [trials[name] for name in [*SEQUENCE, "restart", *more] if name in trials]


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


def cohort_name(group: str, condition: str | None) -> str:
    """Of a group in one condition."""
    return group if pd.isna(condition) else str(condition) if group == EVERYONE else f"{group}, {condition}"


def cohorts_of(rows: pd.DataFrame, group: pd.Series) -> pd.Series:
    """The cohort of each row, from its `subject` and any `condition`."""
    keys = rows.reindex(columns=["condition"]).assign(group=rows["subject"].map(group))
    distinct = keys.drop_duplicates()
    names = distinct.assign(
        cohort=list(map(cohort_name, distinct["group"], distinct["condition"], strict=True))
    )
    return keys.merge(names, how="left")["cohort"].set_axis(rows.index)
