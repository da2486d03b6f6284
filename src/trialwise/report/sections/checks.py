"""Does the model behave as the subjects did?"""

import numpy as np
import pandas as pd
import seaborn as sns

from trialwise.analysis.checks import BLOCK
from trialwise.core.columns import SEQUENCE
from trialwise.core.task import Curve
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.sections.signature import draw_play, play_caption, played
from trialwise.report.style import GREY, coloured, dots, legend, panels, wrap
from trialwise.report.words import SAMPLES, whom

BY_BLOCK = "accuracy by block"


def trace_figure(
    trace: pd.DataFrame, name: str, caption: str, source: str, simulated: bool = False
) -> Figure:
    figure, (choices, values, errors) = panels(3, columns=1, height=1.1, wide=True, sharex=True)
    for better, marker, label in [(True, "o", "better outcome"), (False, "x", "worse outcome")]:
        own = trace[trace["won"] == better]
        choices.plot(own["trial"], own["choice"], marker, color="black", ms=3, mew=0.7, label=label)
    choices.set(ylabel="choice", yticks=sorted(trace["choice"].unique()))
    trace = trace.dropna(axis=1, how="all")
    shown = "value" if trace.columns.str.startswith("value_").any() else "probability"
    for column, colour in coloured(trace.filter(regex=f"^{shown}_")):
        values.plot(trace["trial"], trace[column], color=colour, label=column.removeprefix(f"{shown}_"))
    values.set(ylabel=shown)
    last = "prediction_error" if "prediction_error" in trace else "probability"
    errors.vlines(trace["trial"], 0, trace[last], color=GREY)
    errors.set(
        xlabel="trial", ylabel=last.replace("probability", "probability\nof the choice").replace("_", " ")
    )
    for axis in (choices, values):
        axis.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return Figure(name, figure, caption, source, not simulated, simulated)


def agreement(results: Results) -> Figure:
    table = results["agreement"]
    table = results.marked(table[table["model"].isin(results.checked)])
    table = table.assign(sample=table["sample"].map(SAMPLES))
    figure, axes = panels(2, height=0.9 + 0.15 * len(table.groupby(["model", "sample"])), sharey=True)
    labels = {
        "likeliest": "share of choices that were the likeliest",
        "mean_probability": "mean probability of the choice",
    }
    for axis, (column, label) in zip(axes, labels.items(), strict=True):
        sns.boxplot(
            table,
            x=column,
            y="model",
            hue="sample",
            ax=axis,
            fliersize=1.5,
            linewidth=0.8,
            fill=False,
            gap=0.2,
        )
        axis.set(xlabel=label, ylabel="", xlim=(0, 1))
        axis.legend().remove()
    legend(figure, axes[0])
    return Figure(
        "agreement",
        figure,
        "How well each model foresees a choice from the person's earlier trials: the spread over people.",
        "agreement",
        individual=True,
    )


def free_play(results: Results) -> Blocks:
    table = played(results)
    figure, (axis,) = panels(1, height=2.3)
    draw_play(
        axis,
        Curve(f"block of {BLOCK} scored trials", results.term("accuracy").label),
        table[table["statistic"] == BY_BLOCK],
    )
    legend(figure, axis)
    yield Figure(
        "free_play", figure, f"Learning in simulated free play. {play_caption(results)}", "free_play"
    )
    rates = table[~table["statistic"].isin([BY_BLOCK, *results.task.curves])].dropna(subset="mean")
    wide = rates.assign(text=apa.estimates(rates, decimals=3)).pivot_table(
        "text", "model", "statistic", aggfunc="first", sort=False
    )
    wide.loc["observed"] = rates.groupby("statistic")["observed"].first().dropna().map("{:.3f}".format)
    caption = (
        f"Rates in simulated free play, with {results.percent} ranges, and the people's own, over pooled"
        " trials."
    )
    yield Table(wide.rename(columns=apa.capital).reset_index(), caption, "free_play")


def fit_quality(results: Results) -> Figure:
    table = results["sequence_measures"]
    people = (
        table.groupby(["group", "subject"], as_index=False)[["accuracy", "likelihood_per_trial"]]
        .mean()
        .dropna()
    )
    figure, (axis,) = panels(1, height=2.4)
    for (group, own), colour in coloured(people.groupby("group")):
        x, y = own["accuracy"], own["likelihood_per_trial"]
        dots(axis, x, y, color=colour, label=f"{group}, {correlation(x, y)}")
        if x.nunique() > 2:
            axis.plot(ends := [x.min(), x.max()], np.polyval(np.polyfit(x, y, 1), ends), color=colour)
    axis.set(xlabel=results.term("accuracy").label, ylabel="likelihood per trial")
    legend(figure, axis)
    caption = f"How well {results.selected} fits each person, against how well they did."
    return Figure("fit_quality", figure, caption, "sequence_measures", individual=True)


def correlation(x: pd.Series, y: pd.Series) -> str:
    return f"r = {apa.fraction(x.corr(y))}" if min(x.nunique(), y.nunique()) > 2 else "too few for r"


def predicted_accuracy(results: Results) -> Blocks:
    table, label = results["predicted_accuracy"], results.term("accuracy").label
    if "predicted" not in set(table["source"]):
        return
    groups, found = list(table.groupby("group")), []
    figure, axes = panels(len(groups), columns=2, wide=True, sharey=True)
    for axis, (group, own) in zip(axes, groups, strict=True):
        wide = own.pivot(index="x", columns="source", values="mean")
        for (source, means), colour in coloured(wide.items()):
            axis.plot(means, color=colour, lw=0.8, label=source)
        found.append(f"{correlation(wide['observed'], wide['predicted'])} in {whom(group)}")
        axis.set(title=wrap(group), xlabel="scored trial", ylabel=label)
    legend(figure, axes[0])
    caption = (
        f"Observed {label}, and what {results.selected} expects one step ahead. Over trials, the two curves"
        f" correlate with {apa.listed(found)}."
    )
    yield Figure("predicted_accuracy", figure, caption, "predicted_accuracy")


def blocks(results: Results) -> Blocks:
    yield agreement(results)
    trace = results.marked(results.rows("example_trace", model=results.checked[0], sample=results.sample))
    scored = results.trials[results.trials["scored"]]
    trace["won"] = results.task.won(scored)[
        (scored[SEQUENCE] == trace[SEQUENCE].iloc[0]).all(axis=1)
    ].to_numpy(bool)
    caption = f"A typical person's choices, and what {trace['model'].iloc[0]} makes of them."
    yield trace_figure(trace, "trace", caption, "example_trace")
    yield from free_play(results)
    yield fit_quality(results)
    if "predicted_accuracy" in results:
        yield from predicted_accuracy(results)
