"""Tests between groups and conditions, of behaviour and of each person's estimates."""

import numpy as np
import pandas as pd

from trialwise.analysis.groups import FEWEST, PAIRED
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Heading, Points, Table, Text
from trialwise.report.results import Results
from trialwise.report.sections.scores import with_cohorts
from trialwise.report.sentences import DECIDING, LEVEL, sentence, sides, size_symbol
from trialwise.report.style import coloured, dots, panels, wrap

MOST_TABLES = 12
KINDS = {
    "groups": "Between groups",
    "conditions": "Between conditions, in the same people",
    "groups by condition": "Between groups, in each condition",
    "interaction": "Whether the groups change differently between conditions",
    "measures": "Against zero, and between parameters",
}


def distributions(results: Results, table: pd.DataFrame, name: str, caption: str) -> Figure:
    """`table` is cohorts and people x measures."""
    cohorts, jitter = list(table.groupby("cohort")), np.random.default_rng(0)
    figure, axes = panels(table.shape[1], height=0.7 + 0.27 * len(cohorts), sharey=True)
    for axis, measure in zip(axes, table, strict=True):
        for (row, (_, own)), colour in coloured(enumerate(cohorts)):
            if len(x := own[measure].dropna()):
                low, middle, high = x.quantile([0.25, 0.5, 0.75])
                axis.barh(row, high - low, 0.7, low, color=colour, alpha=0.2, linewidth=0).patches[
                    0
                ].sticky_edges.x.clear()
                axis.vlines(middle, row - 0.35, row + 0.35, color=colour)
                dots(
                    axis, x, row + jitter.uniform(-0.2, 0.2, len(x)), color=colour, s=min(7, 400 / len(x) + 1)
                )
        axis.set(xlabel=wrap(results.measure_label(measure), 30))
    axes[0].set_yticks(range(len(cohorts)), [wrap(cohort, 18) for cohort, _ in cohorts])
    axes[0].set_ylim(len(cohorts) - 0.5, -0.5)
    caption += " A point is a person. Boxes show the median and the quartiles."
    return Figure(name, figure, caption, "sequence_measures", individual=True)


def figures(results: Results) -> Blocks:
    people = with_cohorts(results, "sequence_measures").groupby(["cohort", "subject"]).mean(numeric_only=True)
    if people.index.get_level_values("cohort").nunique() > 1:
        yield distributions(results, people[results.behaviour], "groups", "Behaviour in each cohort.")
        caption = f"Estimates under {results.selected}, as they are tested. " + (
            "They are adjusted so that a cohort's mean estimates its median person's value. Single points can"
            " lie outside a parameter's range."
            if results.adjusted
            else "They are by maximum likelihood."
        )
        yield distributions(results, people.drop(columns=results.behaviour), "group_estimates", caption)


def test_table(results: Results, rows: pd.DataFrame) -> Table:
    kind, alternative = rows.iloc[0][["kind", "alternative"]]
    named = [sides(results, row) for _, row in rows.iterrows()]
    symbol, (_, first, second) = size_symbol(kind), named[0]
    shown: dict[str, object] = (
        {"Group": [what for what, _, _ in named]}
        if kind == "measures"
        else {"Measure": [apa.capital(what) for what, _, _ in named]}
    )
    for name, side in [(first, "first"), (second, "second")][
        : 1 if (kind, second) == ("measures", "zero") else 2
    ]:
        counts, usual = rows[f"n_{side}"], rows[f"n_{side}"].max()
        shown[f"{name} (n = {usual})"] = [
            apa.mean_sd(mean, sd) + f", n = {count}" * bool(count != usual)
            for mean, sd, count in zip(rows[f"mean_{side}"], rows[f"sd_{side}"], counts, strict=True)
        ]
    shown |= {
        "t": rows["t"].map(lambda t: apa.number(t, 2), na_action="ignore"),
        "df": rows["df"].map(apa.degrees, na_action="ignore"),
        "p": rows["t_p"],
        "p_holm": rows["t_p_holm"],
        "Rank test p (Holm)": rows["rank_p_holm"].map(apa.probability),
        f"{symbol} [{results.percent} CI]": apa.estimates(
            rows, "effect_size", "effect_low", "effect_high", decimals=2
        ),
        f"Rules out |{symbol}| above": rows["equivalence_bound"]
        .mask(rows[DECIDING] < LEVEL)
        .map(lambda x: apa.number(x, 2), na_action="ignore"),
        "BF01": rows["bf01"].map(apa.bayes_factor),
    }
    tests = (
        "t-tests and signed-rank tests of the differences"
        if kind in PAIRED
        else "Welch's t-tests and rank-sum tests"
    )
    sided = (
        "one-sided, for the prediction that the first is higher" if alternative == "greater" else "two-sided"
    )
    caption = f"Comparing {first} with {second}: M (SD), {tests}, {sided}."
    return Table(pd.DataFrame(shown, rows.index), caption, "group_tests")


def tests(results: Results) -> Blocks:
    table = results["group_tests"]
    yield Text(
        f"Parameters are those of {results.selected}. The rank test with Holm's correction decides what this"
        " report calls significant. The correction runs"
        " over all tests under one heading. Effect sizes are Hedges' g between people, and Cohen's dz within"
        ' them. A result that is not significant may still hide an effect up to the size in the column "Rules'
        ' out". BF01 says how many times likelier the data are without an effect than with one: above 3 is'
        " evidence of no effect, and from 1/3 to 3 is little evidence either way."
    )
    for kind, title in KINDS.items():
        comparisons = list(
            table[table["kind"] == kind].groupby(["first", "second", "alternative"], sort=False)
        )
        if comparisons:
            yield Heading(title)
        for _, rows in comparisons[:MOST_TABLES]:
            yield test_table(results, rows)
            if len(tested := rows.dropna(subset="rank_p_holm")):
                yield Points(
                    "Each row as a sentence",
                    [sentence(results, row) for _, row in tested.iterrows()],
                    folded=True,
                )
        if len(comparisons) > MOST_TABLES:
            yield Text(f"The other {len(comparisons) - MOST_TABLES} comparisons are in group_tests.csv.")


def blocks(results: Results) -> Blocks:
    sizes = with_cohorts(results, "sequence_measures").groupby("cohort")["subject"].nunique()
    if len(sizes) > 1 and (sizes < FEWEST).any():
        yield Text(
            f"These have fewer than {FEWEST} people, and are not tested:"
            f" {'; '.join(sizes.index[sizes < FEWEST])}."
        )
    yield from figures(results)
    if "group_tests" in results:
        yield from tests(results)
