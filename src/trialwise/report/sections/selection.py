"""Random-effects selection among the separate fits, and nested pairs."""

import re

import numpy as np
import pandas as pd

from trialwise.core.columns import EVERYONE
from trialwise.report.blocks import Blocks, Figure, Heading, Points, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import GREY, coloured, diagonal, dots, heatmap, legend, panels, wrap
from trialwise.report.words import CRITERIA

MEASURES = {
    "frequency": "frequency",
    "exceedance": "exceedance",
    "protected_exceedance": "protected exceedance",
}
MOST_PAIRS = 6


def comparison(results: Results, number: int, title: str, table: pd.DataFrame) -> Figure:
    """Bars for the deciding criterion by group, and beside them every criterion's verdict."""
    deciding, models = table[table["criterion"] == results.study.selection.criterion], table["model"].unique()
    groups, rows = list(deciding.groupby("group", sort=False)), np.arange(len(models))
    figure, axes = panels(
        4, columns=4, height=0.95 + len(models) * max(0.17, 0.07 * len(groups)), sharey=True
    )
    for i, ((group, own), colour) in enumerate([(groups[0], GREY), *coloured(groups[1:])]):
        offset = rows + 0.8 * ((i + 0.5) / len(groups) - 0.5)
        for axis, measure in zip(axes, MEASURES, strict=False):
            axis.barh(offset, own[measure], 0.8 / len(groups), color=colour, linewidth=0, label=group)
        for criterion, marker in zip(CRITERIA, "osD^", strict=True):
            values = table[(table["criterion"] == criterion) & (table["group"] == group)][
                "protected_exceedance"
            ]
            axes[3].plot(values, offset, marker, color=colour, fillstyle="none", ms=4, mew=0.7, clip_on=False)
    for axis, label in zip(axes, [*MEASURES.values(), "the same, by criterion"], strict=True):
        axis.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel=label)
    for axis in axes[2:]:
        axis.axvline(results.study.selection.threshold, color=GREY, ls="--", lw=0.8)
    axes[0].set(yticks=rows, yticklabels=[wrap(name) for name in models], ylim=(len(models) - 0.5, -0.5))
    legend(figure, axes[0])
    caption = (
        f"{title}, by {CRITERIA[results.study.selection.criterion]}. On the right: ○ integrated evidence, □"
        " Laplace, ◇"
        " BIC, △ AIC."
    )
    return Figure(
        f"selection_{number:02d}_{re.sub(r'[^a-z0-9]+', '_', title.lower())[:60]}",
        figure,
        caption,
        "selection",
    )


def attributions(results: Results) -> Blocks:
    table = results["model_probabilities"]
    for title in table["comparison"][table["comparison"].str.startswith("Models with")].unique()[:1]:
        wide = table[table["comparison"] == title].pivot_table("probability", "subject", "model", sort=False)
        figure, (axis,) = panels(1, height=2.6, wide=True)
        heatmap(
            axis,
            wide.iloc[np.argsort(wide.to_numpy().argmax(axis=1))],
            "probability",
            named=False,
        )
        axis.set(xlabel="", ylabel="subjects, by likeliest model")
        yield Figure(
            "model_probabilities",
            figure,
            f"{title}: each subject's probability of each.",
            "model_probabilities",
            individual=True,
        )


def nested(results: Results) -> Blocks:
    def involved(name: str) -> pd.DataFrame:
        table = results[name]
        return table[
            ((table["model"] == results.selected) | (table["simpler"] == results.selected))
            & (table["simpler"] != "chance")
        ]

    pairs = list(involved("likelihood_ratios").groupby(["simpler", "model"], sort=False))
    pairs = sorted(pairs, key=lambda pair: -pair[1]["p"].lt(0.05).sum())[:MOST_PAIRS]
    if not pairs:
        return
    figure, axes = panels(len(pairs))
    for axis, ((simpler, model), own) in zip(axes, pairs, strict=True):
        for (significant, label), colour in coloured([(False, "not significant"), (True, "p < 0.05")]):
            chosen = own[(own["p"] < 0.05) == significant]
            dots(axis, chosen["log_lik_simpler"], chosen["log_lik"], color=colour, label=label)
        diagonal(axis, own["log_lik"])
        axis.set(xlabel=simpler, ylabel=model)
    legend(figure, axes[0])
    yield Figure(
        "likelihood_ratios",
        figure,
        "Each subject's log-likelihood under the nested pairs that include the selected model and differ for"
        " the most people.",
        "likelihood_ratios",
        individual=True,
    )
    caption = "Subjects whose likelihood-ratio test favours the larger model, at an uncorrected 5%."
    yield Table(involved("likelihood_ratio_counts"), caption, "likelihood_ratio_counts", limit=24)
    yield Table(
        involved("nested_shifts"),
        "How far shared estimates move when parameters are added.",
        "nested_shifts",
        limit=8,
    )
    simpler, model = pairs[0][0]
    both = results.rows("ml_fits", model=simpler).merge(
        results.rows("ml_fits", model=model), on=["subject", "session"]
    )
    if shared := list(results.rows("nested_shifts", simpler=simpler, model=model)["parameter"]):
        figure, axes = panels(len(shared))
        for axis, name in zip(axes, shared, strict=True):
            dots(axis, both[f"{name}_x"], both[f"{name}_y"])
            diagonal(axis, both[f"{name}_x"])
            axis.set(
                title=results.parameter_mark(results.selected, name, "maximum likelihood"),
                xlabel=f"in {simpler}",
                ylabel=f"in {model}",
            )
        yield Figure(
            "nested_estimates",
            figure,
            "The same parameter's estimates under two nested models.",
            "ml_fits",
            individual=True,
        )


def blocks(results: Results) -> Blocks:
    if "selection" not in results:
        return
    yield Heading("Separate fits")
    yield Text(
        "Here each person may follow another model. A model's frequency is the share of people who follow it,"
        " and"
        " its exceedance is the probability that it is the most frequent of those compared. Protected"
        " exceedance"
        " also allows that all may be equally frequent."
        + " None of this decides the choice of a model."
        * (not results.study.selection.stepwise)
    )
    if results.study.selection.stepwise:
        yield Points("Stepwise selection", list(results["selection_steps"]["account"]))
    for number, (title, table) in enumerate(results["selection"].groupby("comparison", sort=False), 1):
        yield comparison(results, number, title, table)
    yield from attributions(results)
    if "selection_groups" in results:
        table = results["selection_groups"]
        wide = (
            table.pivot_table("p_different", "comparison", "criterion", sort=False)
            .rename(columns=CRITERIA)
            .add_prefix("P(differ), ")
        )
        energies = results.rows("selection_groups", criterion=results.study.selection.criterion).set_index(
            "comparison"
        )
        caption = (
            f"Free energy of {EVERYONE} pooled and of the groups separately, and the probability that model"
            " frequencies differ."
        )
        yield Table(energies[["pooled", "separate"]].join(wide).reset_index(), caption, "selection_groups")
    yield from nested(results)
