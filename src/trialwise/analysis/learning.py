"""Learning curves and their tests. A subject's sessions are averaged first."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from trialwise.analysis.anova import anova
from trialwise.core.columns import EVERYONE, SEQUENCE, groups_of
from trialwise.core.task import Task

MOST_PAIRED_BLOCKS = 50


def by_subject(values: pd.Series, trials: pd.DataFrame, size: int) -> pd.DataFrame:
    """Subjects x blocks of `size` trials."""
    block = (trials.groupby(SEQUENCE).cumcount() // size + 1).rename("x")
    return values.groupby([trials["subject"], block]).mean().unstack()


def curve(scores: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    return scores.groupby(group).agg(["mean", "sem", "count"]).stack("x").dropna(subset="mean").reset_index()


def against(values: pd.Series, null: float) -> dict:
    values = values.dropna()
    if values.nunique() < 2 or np.isnan(null):
        return {"n": len(values), "mean": values.mean()} | dict.fromkeys(["t", "p", "cohen_d"], np.nan)
    test = stats.ttest_1samp(values, null)
    size = (values.mean() - null) / values.std()
    return {"n": len(values), "mean": values.mean(), "t": test.statistic, "p": test.pvalue, "cohen_d": size}


def slopes(scores: pd.DataFrame) -> pd.Series:
    x = scores * 0 + scores.columns.to_numpy(float)
    x = x.sub(x.mean(axis=1), axis=0)
    return (x * scores).sum(axis=1) / (x**2).sum(axis=1)


def learning(task: Task, trials: pd.DataFrame, subjects: pd.DataFrame, size: int) -> dict[str, pd.DataFrame]:
    group, accurate = groups_of(subjects), task.accurate(trials)
    scores = {"trial": by_subject(accurate, trials, 1), "block": by_subject(accurate, trials, size)}
    curves = [curve(values, group).assign(measure="accuracy", unit=unit) for unit, values in scores.items()]
    for name, values in task.difficulty(trials).items():
        curves.append(curve(by_subject(values, trials, size), group).assign(measure=name, unit="block"))
    overall = accurate.groupby(trials["subject"]).mean()

    # The ANOVAs need every block from each subject, so they stop where more than a tenth have none.
    common = scores["block"].loc[:, scores["block"].notna().mean() >= 0.9].dropna()
    cohorts = dict(list(common.groupby(group)))
    trends, pairs = [], []
    for name, ids in group.groupby(group).groups.items():
        chance = task.chance(trials[trials["subject"].isin(ids)])
        trends.append(
            {"group": name, "test": "accuracy against chance", "null": chance}
            | against(overall.reindex(ids), chance)
        )
        for unit, values in scores.items():
            own = values.reindex(ids)
            slope = slopes(own)
            intercept = (
                own.mean(axis=1) - slope * (own * 0 + own.columns.to_numpy(float)).mean(axis=1)
            ).mean()
            trends.append(
                {"group": name, "test": f"slope per {unit}", "null": 0, "intercept": intercept}
                | against(slope, 0)
            )
    for name, own in cohorts.items():
        blocks = list(combinations(own.columns[:MOST_PAIRED_BLOCKS], 2))
        for first, second in blocks:
            test = against(own[second] - own[first], 0)
            corrected = np.minimum(test["p"] * len(blocks), 1)
            pairs.append(
                {"group": name, "first": first, "second": second} | test | {"p_bonferroni": corrected}
            )
    effects = [
        {"group": name, "n": len(own)} | effect
        for name, own in ({EVERYONE: common} | cohorts if len(cohorts) > 1 else cohorts).items()
        for effect in anova(own, group.reindex(own.index))
    ]
    return {
        "learning_curves": pd.concat(curves),
        "learning_trends": pd.DataFrame(trends),
        "learning_anova": pd.DataFrame(effects, columns=None if effects else ["group", "effect"]),
        "block_pairs": pd.DataFrame(pairs, columns=None if pairs else ["group", "first", "second"]),
    }
