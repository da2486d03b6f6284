"""Learning curves and their tests. A subject's sessions are averaged first."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from trialwise.analysis.anova import anova
from trialwise.analysis.effects import TESTED, holm, one_sample
from trialwise.core.columns import EVERYONE, SEQUENCE, cohorts_of, groups_of
from trialwise.core.task import Task
from trialwise.settings import INTERVAL

MOST_BLOCKS = 50
"""Later blocks are not tested singly or in pairs."""


def blocks_of(trials: pd.DataFrame, size: int) -> pd.Series:
    return (trials.groupby(SEQUENCE).cumcount() // size + 1).rename("x")


def by_subject(values: pd.Series, trials: pd.DataFrame, size: int) -> pd.DataFrame:
    """Subjects x blocks of `size` trials."""
    return values.groupby([trials["subject"], blocks_of(trials, size)]).mean().unstack()


def curve(scores: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    return scores.groupby(group).agg(["mean", "sem", "count"]).stack("x").dropna(subset="mean").reset_index()


def against(values: pd.Series, null: float, level: float) -> dict:
    values = values.dropna()
    test = dict.fromkeys(TESTED, np.nan) | one_sample(values - null, level)
    size = test.pop("effect_size")
    return {"n": len(values), "mean": values.mean(), "sd": values.std()} | test | {"cohen_d": size}


def lines(scores: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each subject's slope and intercept."""
    x = scores * 0 + scores.columns.to_numpy(float)
    centred = x.sub(x.mean(axis=1), axis=0)
    slope = (centred * scores).sum(axis=1) / (centred**2).sum(axis=1)
    return slope, scores.mean(axis=1) - slope * x.mean(axis=1)


def trends(task: Task, trials: pd.DataFrame, scores: dict[str, pd.DataFrame], level: float) -> Iterator[dict]:
    chance, overall = task.chance(trials), task.accurate(trials).groupby(trials["subject"]).mean()
    yield {"test": "accuracy against chance", "null": chance, "intercept": np.nan} | against(
        overall, chance, level
    )
    for unit, values in scores.items():
        slope, intercept = lines(values.reindex(overall.index))
        yield {"test": f"slope per {unit}", "null": 0, "intercept": intercept.mean()} | against(
            slope, 0, level
        )


def blocks_against_chance(task: Task, trials: pd.DataFrame, size: int, level: float) -> pd.DataFrame:
    scores, rows = by_subject(task.accurate(trials), trials, size), []
    for block, own in list(trials.groupby(blocks_of(trials, size)))[:MOST_BLOCKS]:
        chance = task.chance(own) if scores[block].notna().any() else np.nan
        rows.append({"block": block, "null": chance} | against(scores[block], chance, level))
    return pd.DataFrame(rows).assign(p_holm=lambda table: holm(table["p"]))


def block_pairs(scores: pd.DataFrame, level: float) -> Iterator[dict]:
    pairs = list(combinations(scores.columns[:MOST_BLOCKS], 2))
    for first, second in pairs:
        test = against(scores[second] - scores[first], 0, level)
        yield (
            {"first": first, "second": second}
            | test
            | {"p_bonferroni": np.minimum(test["p"] * len(pairs), 1)}
        )


def condition_curves(task: Task, trials: pd.DataFrame, group: pd.Series, size: int) -> pd.DataFrame:
    """Accuracy by block, for each group in each condition."""
    if "condition" not in trials:
        return pd.DataFrame(columns=["cohort", "x", "mean", "sem", "count"])
    keys = [cohorts_of(trials, group), blocks_of(trials, size), trials["subject"]]
    people = task.accurate(trials).groupby(keys).mean().dropna()
    return people.groupby(["cohort", "x"]).agg(["mean", "sem", "count"]).reset_index()


def learning(
    task: Task, trials: pd.DataFrame, subjects: pd.DataFrame, size: int, level: float = INTERVAL
) -> dict[str, pd.DataFrame]:
    group, accurate = groups_of(subjects), task.accurate(trials)
    scores = {"trial": by_subject(accurate, trials, 1), "block": by_subject(accurate, trials, size)}
    curves = [curve(values, group).assign(measure="accuracy", unit=unit) for unit, values in scores.items()]
    for name, values in task.difficulty(trials).items():
        curves.append(curve(by_subject(values, trials, size), group).assign(measure=name, unit="block"))
    groups, sloped = (
        dict(list(trials.groupby(trials["subject"].map(group)))),
        scores if task.steady(trials) else {},
    )
    tested = pd.DataFrame(
        {"group": name} | row for name, own in groups.items() for row in trends(task, own, sloped, level)
    )
    by_block = {name: blocks_against_chance(task, own, size, level) for name, own in groups.items()}

    # The ANOVAs need every block from each subject, so they stop where more than a tenth have none.
    common = scores["block"].loc[:, scores["block"].notna().mean() >= 0.9].dropna()
    cohorts = dict(list(common.groupby(group)))
    pairs = [{"group": name} | row for name, own in cohorts.items() for row in block_pairs(own, level)]
    effects = [
        {"group": name, "n": len(own)} | effect
        for name, own in ({EVERYONE: common} | cohorts if len(cohorts) > 1 else cohorts).items()
        for effect in anova(own, group.reindex(own.index), level)
    ]
    return {
        "learning_curves": pd.concat(curves),
        "condition_curves": condition_curves(task, trials, group, size),
        "learning_trends": tested.assign(p_holm=tested.groupby("test")["p"].transform(holm)),
        "block_chance": pd.concat(by_block, names=["group"]).reset_index("group"),
        "learning_anova": pd.DataFrame(effects, columns=None if effects else ["group", "effect"]),
        "block_pairs": pd.DataFrame(pairs, columns=None if pairs else ["group", "first", "second"]),
    }
