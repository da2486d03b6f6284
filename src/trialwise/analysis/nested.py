"""Likelihood-ratio tests of each model against those that add one or two parameters to it."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from trialwise.core.columns import SEQUENCE, groups_of
from trialwise.core.model import Model
from trialwise.core.nesting import contains, duplicates
from trialwise.inference.separate import estimates

LEVEL = 0.05


def nested_pairs(models: list[Model]) -> list[tuple[Model, Model]]:
    copies = duplicates(models)
    distinct = [model for model in models if model.name not in copies]
    return [
        (a, b)
        for a in distinct
        for b in distinct
        if len(b.ranges) - len(a.ranges) in (1, 2) and contains(b, a)
    ]


def nested_tests(fits: pd.DataFrame, subjects: pd.DataFrame, models: list[Model]) -> dict[str, pd.DataFrame]:
    """A subject's sessions are tested together, and each has a degree of freedom for each added parameter."""
    totals = fits.groupby(["model", "subject"])["log_lik"].agg(["sum", "size"])
    sequences, tests, shifts = fits[SEQUENCE].drop_duplicates(), [], []
    for small, large in nested_pairs(models):
        pair = {"simpler": small.name, "model": large.name}
        below, above = totals.loc[small.name], totals.loc[large.name]
        heights = {"log_lik_simpler": below["sum"], "log_lik": above["sum"]}
        df = above["size"] * (len(large.ranges) - len(small.ranges))
        p = chi2.sf(2 * (above["sum"] - below["sum"]), df)
        tests.append(pd.DataFrame(pair | heights).assign(group=groups_of(subjects), df=df, p=p).reset_index())
        before = dict(zip(small.parameters, estimates(small, fits, sequences).T, strict=True))
        for name, after in zip(large.parameters, estimates(large, fits, sequences).T, strict=True):
            if name in before:
                moved = after - before[name]
                shifts.append(
                    pair
                    | {
                        "parameter": name,
                        "median_shift": np.median(moved),
                        "median_distance": np.median(np.abs(moved)),
                    }
                )
    table = pd.concat(tests) if tests else pd.DataFrame(columns=["subject", "simpler", "model", "group", "p"])
    counts = (table["p"] < LEVEL).groupby([table["simpler"], table["model"], table["group"]], sort=False)
    return {
        "likelihood_ratios": table,
        "likelihood_ratio_counts": counts.agg(subjects="size", significant="sum").reset_index(),
        "nested_shifts": pd.DataFrame(
            shifts, columns=["simpler", "model", "parameter", "median_shift", "median_distance"]
        ),
    }
