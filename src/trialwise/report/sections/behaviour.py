"""The task, and how people learnt it."""

from matplotlib.axes import Axes

from trialwise.core.task import Chart
from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import band, coloured, legend, panels, whole_ticks


def chart_figure(chart: Chart) -> Figure:
    figure, axes = panels(len(chart.panels), height=2.6)
    for axis, (label, table) in zip(axes, chart.panels.items(), strict=True):
        table.plot.bar(ax=axis, stacked=True, legend=False, ylabel=label)
    legend(figure, axes[0])
    return Figure(chart.name, figure, chart.caption)


def draw_curves(axis: Axes, results: Results, measure: str, unit: str) -> None:
    curves = results.rows("learning_curves", measure=measure, unit=unit)
    for (group, own), colour in coloured(curves.groupby("group")):
        band(
            axis,
            own["x"],
            own["mean"],
            own["mean"] - own["sem"],
            own["mean"] + own["sem"],
            color=colour,
            lw=0.8,
            label=group,
        )
        if measure == "accuracy":
            lines = results.rows("learning_trends", group=group, test=f"slope per {unit}").dropna(
                subset="mean"
            )
            if lines.empty:
                continue
            line = lines.iloc[0]
            equation = f"{line['intercept']:.2f} {line['mean']:+.2g} × {unit}"
            axis.plot(
                own["x"], line["intercept"] + line["mean"] * own["x"], "--", color=colour, label=equation
            )
    axis.set(
        xlabel=unit if unit == "trial" else f"block of {results.study.groups.block} trials", ylabel=measure
    )
    whole_ticks(axis)


def blocks(results: Results) -> Blocks:
    yield from map(chart_figure, results.task.charts(results.trials))
    meaning = results.task.accuracy_meaning(results.trials)
    for unit in ("trial", "block"):
        measures = results.rows("learning_curves", unit=unit)["measure"].unique()
        figure, axes = panels(len(measures), height=2.7)
        for axis, measure in zip(axes, measures, strict=True):
            draw_curves(axis, results, measure, unit)
        legend(figure, axes[0])
        caption = (
            f"Accuracy, {meaning}, by {unit}: mean and standard error over subjects, and the mean of their"
            " fitted lines."
        )
        yield Figure(f"accuracy_by_{unit}", figure, caption)
    yield Table(
        results["learning_trends"],
        "Accuracy against chance, and linear trends, by t-tests over subjects.",
        "learning_trends",
    )
    caption = "ANOVA of accuracy by block, with Greenhouse-Geisser corrected p."
    yield Table(results["learning_anova"], caption, "learning_anova")
    if "p_bonferroni" in results["block_pairs"]:
        pairs = results["block_pairs"].query("p_bonferroni < 0.05").sort_values("p")
        yield Table(
            pairs, "Pairs of blocks that differ after Bonferroni correction.", "block_pairs", limit=10
        )
