"""The task, and how people learnt it."""

import pandas as pd
from matplotlib.axes import Axes

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import band, coloured, legend, panels, whole_ticks
from trialwise.tasks.columns import trials_of
from trialwise.tasks.weather import SPELLING


def patterns(results: Results) -> Figure:
    trials = trials_of(results["trials"], results["subjects"])
    names = (
        trials.dropna(subset="choice")
        .groupby("choice")["choice_label"]
        .first()
        .reindex([1, 2])
        .fillna("other")
    )
    counts = pd.crosstab(trials["pattern"].map(SPELLING), trials["correct"].map(names)).reindex(
        columns=names, fill_value=0
    )
    figure, (left, right) = panels(2, height=2.6)
    (counts / len(trials.groupby(["subject", "session"]))).plot.bar(ax=left, stacked=True, legend=False)
    (counts.iloc[:, 0] / counts.sum(axis=1)).plot.bar(ax=right)
    left.set(xlabel="cues shown", ylabel="trials per session")
    right.set(xlabel="cues shown", ylabel=f"probability of {names.iloc[0]}", ylim=(0, 1))
    legend(figure, left)
    return Figure("patterns", figure, "How often each cue pattern brought each outcome.")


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
            line = results.rows("learning_trends", group=group, test=f"slope per {unit}").iloc[0]
            if pd.isna(line["mean"]):  # one point has no slope
                continue
            equation = f"{line['intercept']:.2f} {line['mean']:+.2g} × {unit}"
            axis.plot(
                own["x"], line["intercept"] + line["mean"] * own["x"], "--", color=colour, label=equation
            )
    axis.set(
        xlabel=unit if unit == "trial" else f"block of {results.study.groups.block} trials", ylabel=measure
    )
    whole_ticks(axis)


def blocks(results: Results) -> Blocks:
    weather = results.study.task == "wpt"
    if weather:
        yield patterns(results)
    meaning = (
        "the share of answers that name the likelier outcome" if weather else "the share of trials rewarded"
    )
    for unit in ("trial", "block"):
        strength = weather and unit == "block"
        figure, axes = panels(1 + strength, height=2.7)
        draw_curves(axes[0], results, "accuracy", unit)
        if strength:
            draw_curves(axes[1], results, "input strength", unit)
        legend(figure, axes[0])
        caption = (
            f"Accuracy, {meaning}, by {unit}: mean and standard error over subjects, and the mean of their"
            " fitted lines."
        )
        yield Figure(f"accuracy_by_{unit}", figure, caption + " Input strength is 2 |p - 0.5|." * strength)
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
