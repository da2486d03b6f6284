"""May the Navon task's global and local accuracy be merged into one score?"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from trialwise.analysis.association import associate

LEVELS = ["global", "local", "none"]
MERGE_ABOVE = 0.5


def compress(subjects: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Empty if the study has no Navon task."""
    accuracy = (
        subjects.reindex(columns=[f"navon_level_{level}" for level in LEVELS])
        .set_axis(LEVELS, axis=1)
        .dropna()
    )
    rows = []
    for first, second in combinations(LEVELS if len(accuracy) > 2 else [], 2):
        x, y = accuracy[first], accuracy[second]
        row: dict = {"first": first, "second": second, "verdict": ""} | associate(x, y, rng)
        row |= {"paired_p": stats.ttest_rel(x, y).pvalue, "unpaired_p": stats.ttest_ind(x, y).pvalue}
        if second == "local" and np.isnan([row["r"], row["paired_p"]]).any():
            row["verdict"] = "There are too few people, or too little variation, to judge merging."
        elif second == "local":
            alike = row["r"] >= MERGE_ABOVE and row["paired_p"] >= 0.05
            row["verdict"] = (
                f"{'Merging is supported' if alike else 'Merging is not supported'}: global and local"
                f" accuracy correlate at {row['r']:.2f}, and their means give a paired p of"
                f" {row['paired_p']:.2g}. The rule is r of at least {MERGE_ABOVE} and p of at least 0.05."
            )
        rows.append(row)
    return pd.DataFrame(
        rows, columns=["first", "second", "n", "r", "paired_p", "unpaired_p", "mutual_information", "verdict"]
    )
