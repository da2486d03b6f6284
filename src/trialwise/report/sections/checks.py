"""Does the model behave as the subjects did?"""

import pandas as pd
import seaborn as sns

from trialwise.core.task import Curve
from trialwise.report.blocks import Blocks, Figure, Table, number
from trialwise.report.results import Results
from trialwise.report.style import GREY, band, coloured, dots, legend, panels, whole_ticks, wrap

BY_BLOCK = {"accuracy by block": Curve("block of 10 scored trials")}
MOST_MODELS = 8


def trace_figure(trace: pd.DataFrame, name: str, caption: str, simulated: bool = False) -> Figure:
    figure, (choices, values, errors) = panels(3, columns=1, height=1.3, sharex=True)
    rewards = trace["reward"]
    good = rewards > (0 if rewards.isin([0, 1]).all() else rewards.median())
    for better, marker, label in [(True, "o", "better outcome"), (False, "x", "worse outcome")]:
        own = trace[good == better]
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
    return Figure(name, figure, caption, not simulated, simulated)


def agreement(results: Results) -> Figure:
    table = results["agreement"]
    table = results.marked(
        table[table["model"].isin(results.study.plain_fits or results.featured or [results.selected])]
    )
    figure, axes = panels(2, height=1.1 + 0.15 * len(table.groupby(["model", "sample"])), sharey=True)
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
        "agreement", figure, "One step ahead, with the subject's own history: the spread over subjects.", True
    )


def free_play(results: Results) -> Blocks:
    table = results.rows("free_play", sample=results.sample)
    table = results.marked(
        table[
            table["model"].isin(
                (results.study.plain_fits or results.featured or [results.selected])[:MOST_MODELS]
            )
        ]
    )
    labels = BY_BLOCK | dict(results.task.curves)
    curves = list(table[table["statistic"].isin(list(labels))].groupby("statistic"))
    figure, axes = panels(len(curves), columns=2, height=2.8)
    for axis, (statistic, own) in zip(axes, curves, strict=True):
        for (model, rows), colour in coloured(own.groupby("model", sort=False)):
            band(axis, rows["x"], rows["mean"], rows["q05"], rows["q95"], color=colour, label=model)
        axis.plot(rows["x"], rows["observed"], "ko", ms=4, label="subjects")
        curve = labels[statistic]
        axis.set(xlabel=curve.x, ylabel=curve.y)
        whole_ticks(axis)
        if curve.ticks:
            axis.set_xticks(range(1, len(curve.ticks) + 1), [wrap(tick, 12) for tick in curve.ticks])
    legend(figure, axes[0])
    yield Figure(
        "free_play",
        figure,
        "Fitted agents play the task alone, on the subjects' trials. Bands hold 90% of the"
        " simulated cohorts.",
    )
    rates = table[~table["statistic"].isin(list(labels))].dropna(subset="mean")
    text = [f"{row.mean:.3f} ({row.q05:.3f} to {row.q95:.3f})" for row in rates.itertuples()]
    wide = rates.assign(text=text).pivot_table("text", "model", "statistic", aggfunc="first", sort=False)
    wide.loc["the subjects"] = rates.groupby("statistic")["observed"].first().dropna().map("{:.3f}".format)
    yield Table(
        wide.reset_index(),
        "Rates in simulated free play, with 90% ranges, and the subjects' own.",
        "free_play",
    )


def separate_fit(results: Results) -> Blocks:
    people = (
        results["sequence_measures"]
        .groupby(["group", "subject"], as_index=False)[["accuracy", "likelihood_per_trial"]]
        .mean()
        .dropna()
    )
    figure, (axis,) = panels(1, height=2.8)
    for (group, own), colour in coloured(people.groupby("group")):
        label = f"{group}, r = {number(own['accuracy'].corr(own['likelihood_per_trial']), '.2f')}"
        dots(axis, own["accuracy"], own["likelihood_per_trial"], color=colour, label=label)
        if own["accuracy"].nunique() > 2:
            sns.regplot(
                own, x="accuracy", y="likelihood_per_trial", ax=axis, color=colour, ci=None, scatter=False
            )
    axis.set(xlabel="accuracy", ylabel="likelihood per trial")
    legend(figure, axis)
    yield Figure(
        "fit_quality", figure, f"How well {results.selected} fits each subject, against their accuracy.", True
    )
    groups = list(results["predicted_accuracy"].groupby("group"))
    figure, axes = panels(len(groups), columns=2, sharey=True)
    for axis, (group, own) in zip(axes, groups, strict=True):
        for (source, rows), colour in coloured(own.groupby("source")):
            axis.plot(rows["x"], rows["mean"], color=colour, lw=0.9, label=source)
        axis.set(title=wrap(group), xlabel="scored trial", ylabel="accuracy")
    legend(figure, axes[0])
    yield Figure(
        "predicted_accuracy",
        figure,
        "Observed accuracy"
        + f", and what {results.selected} expects one step ahead"
        * (len(results.rows("predicted_accuracy", source="predicted")) > 0)
        + ".",
    )


def blocks(results: Results) -> Blocks:
    if "agreement" in results:
        yield agreement(results)
        yield from free_play(results)
        model = [*results.featured, results.selected][0]
        trace = results.rows("example_trace", model=model, sample=results.sample)
        yield trace_figure(
            trace,
            "trace",
            f"A typical subject's choices, and the values that {results.fit_label(model, results.sample)}"
            " infers.",
        )
    if "selection" in results:
        yield from separate_fit(results)
