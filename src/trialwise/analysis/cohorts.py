"""The study's cohorts: who was excluded, who is in each, and the task's standard curves in each."""

import pandas as pd

from trialwise.core.columns import EVERYONE, NO_GROUP, cohorts_of, members
from trialwise.core.exclusions import REASON_SEPARATOR
from trialwise.core.task import Task

MOST_LEVELS, BATCHES = 12, 20


def exclusions(subjects: pd.DataFrame) -> pd.DataFrame:
    """`subjects` counts everyone to whom a reason applies; `first_reason` counts each person once."""
    group = subjects["group"].fillna(NO_GROUP) if "group" in subjects else EVERYONE
    reasons = subjects["exclusion_reason"].astype("str").fillna("included").str.split(REASON_SEPARATOR)
    table = pd.DataFrame({"group": group, "reason": reasons}).explode("reason")
    table["first"] = ~table.index.duplicated()
    return table.groupby(["group", "reason"])["first"].agg(subjects="size", first_reason="sum").reset_index()


def demographics(subjects: pd.DataFrame, samples: list[str]) -> pd.DataFrame:
    """Age, and every category, for each sample and each group in it."""
    text = subjects.select_dtypes("string").drop(
        columns=["subject", "exclusion_reason", "group"], errors="ignore"
    )
    rows = []
    for sample in samples:
        people = members(subjects, sample)
        grouped = "group" in people and people["group"].nunique() > 1
        for group, own in [(EVERYONE, people), *(people.groupby("group") if grouped else [])]:
            rows.append((sample, group, "subjects", "", len(own), None, None))
            if "age" in own and "age" not in text:
                rows.append(
                    (sample, group, "age", "", own["age"].count(), own["age"].mean(), own["age"].std())
                )
            for name in text.columns[text.nunique() <= MOST_LEVELS]:
                counts = own[name].fillna("missing").value_counts().sort_index()
                rows += [(sample, group, name, level, count, None, None) for level, count in counts.items()]
    return pd.DataFrame(rows, columns=["sample", "group", "covariate", "level", "n", "mean", "sd"])


def task_curves(task: Task, trials: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    """The task's standard curves in each cohort, over its pooled trials.

    The standard error comes from the spread between batches of people, since a task scores one set of trials
    at a time. In a small cohort, each batch is one person.
    """
    scored, tables = trials[trials["scored"]], []

    def curves(own: pd.DataFrame) -> pd.Series:
        found = {name: x for name, x in task.signatures(own).items() if name in task.curves}
        return pd.concat(found, names=["statistic", "x"]).astype(float) if found else pd.Series()

    for cohort, own in scored.groupby(cohorts_of(scored, group)) if task.curves else []:
        if len(whole := curves(own)):
            batches = (curves(batch) for _, batch in own.groupby(pd.factorize(own["subject"])[0] % BATCHES))
            apart = pd.concat([whole[:0], *batches]).groupby(level=[0, 1])
            table = pd.DataFrame({"mean": whole, "sem": apart.sem(), "count": apart.count()}, whole.index)
            tables.append(table.reset_index().assign(cohort=cohort))
    columns = ["cohort", "statistic", "x", "mean", "sem", "count"]
    return pd.concat(tables)[columns] if tables else pd.DataFrame(columns=columns)
