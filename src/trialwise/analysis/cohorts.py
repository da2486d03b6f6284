"""Who is in the study: exclusions by reason and group, and demographics by sample and group."""

import pandas as pd

from trialwise.core.columns import EVERYONE, NO_GROUP, members
from trialwise.core.exclusions import REASON_SEPARATOR

MOST_LEVELS = 12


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
