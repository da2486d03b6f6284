"""The page for sharing. It is handed the aggregates, and never the results."""

from collections.abc import Iterator

from matplotlib.ticker import LinearLocator

from trialwise.report.aggregates import FEWEST, Aggregates
from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.style import GREY, band, coloured, legend, panels, whole_ticks, wrap

CAPTIONS = {
    "sizes": "The people analysed.",
    "measures": "Means and standard deviations over people. Parameters are the selected model's.",
    "tests": "The first against the second, by t-tests and rank tests, Holm-corrected over all tests of a"
    " kind. Effect sizes are Hedges' g or Cohen's dz, with {percent} intervals.",
    "comparison": "The hierarchical fits against the first, by how well they predict a new person and a"
    " left-out trial. Higher is better.",
    "population": "Population medians, with {percent} intervals.",
    "effects": "Regression effects, with {percent} intervals: of a level against the reference level, or of"
    " one standard deviation.",
    "covariates": "Covariates against accuracy: the F-test, and its false discovery rate.",
    "recovery": "Recovery from simulated cohorts. † marks poorly recovered parameters throughout.",
}


def tables(shown: Aggregates, *names: str) -> Iterator[Table]:
    return (
        Table(shown.tables[name], CAPTIONS[name].format(percent=shown.percent))
        for name in names
        if name in shown.tables
    )


def people(shown: Aggregates) -> Blocks:
    excluded = f"fewer than {FEWEST}" if shown.excluded is None else shown.excluded or "none"
    yield Text(
        f"{shown.people} people are analysed, and {excluded} were excluded. This page holds only aggregates"
        f" of {FEWEST} or more people. Smaller groups are pooled, and tests and effects that involve a"
        " smaller group or category are left out. The full report has more, and the reasons for caution."
    )
    yield from tables(shown, "sizes")


def behaviour(shown: Aggregates) -> Blocks:
    if "learning" in shown.tables:
        figure, (axis,) = panels(1, height=2.7)
        for (group, own), colour in coloured(shown.tables["learning"].groupby("group")):
            low, high = own["mean"] - own["sem"], own["mean"] + own["sem"]
            band(axis, own["block"], own["mean"], low, high, color=colour, marker="o", ms=3, label=group)
        if shown.chance is not None:
            axis.axhline(shown.chance, color=GREY, ls="--", lw=0.8, label="guessing")
        axis.set(xlabel="block", ylabel="accuracy", ylim=(0, 1))
        whole_ticks(axis)
        legend(figure, axis)
        yield Figure("learning", figure, "Accuracy by block of trials: mean and standard error over people.")
    yield from tables(shown, "measures")


def models(shown: Aggregates) -> Blocks:
    if shown.selected:
        yield Text(f"The selected model is {shown.selected}.")
    if (table := shown.tables.get("selection")) is not None:
        figure, (axis,) = panels(1, height=0.5 + 0.2 * len(table))
        axis.barh(table["model"], table["protected_exceedance"])
        axis.set(xlabel="protected exceedance probability", xlim=(0, 1), ylim=(len(table) - 0.5, -0.5))
        yield Figure(
            "selection",
            figure,
            "Among fits to each person apart: the probability that each family of models is the most"
            " frequent.",
        )
    yield from tables(shown, "comparison")


def medians(shown: Aggregates) -> Figure:
    table = shown.tables["population"]
    rows = {model: row for row, model in enumerate(table["model"].unique())}
    parameters = list(table.groupby("parameter", sort=False))
    figure, axes = panels(len(parameters), height=0.7 + 0.25 * len(rows), sharey=True)
    for axis, (name, own) in zip(axes, parameters, strict=True):
        axis.hlines(own["model"].map(rows), own["low"], own["high"])
        axis.plot(own["mean"], own["model"].map(rows), "o")
        axis.set(xlabel=name, ylim=(len(rows) - 0.5, -0.5))
        axis.set_yticks(list(rows.values()), [wrap(model) for model in rows])
        axis.xaxis.set(major_locator=LinearLocator(3), major_formatter="{x:.2f}")
    return Figure("population", figure, CAPTIONS["population"].format(percent=shown.percent))


def parameters(shown: Aggregates) -> Blocks:
    if "population" in shown.tables:
        yield medians(shown)
    yield from tables(shown, "population", "recovery")


def sections(shown: Aggregates) -> dict[str, Blocks]:
    if shown.people is None:
        return {"People": iter([Text(f"Fewer than {FEWEST} people are analysed, so nothing can be shown.")])}
    return {
        "People": people(shown),
        "Behaviour": behaviour(shown),
        "Model comparison": models(shown),
        "Parameters": parameters(shown),
        "Groups and covariates": tables(shown, "tests", "effects", "covariates"),
    }
