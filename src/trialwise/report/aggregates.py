"""The allow-list: everything that the summary page may show. What is not computed here cannot reach it.

Each number is about at least `FEWEST` people, and none is a quantile, an extreme or a count of events.
Means are given only for cohorts that do not overlap, so that no subtraction uncovers a smaller one.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from trialwise.core.columns import EVERYONE, groups_of, members
from trialwise.report.results import Results

FEWEST, DECIMALS = 5, 2
POOLED = "smaller groups together"


@dataclass
class Aggregates:
    people: int | None = None
    """Those analysed, unless they are too few for anything to be shown."""
    excluded: int | None = None
    chance: float | None = None
    selected: str | None = None
    percent: str = ""
    """The level of the intervals."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By the names in `ALLOWED`. None is empty."""


def cohorts(results: Results) -> pd.Series:
    """Each group's name on the page. The smallest are pooled until no cohort is too small."""
    sizes = groups_of(results["subjects"]).value_counts().sort_index().sort_values(kind="stable")
    before = sizes.cumsum() - sizes
    pooled = (sizes < FEWEST) | before.between(1, FEWEST - 1)
    return sizes.index.to_series().mask(pooled, EVERYONE if pooled.all() else POOLED)


def sizes(results: Results) -> pd.DataFrame:
    cohort = groups_of(results["subjects"]).map(cohorts(results))
    return cohort.value_counts().sort_index().rename_axis("group").reset_index(name="people")


def learning(results: Results) -> pd.DataFrame:
    rows = results.rows("learning_curves", measure="accuracy", unit="block")
    count, mean = rows["count"], rows["mean"]
    squares = rows["sem"].fillna(0) ** 2 * count * (count - 1) + count * mean**2
    sums = pd.DataFrame({"n": count, "sum": count * mean, "squares": squares})
    sums = sums.groupby([rows["group"].map(cohorts(results)), rows["x"].rename("block")]).sum()
    n, total, squares = (column for _, column in sums[sums["n"] >= FEWEST].items())
    error = np.sqrt((squares - total**2 / n).clip(lower=0) / (n - 1) / n)
    return pd.DataFrame({"mean": total / n, "sem": error}).round(DECIMALS).reset_index()


def measures(results: Results) -> pd.DataFrame:
    table = results["sequence_measures"]
    cohort = table["group"].map(cohorts(results))
    people = table.select_dtypes("number").groupby([cohort, table["subject"]]).mean()
    values = people.rename(columns=results.measure_label).rename_axis(columns="measure").stack().dropna()
    cells = values.groupby(["measure", "group"], sort=False).agg(["count", "mean", "std"])
    shown = cells[cells["count"] >= FEWEST][["mean", "std"]].rename(columns={"std": "sd"})
    return shown.round(DECIMALS).reset_index()


def tests(results: Results) -> pd.DataFrame:
    """Without their means, which may be of a few people less than those of `measures`."""
    table, names = results["group_tests"], cohorts(results)
    named = table[["first", "second"]].isin(list(names[names == names.index])).all(axis=1)
    enough = table[["n_first", "n_second"]].min(axis=1) >= FEWEST
    rows = table[enough & ((table["kind"] == "conditions") | ((table["kind"] == "groups") & named))]
    sizes = rows[["effect_size", "effect_low", "effect_high"]].round(DECIMALS)
    shown = rows[["measure", "first", "second", "alternative", "t_p_holm", "rank_p_holm"]].join(sizes)
    return shown.assign(measure=shown["measure"].map(results.measure_label))


def selection(results: Results) -> pd.DataFrame:
    """Without frequencies, which can amount to one person."""
    criterion = results.study.selection.criterion
    rows = results.rows("selection", comparison="All families", criterion=criterion, group=EVERYONE)
    return rows[["model", "protected_exceedance"]].round(DECIMALS)


def of_sample(results: Results, name: str) -> pd.DataFrame:
    """The first sample's rows, unless it or what it leaves out is too small."""
    inside = len(members(results["subjects"], results.sample))
    rows = results.rows(name, sample=results.sample)
    return rows if inside >= FEWEST and not 0 < len(results.included) - inside < FEWEST else rows[:0]


def comparison(results: Results) -> pd.DataFrame:
    return results.marked(of_sample(results, "model_comparison"))[
        ["model", "new_person", "new_person_diff", "new_person_se", "elpd_loo", "elpd_diff", "diff_se"]
    ]


def population(results: Results) -> pd.DataFrame:
    """A population's median is a parameter of the model, and no one's own value."""
    rows = of_sample(results, "population")
    rows = rows[(rows["statistic"] == "median") & rows["model"].isin(results.study.plain_fits)]
    return results.marked(rows)[["model", "parameter", "mean", "low", "high"]]


def is_common(results: Results, covariate: str) -> bool:
    """Whether a statistic of this covariate could not be about a few people."""
    people = members(results["subjects"], results.sample)
    if covariate not in people:
        sequences = results["sequence_measures"]
        people = sequences[sequences["subject"].isin(people["subject"])]
        people = people.drop_duplicates(["subject", covariate]) if covariate in people else people[:0]
    if people.empty:
        return False
    if pd.api.types.is_numeric_dtype(values := people[covariate]):
        return values.count() - values.value_counts().max() >= FEWEST
    return values.value_counts(dropna=False).min() >= FEWEST


def effects(results: Results) -> pd.DataFrame:
    """A regression is shown whole or not at all, since its effects share their reference levels."""
    shown = [
        name
        for name, (_, regression) in results.study.fits.items()
        if regression and all(is_common(results, covariate) for covariate in regression.covariates)
    ]
    rows = of_sample(results, "population")
    rows = results.marked(rows[rows["model"].isin(shown) & rows["statistic"].str.endswith(":contrast")])
    named = rows.assign(effect=rows["statistic"].str.removesuffix(":contrast"))
    return named[["model", "parameter", "effect", "mean", "low", "high"]]


def covariates(results: Results) -> pd.DataFrame:
    rows = results["covariate_ranking"].dropna(subset="p").sort_values("p")
    common = rows["covariate"].map(lambda name: is_common(results, name)).astype(bool)
    return rows.loc[common & (rows["n"] >= FEWEST), ["covariate", "p", "q"]]


def recovery(results: Results) -> pd.DataFrame:
    return results["recovery"][["method", "model", "parameter", "correlation", "bias", "poorly_recovered"]]


# Each aggregate, and the table that a study must have for it.
ALLOWED = {
    sizes: "subjects",
    learning: "learning_curves",
    measures: "sequence_measures",
    tests: "group_tests",
    selection: "selection",
    comparison: "model_comparison",
    population: "population",
    effects: "population",
    covariates: "covariate_ranking",
    recovery: "recovery",
}


def chance(results: Results) -> float | None:
    """Where it is known, and the same for all groups."""
    levels = results.rows("learning_trends", test="accuracy against chance")["null"].round(DECIMALS)
    return levels.iloc[0] if levels.notna().all() and levels.nunique() == 1 else None


def aggregate(results: Results) -> Aggregates:
    people = len(results.included)
    if people < FEWEST:
        return Aggregates()
    excluded = len(results["subjects"]) - people
    tables = {allow.__name__: allow(results) for allow, source in ALLOWED.items() if source in results}
    return Aggregates(
        people,
        None if 0 < excluded < FEWEST else excluded,
        chance(results),
        results.selected,
        results.percent,
        {name: table for name, table in tables.items() if len(table)},
    )
