"""Population and subject estimates."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from natsort import natsorted

from trialwise.inference.link import natural
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import GREY, MANY, coloured, density, dots, legend, panels, wrap
from trialwise.report.words import SAMPLES


def reference(results: Results, model: str) -> str:
    """Whom a regression's `mu` and `median` describe. Without covariates, it is empty."""
    regression, people, parts = results.study.fits[model].regression, results.included, []
    for name in regression.main_effects if regression else []:
        if regression and name in people and not pd.api.types.is_numeric_dtype(people[name]):
            parts.append(f"{name} {regression.reference.get(name) or natsorted(people[name].dropna())[0]}")
        else:
            parts.append(f"average {name}")
    return f"the reference: {', '.join(parts)}" * bool(parts)


def samples_of(results: Results, model: str) -> list[tuple[str, pd.DataFrame]]:
    draws = results.rows("population_draws", model=model).groupby("sample", sort=False)
    whom = reference(results, model)
    labels = {
        sample: whom + f" ({name})" * (sample != "all") if whom else name for sample, name in SAMPLES.items()
    }
    return [(results.fit_label(model, sample, labels[sample]), own) for sample, own in draws]


def population(results: Results, model: str, names: list[str]) -> Figure:
    figure, axes = panels(len(names), columns=3 if len(names) in (5, 6) else 4, height=1.6)
    for (label, draws), colour in coloured(samples_of(results, model)):
        for axis, name in zip(axes, names, strict=True):
            density(axis, draws[draws["parameter"] == name]["median"], color=colour, label=label, fill=True)
            axis.set(xlabel=wrap(results.parameter_label(model, name), 24))
    legend(figure, axes[0])
    return Figure(
        f"population_{model}",
        figure,
        f"{model}: the posterior of each parameter's population median.",
        "population_draws",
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
    figure, axes = panels(4, columns=4, height=1.6)
    for (label, draws), colour in coloured(samples_of(results, model)):
        wide = draws.pivot(index=["chain", "draw"], columns="parameter", values=["mu", "sigma"])[::2]
        for axis, (x, y) in zip(axes, pairs, strict=True):
            dots(axis, wide[x], wide[y], color=colour, label=label, s=5, alpha=0.4, rasterized=True)
            axis.set(xlabel=" of ".join(x), ylabel=" of ".join(y))
            axis.locator_params(nbins=3)
    legend(figure, axes[0])
    return Figure(
        f"joint_{model}",
        figure,
        f"{model}: joint draws of population means and spreads, before the probit transform.",
        "population_draws",
    )


def subjects(results: Results, model: str, sample: str, names: list[str]) -> Figure:
    table, ranges = (
        results.rows("subject_parameters", model=model, sample=sample),
        results.suited(results.study.fits[model].model).ranges,
    )
    order = np.argsort(table[table["parameter"] == names[0]]["mean"].to_numpy())
    figure, axes = panels(len(names), columns=3 if len(names) in (5, 6) else 4, height=2.3, sharey=True)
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
            own["low"],
            own["high"],
            array=rank,
            cmap="viridis",
            lw=min(1, 80 / len(rank)),
            alpha=0.6,
            rasterized=len(rank) > MANY,
        )
        dots(axis, own["mean"], rank, c=rank, cmap="viridis", s=min(8, 1000 / len(rank)))
        axis.set(xlabel=wrap(results.parameter_label(model, name), 24))
    axes[0].set(ylabel=f"rank by {names[0]}")
    title = results.fit_label(model, sample, f"{model}, {SAMPLES[sample]}")
    figure.suptitle(title, size=8)
    unit = "session" if table["session"].notna().any() else "person"
    caption = (
        f"{title}: the mean and {results.percent} credible interval of each {unit}, coloured by rank in"
        f" {names[0]}."
        " The grey shape is the fitted spread between people in"
        f" {reference(results, model) or 'this sample'}."
    )
    return Figure(f"subjects_{model}_{sample}", figure, caption, "subject_parameters", individual=True)


def ellipse(axis: Axes, row: pd.Series, drop: float) -> None:
    """Where a normal curve with the optimum's curvature has fallen by `drop`, if there is such a curve."""
    xx, xy, yy = row[["curvature_xx", "curvature_xy", "curvature_yy"]]
    if xx > 0 and xx * yy > xy**2:
        angles = np.linspace(0, 2 * np.pi, 200)
        x, y = np.linalg.solve(
            np.linalg.cholesky([[xx, xy], [xy, yy]]).T, [np.cos(angles), np.sin(angles)]
        ) * np.sqrt(2 * drop)
        axis.plot(row["best_x"] + x, row["best_y"] + y, "--", color="red", lw=0.9)


def separate_estimates(results: Results) -> Blocks:
    fits, model = results.rows("ml_fits", model=results.selected), results.study.models[results.selected]
    table = (
        fits[model.parameters]
        .quantile([0.25, 0.5, 0.75])
        .T.set_axis(["Lower quartile", "median", "Upper quartile"], axis=1)
    )
    table.insert(
        0,
        "parameter",
        [results.parameter_label(model.name, name, "maximum likelihood") for name in model.parameters],
    )
    table["Median standard error"] = [fits[f"{name}_se"].median() for name in model.parameters]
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
                levels=[np.log(1 - results.level)],
                colors="black",
                linestyles="solid",
                linewidths=0.8,
            )
            axis.plot(own["best_x"].iloc[0], own["best_y"].iloc[0], "k+", ms=8, clip_on=False)
            ellipse(axis, own.iloc[0], -np.log(1 - results.level))
            axis.set(xlabel=first, ylabel=second, xlim=grid.columns[[0, -1]], ylim=grid.index[[0, -1]])
        figure.colorbar(filled, ax=axes, label="log-likelihood below the optimum")
        caption = (
            f"A typical sequence's likelihood under {model.name}, with other parameters at the optimum (+)."
            f" The black line bounds the {results.percent} region. The dashed ellipse is the same by the"
            " Hessian, where that has a peak. If the two disagree, standard errors and the Laplace"
            " approximation are poor."
        )
        yield Figure("likelihood_surface", figure, caption, "likelihood_surface", individual=True)


def blocks(results: Results) -> Blocks:
    for model in results.featured:
        names = results.study.fits[model].model.parameters
        yield population(results, model, names)
        yield joint(results, model, names)
        for sample in results.study.hierarchical.samples:
            yield subjects(results, model, sample, names)
    if "population" in results:
        table = results.rows("population", sample=results.sample, statistic="median")
        table = table[table["model"].isin([*results.study.plain_fits, *results.featured])]
        shown = {
            "model": results.marked(table)["model"],
            "of": [reference(results, model) or SAMPLES[results.sample] for model in table["model"]],
            "parameter": list(map(results.parameter_label, table["model"], table["parameter"], strict=True)),
            f"Mean [{results.percent} CrI]": apa.estimates(table),
        }
        yield Table(
            pd.DataFrame(shown),
            "The median person's parameters, with credible intervals (CrI).",
            "population",
        )
    if results.separately_fitted:
        yield from separate_estimates(results)
