"""Tests between groups, between conditions and between measures. The subject is always the unit."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors

from trialwise.analysis.effects import FLAT, TESTED, holm, one_sample, two_samples
from trialwise.analysis.settings import Groups
from trialwise.analysis.ties import tied
from trialwise.core.columns import NO_GROUP, SEQUENCE, cohort_name
from trialwise.core.model import Model
from trialwise.core.task import Task
from trialwise.errors import InputError
from trialwise.settings import INTERVAL

FEWEST = 3
PAIRED = ("conditions", "measures")
COLUMNS = [
    *("measure", "kind", "first", "second", "n_first", "n_second", "mean_first", "mean_second"),
    *("sd_first", "sd_second", "alternative", "normality_p"),
    *("t_p" if name == "p" else name for name in TESTED),
    *("rank_statistic", "rank_biserial", "rank_p"),
]


class Contrast(NamedTuple):
    measure: str
    kind: str
    sides: dict[str, pd.Series]
    levels: tuple[str, ...] = ()
    """The groups or conditions behind the two sides, by which a direction may be stated."""


def behaviour(task: Task, trials: pd.DataFrame) -> pd.DataFrame:
    """A row per sequence. A measure that nobody has is left out."""
    scored, keys = trials[trials["scored"]], [trials[name] for name in SEQUENCE]
    stayed, won = task.stayed(scored), task.won(scored).astype(bool)
    by_trial = {"win_stay": stayed.where(won), "lose_shift": 1 - stayed.mask(won)}
    if "rt" in trials:
        by_trial["rt"] = trials["rt"].where(task.responded(trials))
    table = task.accurate(trials).groupby(keys).mean().to_frame("accuracy")
    more = pd.DataFrame(by_trial, trials.index).groupby(keys).mean()
    return table.join(table[[]].assign(**task.measures(trials)).join(more).dropna(axis=1, how="all"))


def measures(
    task: Task, trials: pd.DataFrame, model: Model | None, fits: pd.DataFrame | None
) -> pd.DataFrame:
    """A row per sequence: its behaviour, and its estimates under `model`."""
    table = behaviour(task, trials)
    if model is not None and fits is not None:
        own = fits[fits["model"] == model.name].set_index(SEQUENCE)
        table = table.drop(columns=model.parameters, errors="ignore")
        table = table.join(own[["likelihood_per_trial", *model.parameters]])
        for first, second in model.learner.products:
            if {first, second} <= set(model.parameters):
                table[f"{first}*{second}"] = table[first] * table[second]
    return table


def normality(*samples: pd.Series) -> float:
    return min((lilliefors(x)[1] for x in samples if len(x) >= 4 and x.std() > FLAT), default=np.nan)


def independent(first: pd.Series, second: pd.Series, alternative: str, level: float = INTERVAL) -> dict:
    """Welch's t with Hedges' g, and the rank-sum test."""
    both = tied(pd.concat([first, second])).to_numpy()
    ranks = stats.mannwhitneyu(both[: len(first)], both[len(first) :], alternative=alternative)
    test = two_samples(first, second, level, alternative == "greater")
    return test | {
        "t_p": test.get("p", np.nan),
        "normality_p": normality(first, second),
        "rank_statistic": ranks.statistic,
        "rank_biserial": 2 * ranks.statistic / (len(first) * len(second)) - 1,
        "rank_p": ranks.pvalue,
    }


def paired(first: pd.Series, second: pd.Series, alternative: str, level: float = INTERVAL) -> dict:
    """The paired t with Cohen's d_z, and the signed-rank test."""
    change = tied(first - second, scale=max(first.abs().max(), second.abs().max()))
    test = one_sample(change, level, alternative == "greater")
    if "p" not in test:
        return test
    ranks = change[change != 0].abs().rank()
    return test | {
        "t_p": test["p"],
        "normality_p": normality(change),
        "rank_statistic": ranks[change[ranks.index] > 0].sum(),
        "rank_biserial": (ranks * np.sign(change)).sum() / ranks.sum(),
        "rank_p": stats.wilcoxon(change, alternative=alternative).pvalue,
    }


def within_conditions(measure: str, overall: dict[str, pd.Series], wide: pd.DataFrame) -> Iterator[Contrast]:
    """`overall` has each group's people, and `wide` is people x conditions."""
    for levels in combinations(wide, 2):
        yield Contrast(measure, "conditions", dict(wide[list(levels)].dropna().items()), levels)
    own = {name: wide.reindex(people.index).dropna(axis=1, how="all") for name, people in overall.items()}
    for pair, condition in product(combinations(overall, 2), wide):
        # Controls often have no condition, and then stand whole against each one of the patients'.
        sides = {
            cohort_name(name, condition if condition in own[name] else None): (
                own[name].get(condition, overall[name]).dropna()
            )
            for name in pair
            if condition in own[name] or own[name].empty
        }
        if len(sides) == 2 and set(sides) != set(pair):
            yield Contrast(measure, "groups by condition", sides, pair)
    for pair, (first, second) in product(combinations(overall, 2), combinations(wide, 2)):
        change = wide[first] - wide[second]
        sides = {
            cohort_name(name, f"{first} minus {second}"): change.reindex(overall[name].index).dropna()
            for name in pair
        }
        yield Contrast(measure, "interaction", sides)


def contrasts(
    values: pd.DataFrame, group: pd.Series, condition: pd.Series | None, signed: Iterable[str]
) -> Iterator[Contrast]:
    people = values.groupby("subject").mean()
    cohorts = {name: own for name, own in people.groupby(group) if name != NO_GROUP}
    for measure in values:
        overall = {name: own[measure].dropna() for name, own in cohorts.items()}
        for pair in combinations(cohorts, 2):
            yield Contrast(measure, "groups", {name: overall[name] for name in pair}, pair)
        if condition is not None:
            keys = [values.index.get_level_values("subject"), condition.reindex(values.index)]
            yield from within_conditions(measure, overall, values[measure].groupby(keys).mean().unstack())
    for name, own in cohorts.items():
        for pair in combinations(own.filter(like="*"), 2):
            sides = dict(own[list(pair)].dropna().items())
            yield Contrast(f"{' against '.join(pair)} in {name}", "measures", sides)
        for measure, column in own.filter(list(signed)).items():
            sides = {measure: column.dropna(), "zero": column.dropna() * 0}
            yield Contrast(f"{measure} in {name}", "measures", sides)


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
    level: float = INTERVAL,
) -> pd.DataFrame:
    """Holm's correction runs over all tests of one kind. `signed` measures are also tested against zero."""
    check_directions(settings, group, condition)
    rows = []
    for measure, kind, sides, levels in contrasts(values, group, condition, signed):
        predicted = tuple(settings.directions.get(measure, ()))
        alternative = "greater" if predicted and set(predicted) == set(levels) else "two-sided"
        names = list(sides)[:: -1 if predicted and predicted == levels[::-1] else 1]
        first, second = both = [sides[name] for name in names]
        if min(len(first), len(second)) >= FEWEST:
            described = [statistic(x) for statistic in (len, pd.Series.mean, pd.Series.std) for x in both]
            tested = (paired if kind in PAIRED else independent)(first, second, alternative, level)
            rows.append(
                dict(zip(COLUMNS, [measure, kind, *names, *described, alternative], strict=False)) | tested
            )
    table = pd.DataFrame(rows, columns=COLUMNS)
    for test in ("t_p", "rank_p"):
        table[f"{test}_holm"] = table.groupby("kind")[test].transform(holm)
    return table
