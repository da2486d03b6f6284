"""Covariates against accuracy, and against parameters."""

from scipy.special import ndtri

from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import band, coloured, density, dots, heatmap, legend, panels, wrap
from trialwise.theses.navon import LEVELS


def navon(results: Results) -> Blocks:
    people = results.included
    figure, (left, right) = panels(2, height=2.7)
    for level, colour in coloured(LEVELS):
        sizes = (14 * people[f"navon_level_{level}_rt"] / people["navon_rt_all"].median()).fillna(0)
        dots(
            left,
            people[f"navon_level_{level}"],
            people["wcst_accuracy"],
            s=sizes,
            color=colour,
            alpha=0.45,
            label=level,
        )
        density(right, people[f"navon_level_{level}"].dropna(), color=colour)
    left.set(xlabel="Navon accuracy", ylabel="card-sorting accuracy")
    right.set(xlabel="Navon accuracy")
    legend(figure, left)
    yield Figure(
        "navon",
        figure,
        "Navon accuracy by the target's level. A marker's area is the response time. The level none has no"
        " target.",
        "subjects",
        individual=True,
    )
    yield Table(results["navon"].drop(columns="verdict"), "The Navon levels against each other.", "navon")
    yield Text(results["navon"]["verdict"].iloc[0])


def estimates(results: Results) -> str:
    posterior = results.study.relations.estimate == "posterior"
    return "people's posterior means and standard deviations" if posterior else "people's adjusted estimates"


def correlations(results: Results, model: str) -> Blocks:
    table = results.rows("parameter_correlations", sample=results.sample, model=model)
    if (table := table.dropna(subset="r")).empty:
        return
    table = results.marked(table, "estimate")
    wide = table.pivot_table("r", "covariate", "estimate", sort=False)
    figure, (axis,) = panels(1, height=1.2 + 0.16 * len(wide), wide=True)
    heatmap(axis, wide, "Pearson r", signed=True)
    axis.set(xlabel="", ylabel="", title=table["model"].iloc[0])
    yield Figure(
        f"correlations_{model}",
        figure,
        f"Correlations of {estimates(results)} with the covariates.",
        "parameter_correlations",
    )
    strongest = table[table["kind"] == "covariate"].sort_values("p")[
        ["estimate", "covariate", "n", "r", "f", "p", "q", "mutual_information", "rank_fcq"]
    ]
    yield Table(
        strongest,
        f"{table['model'].iloc[0]}: the strongest relations to covariates. The mRMR rank orders the"
        " covariates of one estimate by what each adds to those before it.",
        "parameter_correlations",
        limit=10,
    )


def gams(results: Results, model: str) -> Blocks:
    effects = results.rows("gam_effects", model=model)
    if effects.empty:
        return
    cells, terms = (
        list(effects.groupby(["parameter", "covariate"], sort=False)),
        effects["covariate"].nunique(),
    )
    figure, axes = panels(len(cells), columns=terms, height=1.2, sharex="col", sharey="row")
    for i, (axis, ((parameter, covariate), own)) in enumerate(zip(axes, cells, strict=True)):
        margin = (own["q95"] - own["effect"]) * ndtri((1 + results.level) / 2) / ndtri(0.95)
        band(axis, own["x"], own["effect"], own["effect"] - margin, own["effect"] + margin)
        axis.set(
            xlabel=wrap(covariate, 16) * (i >= len(cells) - terms),
            ylabel=wrap(results.parameter_mark(model, parameter), 14) * (i % terms == 0),
        )
        axis.locator_params(nbins=3)
    label = results.fit_label(model, results.sample)
    figure.suptitle(label, size=9)
    yield Figure(
        f"gam_{model}",
        figure,
        f"{label}: partial effects of the covariates on each parameter in a generalised additive model (GAM),"
        f" with {results.percent} bands.",
        "gam_effects",
    )
    tests = results.marked(results.rows("gam", model=model)).sort_values("p", kind="stable")
    caption = (
        f"{label}: permutation tests of the GAM terms, and the share of held-out error that each removes."
    )
    yield Table(
        tests[["parameter", "covariate", "p", "q", "cross_validated_gain", "imputed"]],
        caption,
        "gam",
        limit=12,
    )


def blocks(results: Results) -> Blocks:
    if "navon" in results:
        yield from navon(results)
    ranking = results["covariate_ranking"].sort_values("p")
    yield Table(
        ranking,
        "Covariates against accuracy: the F-test, its false discovery rate, mutual information and two mRMR"
        " orders.",
        "covariate_ranking",
    )
    for model in filter(results.study.plain_fits.__contains__, results.featured):
        yield from correlations(results, model)
        yield from gams(results, model)
