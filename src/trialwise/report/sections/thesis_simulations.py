"""The three simulation studies of Wolpe (2022)."""

import numpy as np

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.sections.checks import trace_figure
from trialwise.report.sections.recovery import against_truth
from trialwise.report.style import coloured, density, legend, panels


def one_subject(results: Results) -> Figure:
    figure, axes = panels(4, columns=2, height=1.7, width_ratios=[1, 2])
    for i, (name, own) in enumerate(results["thesis_subject"].groupby("parameter")):
        left, right = axes[2 * i : 2 * i + 2]
        for (chain, draws), colour in coloured(own.groupby("chain")):
            density(left, draws["value"], color=colour, label=f"chain {chain + 1}")
            right.plot(draws["draw"], draws["value"], color=colour, lw=0.4)
        left.axvline(own["true"].iloc[0], color="black", ls="--")
        left.set(xlabel=name)
        right.set(xlabel="draw", ylabel=name)
    legend(figure, axes[0])
    return Figure(
        "one_subject",
        figure,
        "One agent's posterior under flat priors, and its chains. The dashed line is the truth.",
        "thesis_subject",
    )


def grid(results: Results) -> Figure:
    table = results["thesis_grid"]
    truth = table.pivot(index="agent", columns="parameter", values="true")
    figure, axes = panels(2, height=2.8)
    for axis, name, other in zip(axes, ["alpha", "beta"], ["beta", "alpha"], strict=True):
        own = table[table["parameter"] == name]
        against_truth(axis, own["true"], own["mean"], name, c=truth[other], cmap="viridis")
        figure.colorbar(axis.collections[0], label=f"true {other}")
    return Figure(
        "grid",
        figure,
        "Posterior means under flat priors, for one agent at each point of the grid.",
        "thesis_grid",
    )


def populations(results: Results) -> Figure:
    figure, axes = panels(2, height=2.6)
    for axis, (name, own) in zip(axes, results["thesis_populations"].groupby("parameter"), strict=True):
        for ((source, rows), colour), style in zip(
            coloured(own.groupby("source", sort=False)), ["-", ":", "--", "-."], strict=True
        ):
            density(axis, rows["value"], color=colour, ls=style, label=source)
        axis.set(xlabel=name)
    legend(figure, axes[0])
    caption = (
        "The generating distributions, the values drawn from them, the means of separate fits, and the"
        " hierarchical fit's population."
    )
    return Figure("populations", figure, caption, "thesis_populations")


def blocks(results: Results) -> Blocks:
    if "thesis_grid" not in results:
        return
    yield trace_figure(
        results["thesis_trace"].eval("won = reward > 0"),
        "one_subject_trace",
        "One agent's choices, feedback and true values.",
        "thesis_trace",
        simulated=True,
    )
    yield one_subject(results)
    yield grid(results)
    yield populations(results)
    table = (
        results["thesis_pooling"]
        .eval("bias = mean - true")
        .eval("rmse = bias ** 2")
        .eval("coverage = q05 <= true <= q95")
    )
    errors = table.groupby(["parameter", "method"])[["bias", "rmse", "coverage"]].mean()
    yield Table(
        errors.assign(rmse=np.sqrt(errors["rmse"])).reset_index(),
        "Errors in the agents' parameters, by method. Coverage is of 90% intervals.",
        "thesis_pooling",
    )
