"""Can this design recover these parameters, tell these models apart, and detect a difference?"""

import pandas as pd
from matplotlib.axes import Axes

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import GREY, band, coloured, diagonal, dots, heatmap, legend, panels, whole_ticks


def against_truth(axis: Axes, true: pd.Series, estimate: pd.Series, title: str, **style: object) -> None:
    dots(axis, true, estimate, **style)
    diagonal(axis, true)
    axis.set(xlabel="true", ylabel="estimate", title=title)


def parameter_recovery(results: Results) -> Blocks:
    shown = [("hierarchical", results.study.fits[name].model.name) for name in results.featured]
    if "selection" in results:
        shown.append(("maximum likelihood", results.selected))
    for method, model in shown:
        parameters = list(
            results.rows("recovery_points", method=method, model=model).groupby("parameter", sort=False)
        )
        if parameters:
            figure, axes = panels(len(parameters), columns=4 if len(parameters) > 3 else 3, height=2.1)
            for axis, (name, own) in zip(axes, parameters, strict=True):
                against_truth(
                    axis, own["true"], own["estimate"], results.parameter_label(model, name, method)
                )
            caption = f"Recovery of {model} ({method}) on the study's own trials."
            yield Figure(f"recovery_{method.split()[0]}_{model}", figure, caption, simulated=True)
    caption = (
        "Recovery from simulated cohorts. Coverage is of 90% intervals;"
        " a missing interval counts as a miss. A parameter is marked † throughout if its correlation is"
        f" below {results.study.recovery.min_correlation}."
    )
    yield Table(results["recovery"], caption, "recovery")
    tradeoffs = results["recovery_tradeoffs"].sort_values("error_correlation", key=abs, ascending=False)
    yield Table(
        tradeoffs,
        "The strongest trade-offs: correlations between two parameters' errors.",
        "recovery_tradeoffs",
        limit=8,
    )


def model_recovery(results: Results) -> Blocks:
    criteria = list(results["model_recovery"].groupby("criterion", sort=False))
    models = criteria[0][1]["true"].unique()
    for name, meaning in {
        "confusion": "picked, given the true one",
        "inversion": "true, given the one picked",
    }.items():
        figure, axes = panels(
            len(criteria), columns=3 if len(models) < 5 else 2, height=2.3 + 0.1 * len(models), sharey=True
        )
        for i, (axis, (criterion, own)) in enumerate(zip(axes, criteria, strict=True)):
            heatmap(
                axis, own.pivot(index="true", columns="picked", values=name).loc[models, models], cbar=False
            )
            axis.set(title=criterion, ylabel="" if i else "true")
        yield Figure(
            name, figure, f"Model recovery: the probability that a model is {meaning}.", simulated=True
        )
    yield Table(
        results["model_recovery_rates"],
        "How often each criterion picks a simulated subject's true model, or for new_person a cohort's.",
        "model_recovery_rates",
    )


def power(results: Results) -> Blocks:
    differences = list(results["power"].groupby(["parameter", "difference"]))
    figure, axes = panels(len(differences), height=2.6)
    for axis, ((name, difference), own) in zip(axes, differences, strict=True):
        for (trials, rows), colour in coloured(own.groupby("trials")):
            band(
                axis,
                rows["subjects_per_group"],
                rows["power"],
                rows["q05"],
                rows["q95"],
                color=colour,
                marker="o",
                label=f"{trials} trials",
            )
        axis.axhline(0.8, color=GREY, ls="--", lw=0.8)
        axis.set(
            title=f"{name} differs by {difference:g}",
            xlabel="subjects per group",
            ylabel="power",
            ylim=(0, 1.02),
        )
        whole_ticks(axis)
    legend(figure, axes[0])
    yield Figure(
        "power",
        figure,
        "The chance of detecting the stated difference, with 90% bands for the simulation's error.",
        simulated=True,
    )
    yield Table(results["power"], "Power, from simulated experiments.", "power")


def blocks(results: Results) -> Blocks:
    for table, section in {
        "recovery": parameter_recovery,
        "model_recovery": model_recovery,
        "power": power,
    }.items():
        if table in results:
            yield from section(results)
