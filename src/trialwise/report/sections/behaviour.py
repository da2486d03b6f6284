"""The task, and how people learnt it."""

import pandas as pd
from matplotlib.axes import Axes

from trialwise.core.task import Chart, Curve
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.results import Results
from trialwise.report.sections.signature import draw_people
from trialwise.report.style import GREY, coloured, legend, panels, stacked
from trialwise.report.words import whom


def chart_figure(chart: Chart) -> Figure:
    figure, axes = panels(len(chart.panels), height=2.2)
    for axis, (label, table) in zip(axes, chart.panels.items(), strict=True):
        stacked(axis, table)
        axis.set(ylabel=label)
    legend(figure, axes[0])
    return Figure(chart.name, figure, chart.caption, "trials")


def draw_accuracy(axis: Axes, results: Results, table: pd.DataFrame, by: str, unit: str, label: str) -> None:
    x = unit if unit == "trial" else f"block of {results.study.groups.block} trials"
    draw_people(axis, Curve(x, label), table, by, results.level)


def learning_curves(results: Results, unit: str) -> Figure:
    measures = list(results.rows("learning_curves", unit=unit).groupby("measure", sort=False))
    figure, axes = panels(len(measures), height=2.1, wide=unit == "trial")
    for axis, (measure, own) in zip(axes, measures, strict=True):
        draw_accuracy(axis, results, own, "group", unit, results.term(measure).label)
    lines = results.rows("learning_trends", test=f"slope per {unit}").set_index("group").dropna(subset="mean")
    for (group, own), colour in coloured(measures[0][1].groupby("group")):
        if group in lines.index:
            start, slope = lines.loc[group, ["intercept", "mean"]]
            equation = f"{start:.2f} {slope:+.2g} × {unit}"
            axes[0].plot(own["x"], start + slope * own["x"], "--", color=colour, label=equation)
    legend(figure, axes[0])
    caption = (
        f"{apa.capital(results.term('accuracy').label)} by {unit}: means over people, with {results.percent}"
        " confidence intervals."
    )
    caption += " Dashed lines are the means of people's own linear trends." * bool(len(lines))
    return Figure(f"accuracy_by_{unit}", figure, caption, "learning_curves")


def by_condition(results: Results) -> Figure:
    figure, (axis,) = panels(1, height=2.4)
    label, chance = results.term("accuracy").label, results.task.chance(results.trials)
    draw_accuracy(axis, results, results["condition_curves"], "cohort", "block", label)
    if pd.notna(chance):
        axis.axhline(chance, color=GREY, ls="--", lw=0.8, label="guessing")
    legend(figure, axis)
    caption = (
        f"{apa.capital(label)} in each condition: means over people, with {results.percent} confidence"
        " intervals."
    )
    return Figure("accuracy_by_condition", figure, caption, "condition_curves")


def t_tests(results: Results, table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """One-sample tests, after the columns that say of what."""
    return table[[*keys, "n"]].assign(
        **{
            "M (SD)": list(map(apa.mean_sd, table["mean"], table["sd"], strict=True)),
            "Against": table.get("null"),
            "t": table["t"],
            "df": table["df"],
            "p": table["p"],
            **table.filter(["p_holm", "p_bonferroni"]),
            f"d [{results.percent} CI]": apa.estimates(
                table, "cohen_d", "effect_low", "effect_high", decimals=2
            ),
            "BF01": table["bf01"].map(apa.bayes_factor),
        }
    )


def blocks_against_chance(results: Results) -> Blocks:
    table = results["block_chance"].dropna(subset="p")
    for group, own in table.groupby("group"):
        above = (own["p_holm"] < 0.05) & (own["t"] > 0)
        others = f" It is not in block {apa.listed(map(str, own['block'][~above]), 'or')}." * bool(
            above.any() and not above.all()
        )
        yield Text(
            f"In {whom(group)}, {results.term('accuracy').label} is significantly above chance in"
            f" {above.sum()} of"
            f" {apa.count(len(own), 'block')} tested, after Holm's correction over them.{others}"
        )
    caption = "Each block against chance, by two-sided t-tests."
    yield Table(t_tests(results, table, "group", "block"), caption, "block_chance", limit=10)


def anova(results: Results) -> Blocks:
    if "learning_anova" in results:
        table = results["learning_anova"]
        corrected = table[["df1", "df2"]].mul(table["epsilon"], axis=0).map(apa.degrees)
        sizes = apa.estimates(table, "partial_eta2", "eta2_low", "eta2_high", decimals=2)
        shown = table[["group", "effect", "n", "f"]].assign(
            **{
                "df": corrected["df1"] + ", " + corrected["df2"],
                "p": table["p"],
                f"Partial η² [{results.percent} CI]": sizes,
            }
        )
        caption = (
            f"ANOVA of {results.term('accuracy').label} by block, with Greenhouse-Geisser corrected df and p."
        )
        yield Table(shown, caption, "learning_anova")
    if "block_pairs" in results:
        pairs = results["block_pairs"].query("p_bonferroni < 0.05").sort_values("p")
        caption = "Pairs of blocks that differ after Bonferroni correction: the second minus the first."
        yield Table(t_tests(results, pairs, "group", "first", "second"), caption, "block_pairs", limit=5)


def blocks(results: Results) -> Blocks:
    yield from map(chart_figure, results.task.charts(results.trials))
    yield Text(
        f"{apa.capital(results.term('accuracy').label)} is {results.task.accuracy_meaning(results.trials)}."
    )
    if "condition_curves" in results:
        yield by_condition(results)
    if "learning_curves" in results:
        yield from (learning_curves(results, unit) for unit in ("block", "trial"))
    if not results.task.steady(results.trials):
        yield Text(
            "The stimuli or what pays change during this task, so no linear trend is fitted. A trend would"
            " not measure"
            " learning."
        )
    caption = "Two-sided t-tests over people. Holm's correction is over the groups, and d is Cohen's."
    trends = results["learning_trends"].dropna(subset=["mean", "null"])
    yield Table(t_tests(results, trends, "group", "test"), caption, "learning_trends")
    yield from blocks_against_chance(results)
    yield from anova(results)
