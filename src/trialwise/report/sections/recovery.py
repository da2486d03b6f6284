"""Can this design recover these parameters, tell these models apart, and detect a difference?"""

import pandas as pd
from matplotlib.axes import Axes
from statsmodels.stats.proportion import proportion_confint

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import GREY, band, coloured, diagonal, dots, heatmap, legend, panels, whole_ticks
from trialwise.report.words import CRITERIA

SCORES = CRITERIA | {"new_person": "new-person score"}


def against_truth(axis: Axes, true: pd.Series, estimate: pd.Series, title: str, **style: object) -> None:
    dots(axis, true, estimate, **style)
    diagonal(axis, true)
    axis.set(xlabel="true", ylabel="estimate", title=title)


def parameter_recovery(results: Results) -> Blocks:
    shown = [("hierarchical", results.study.fits[name].model.name) for name in results.featured]
    shown.append(("maximum likelihood", results.selected))
    for method, model in shown:
        parameters = list(
            results.rows("recovery_points", method=method, model=model).groupby("parameter", sort=False)
        )
        if parameters:
            figure, axes = panels(len(parameters), columns=4 if len(parameters) > 3 else 3, height=1.8)
            for axis, (name, own) in zip(axes, parameters, strict=True):
                against_truth(axis, own["true"], own["estimate"], name)
            caption = f"Recovery of {model} ({method}) on the study's own trials."
            yield Figure(
                f"recovery_{method.split()[0]}_{model}", figure, caption, "recovery_points", simulated=True
            )
    caption = (
        "Recovery from simulated cohorts. Coverage is of 90% intervals;"
        " a missing interval counts as a miss. A parameter is poorly recovered if its correlation is"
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
            len(criteria), columns=3 if len(models) < 5 else 2, height=1.7 + 0.1 * len(models), sharey=True
        )
        for axis, (criterion, own) in zip(axes, criteria, strict=True):
            heatmap(axis, own.pivot(index="true", columns="picked", values=name).loc[models, models])
            axis.set(title=SCORES[criterion], xlabel="picked", ylabel="true")
        yield Figure(
            name,
            figure,
            f"Model recovery: the probability that a model is {meaning}.",
            "model_recovery",
            simulated=True,
        )
    yield Table(
        results["model_recovery_rates"].replace({"criterion": SCORES}),
        "How often each criterion picks the true model: of a whole cohort for the new-person score, and of"
        " one simulated person for the others.",
        "model_recovery_rates",
    )


def power(results: Results) -> Blocks:
    table = results["power"]
    found = (table["power"] * table["replicates"]).round()
    low, high = proportion_confint(found, table["replicates"], 1 - results.level, "wilson")
    table = table.drop(columns=["q05", "q95"]).assign(low=low, high=high)
    differences = list(table.groupby(["parameter", "difference"]))
    figure, axes = panels(len(differences), height=2.6)
    for axis, ((name, difference), own) in zip(axes, differences, strict=True):
        for (trials, rows), colour in coloured(own.groupby("trials")):
            band(
                axis,
                rows["subjects_per_group"],
                rows["power"],
                rows["low"],
                rows["high"],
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
        f"The chance that the corrected rank test finds the stated difference, with {results.percent} bands"
        " for the simulation's error.",
        "power",
        simulated=True,
    )
    yield Table(table, "Power, from simulated experiments.", "power")


def blocks(results: Results) -> Blocks:
    for table, section in {
        "recovery": parameter_recovery,
        "model_recovery": model_recovery,
        "power": power,
    }.items():
        if table in results:
            yield from section(results)
