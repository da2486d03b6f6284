"""Population and subject estimates."""

import numpy as np
import pandas as pd

from trialwise.inference.link import natural
from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import SAMPLES, Results
from trialwise.report.style import GREY, coloured, density, dots, legend, panels


def samples_of(results: Results, model: str) -> list[tuple[str, pd.DataFrame]]:
    draws = results.rows("population_draws", model=model).groupby("sample", sort=False)
    return [(results.fit_label(model, sample, SAMPLES[sample]), own) for sample, own in draws]


def population(results: Results, model: str, names: list[str]) -> Figure:
    figure, axes = panels(len(names), columns=4 if len(names) > 3 else 3, height=1.9)
    for (label, draws), colour in coloured(samples_of(results, model)):
        for axis, name in zip(axes, names, strict=True):
            density(axis, draws[draws["parameter"] == name]["median"], color=colour, label=label, fill=True)
            axis.set(xlabel=results.parameter_label(model, name))
    legend(figure, axes[0])
    return Figure(
        f"population_{model}", figure, f"{model}: the posterior of each parameter's population median."
    )


def joint(results: Results, model: str, names: list[str]) -> Figure:
    traded = [second for _, second in results.study.fits[model].model.learner.products if second in names[1:]]
    first, last = names[0], [*traded, names[-1]][0]
    pairs = [
        (("mu", first), ("mu", last)),
        (("mu", first), ("sigma", first)),
        (("mu", last), ("sigma", last)),
        (("sigma", first), ("sigma", last)),
    ]
    figure, axes = panels(4, columns=4, height=2)
    for (label, draws), colour in coloured(samples_of(results, model)):
        wide = draws.pivot(index=["chain", "draw"], columns="parameter", values=["mu", "sigma"])[::2]
        for axis, (x, y) in zip(axes, pairs, strict=True):
            dots(axis, wide[x], wide[y], color=colour, label=label, s=5, alpha=0.4, rasterized=True)
            axis.set(xlabel=" of ".join(x), ylabel=" of ".join(y))
    legend(figure, axes[0])
    return Figure(
        f"joint_{model}",
        figure,
        f"{model}: joint draws of population means and spreads, before the probit transform.",
    )


def subjects(results: Results, model: str, sample: str, names: list[str]) -> Figure:
    table, ranges = (
        results.rows("subject_parameters", model=model, sample=sample),
        results.suited(results.study.fits[model].model).ranges,
    )
    order = np.argsort(table[table["parameter"] == names[0]]["mean"].to_numpy())
    figure, axes = panels(len(names), columns=4 if len(names) > 3 else 3, height=2.3, sharey=True)
    rank = np.arange(1, len(order) + 1)
    for axis, name in zip(axes, names, strict=True):
        own, draws = (
            table[table["parameter"] == name].iloc[order],
            results.rows("population_draws", model=model, sample=sample, parameter=name),
        )
        low, high = ranges[name]
        new = natural(
            np.random.default_rng(0).normal(draws["mu"], draws["sigma"], (20, len(draws))), low, high - low
        )
        curve = axis.twinx()
        curve.hist(new.ravel(), 30, color=GREY, alpha=0.25, histtype="stepfilled")
        curve.axis("off")
        axis.hlines(
            rank,
            own["q05"],
            own["q95"],
            array=rank,
            cmap="viridis",
            lw=min(1, 80 / len(rank)),
            alpha=0.6,
            rasterized=len(rank) > 1000,
        )
        dots(axis, own["mean"], rank, c=rank, cmap="viridis", s=min(8, 1000 / len(rank)))
        axis.set(xlabel=results.parameter_label(model, name))
    axes[0].set(ylabel=f"rank by {names[0]}")
    title = results.fit_label(model, sample, f"{model}, {SAMPLES[sample]}")
    figure.suptitle(title, size=9)
    caption = (
        f"{title}: subjects' means and 90% intervals, coloured by rank in {names[0]}, over the fitted"
        " population (grey)."
    )
    return Figure(f"subjects_{model}_{sample}", figure, caption, True)


def separate_estimates(results: Results) -> Blocks:
    fits, model = results.rows("ml_fits", model=results.selected), results.study.models[results.selected]
    table = (
        fits[model.parameters]
        .quantile([0.25, 0.5, 0.75])
        .T.set_axis(["lower quartile", "median", "upper quartile"], axis=1)
    )
    table.insert(
        0,
        "parameter",
        [results.parameter_label(model.name, name, "maximum likelihood") for name in model.parameters],
    )
    table["median standard error"] = [fits[f"{name}_se"].median() for name in model.parameters]
    caption = (
        f"Maximum-likelihood estimates of {model.name} over {len(fits)} sequences. On a bound:"
        f" {fits['at_bound'].sum()}. Without usable curvature: {fits['laplace_failed'].sum()}."
    )
    yield Table(table, caption, "ml_fits")
    if "likelihood_surface" in results:
        pairs = list(results["likelihood_surface"].groupby(["first", "second"], sort=False))
        figure, axes = panels(len(pairs))
        for axis, ((first, second), own) in zip(axes, pairs, strict=True):
            grid = own.pivot(index="y", columns="x", values="log_lik").clip(-20, 0)
            filled = axis.contourf(
                grid.columns, grid.index, grid, levels=np.linspace(-20, 0, 11), cmap="viridis"
            )
            axis.contour(
                grid.columns,
                grid.index,
                grid,
                levels=[np.log(0.05)],
                colors="black",
                linestyles="solid",
                linewidths=0.8,
            )
            axis.plot(own["best_x"].iloc[0], own["best_y"].iloc[0], "k+", ms=8, clip_on=False)
            axis.set(xlabel=first, ylabel=second)
        figure.colorbar(filled, ax=axes, label="log-likelihood below the optimum")
        caption = (
            f"A typical sequence's likelihood under {model.name}, with other parameters at the optimum (+)."
            " The line bounds the 95% region."
        )
        yield Figure("likelihood_surface", figure, caption, True)


def blocks(results: Results) -> Blocks:
    for model in results.featured:
        names = results.study.fits[model].model.parameters
        yield population(results, model, names)
        yield joint(results, model, names)
        for sample in results.study.hierarchical.samples:
            yield subjects(results, model, sample, names)
    if "population" in results:
        table = results.rows("population", sample=results.sample, statistic="median")
        table = table[table["model"].isin(results.study.plain_fits or results.featured)]
        columns = ["model", "parameter", "mean", "sd", "q05", "q95"]
        yield Table(
            results.marked(table)[columns],
            f"Population medians in the {SAMPLES[results.sample]}, with 90% intervals. A regression's are at"
            " its reference levels.",
            "population",
        )
    if "selection" in results and len(results.rows("ml_fits", model=results.selected)):
        yield from separate_estimates(results)
