"""Tests between groups, between conditions and between measures. The subject is always the unit."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors
from statsmodels.stats.multitest import multipletests

from trialwise.analysis.settings import Groups
from trialwise.analysis.ties import tied
from trialwise.core.columns import NO_GROUP, SEQUENCE
from trialwise.core.model import Model
from trialwise.core.task import Task
from trialwise.errors import InputError

FEWEST = 3
COLUMNS = [
    "measure",
    "kind",
    "first",
    "second",
    "n_first",
    "n_second",
    "mean_first",
    "mean_second",
    "alternative",
]
COLUMNS += ["normality_p", "effect_size", "t_p", "rank_biserial", "rank_p"]


def measures(
    task: Task, trials: pd.DataFrame, model: Model | None, fits: pd.DataFrame | None
) -> pd.DataFrame:
    """A row per sequence: its behaviour, and its estimates under `model`."""
    sequence = [trials[name] for name in SEQUENCE]
    table = (
        task.accurate(trials).groupby(sequence).mean().to_frame("accuracy").assign(**task.measures(trials))
    )
    if model is not None and fits is not None:
        own = fits[fits["model"] == model.name].set_index(SEQUENCE)
        table = table.join(own[["likelihood_per_trial", *model.parameters]])
        for first, second in model.learner.products:
            if {first, second} <= set(model.parameters):
                table[f"{first}*{second}"] = table[first] * table[second]
    return table


def normality(*samples: pd.Series) -> float:
    return min((lilliefors(x)[1] for x in samples if len(x) >= 4 and x.std() > 1e-12), default=np.nan)


def independent(first: pd.Series, second: pd.Series, alternative: str) -> dict:
    """Welch's t with Hedges' g, and the rank-sum test."""
    freedom = len(first) + len(second) - 2
    spread = np.sqrt(((len(first) - 1) * first.var() + (len(second) - 1) * second.var()) / freedom)
    both = tied(pd.concat([first, second])).to_numpy()
    ranks = stats.mannwhitneyu(both[: len(first)], both[len(first) :], alternative=alternative)
    result = {"rank_p": ranks.pvalue, "rank_biserial": 2 * ranks.statistic / (len(first) * len(second)) - 1}
    if spread > 1e-12:
        result["effect_size"] = (first.mean() - second.mean()) / spread * (1 - 3 / (4 * freedom - 1))
        result["t_p"] = stats.ttest_ind(first, second, equal_var=False, alternative=alternative).pvalue
    return result | {"normality_p": normality(first, second)}


def paired(first: pd.Series, second: pd.Series, alternative: str) -> dict:
    """The paired t with Cohen's d_z, and the signed-rank test."""
    change = tied(first - second, scale=max(first.abs().max(), second.abs().max()))
    if change.std() < 1e-12:
        return {}
    ranks = change[change != 0].abs().rank()
    return {
        "normality_p": normality(change),
        "effect_size": change.mean() / change.std(),
        "t_p": stats.ttest_1samp(change, 0, alternative=alternative).pvalue,
        "rank_biserial": (ranks * np.sign(change)).sum() / ranks.sum(),
        "rank_p": stats.wilcoxon(change, alternative=alternative).pvalue,
    }


def contrasts(
    values: pd.DataFrame, group: pd.Series, condition: pd.Series | None, signed: Iterable[str]
) -> Iterator[tuple[str, str, dict]]:
    """Each measure, the kind of comparison, and the two sides by name."""
    people = values.groupby("subject").mean()
    cohorts = {name: own for name, own in people.groupby(group) if name != NO_GROUP}
    for measure in values:
        for pair in combinations(cohorts, 2):
            yield measure, "groups", {name: cohorts[name][measure].dropna() for name in pair}
        if condition is not None:
            wide = (
                values[measure]
                .groupby([values.index.get_level_values("subject"), condition.reindex(values.index)])
                .mean()
                .unstack()
            )
            for pair in combinations(wide, 2):
                yield measure, "conditions", dict(wide[list(pair)].dropna().items())
    for name, own in cohorts.items():
        for pair in combinations(own.filter(like="*"), 2):
            yield f"{' against '.join(pair)} in {name}", "measures", dict(own[list(pair)].items())
        for measure in own.filter(list(signed)):
            yield f"{measure} in {name}", "measures", {measure: own[measure], "zero": own[measure] * 0}


def check_directions(settings: Groups, group: pd.Series, condition: pd.Series | None) -> None:
    kinds = [set(group) - {NO_GROUP}, set() if condition is None else set(condition.dropna())]
    for measure, (first, second) in settings.directions.items():
        if first == second or not any({first, second} <= levels for levels in kinds):
            raise InputError(
                f"`groups.directions.{measure}` must name two of: {', '.join(sorted(set.union(*kinds)))}."
                " Both must be groups, or both conditions."
            )


def group_tests(
    values: pd.DataFrame,
    group: pd.Series,
    condition: pd.Series | None,
    settings: Groups,
    signed: Iterable[str] = (),
) -> pd.DataFrame:
    """Holm's correction runs over all tests of one kind. `signed` measures are also tested against zero."""
    check_directions(settings, group, condition)
    rows = []
    for measure, kind, sides in contrasts(values, group, condition, signed):
        predicted = settings.directions.get(measure, ())
        names, alternative = (
            (predicted, "greater") if set(predicted) == set(sides) else (list(sides), "two-sided")
        )
        first, second = (sides[name] for name in names)
        if min(len(first), len(second)) >= FEWEST:
            described = [
                measure,
                kind,
                *names,
                len(first),
                len(second),
                first.mean(),
                second.mean(),
                alternative,
            ]
            tested = (independent if kind == "groups" else paired)(first, second, alternative)
            rows.append(dict(zip(COLUMNS, described, strict=False)) | tested)
    table = pd.DataFrame(rows, columns=COLUMNS)
    for test in ("t_p", "rank_p"):
        table[f"{test}_holm"] = (
            table[test]
            .dropna()
            .groupby(table["kind"])
            .transform(lambda p: multipletests(p, method="holm")[1])
        )
    return table
