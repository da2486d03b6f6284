"""Regressions inside the hierarchy: each cohort's posterior, the differences, and every effect."""

import pandas as pd

from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Heading, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import coloured, density, forest, legend, panels, wrap

MOST_DIFFERENCES = 15


def differences(table: pd.DataFrame) -> pd.Series:
    return table["cohort"] + (" minus " + table["minus"].astype("str")).where(table["minus"].notna(), "")


def cohort_figure(results: Results, model: str, table: pd.DataFrame) -> Figure:
    draws = list(
        results.rows("cohort_draws", model=model, sample=results.sample).groupby("parameter", sort=False)
    )
    pairs = table.dropna(subset="minus").groupby("parameter").head(MOST_DIFFERENCES)
    figure, axes = panels(2 * len(draws), columns=2, height=max(1.4, 0.5 + 0.2 * len(pairs) / len(draws)))
    for left, right, (name, own) in zip(axes[::2], axes[1::2], draws, strict=True):
        for (cohort, rows), colour in coloured(own.groupby("cohort")):
            density(left, rows["median"], fill=True, color=colour, label=cohort)
        left.set(xlabel=wrap(results.parameter_label(model, name), 44))
        rows = pairs[pairs["parameter"] == name]
        forest(right, [wrap(label) for label in differences(rows)], rows["mean"], rows["low"], rows["high"])
        right.set(xlabel=f"difference in {name}")
    legend(figure, axes[0])
    caption = (
        f"{results.fit_label(model, results.sample)}: the posterior of each cohort's median person on the"
        f" parameter's own scale (left), and the differences with {results.percent} credible intervals"
        " (right)."
    )
    return Figure(f"cohorts_{model}", figure, caption, "cohort_posteriors")


def posterior_table(results: Results, model: str, rows: pd.DataFrame, **names: pd.Series) -> pd.DataFrame:
    labels = [apa.capital(results.parameter_label(model, name)) for name in rows["parameter"]]
    estimates = {f"Mean [{results.percent} CrI]": apa.estimates(rows), "p_positive": rows["p_positive"]}
    return pd.DataFrame({"parameter": labels} | names | estimates, rows.index)


def blocks(results: Results) -> Blocks:
    regressions = {
        name: fit for name, fit in results.study.fits.items() if fit.regression and fit.regression.covariates
    }
    for name, (model, _) in regressions.items():
        yield Heading(f"The regression {results.fit_label(name, results.sample)}, on {model.name}")
        if len(cohorts := results.rows("cohort_posteriors", model=name, sample=results.sample)):
            yield cohort_figure(results, name, cohorts)
            rows = cohorts.assign(p_positive=cohorts["p_positive"].where(cohorts["minus"].notna()))
            caption = (
                "The same as numbers. A credible interval (CrI) is not corrected for the number of"
                " comparisons."
            )
            yield Table(
                posterior_table(results, name, rows, cohort=differences(rows)), caption, "cohort_posteriors"
            )
        table = results.rows("population", model=name, sample=results.sample)
        rows = table[table["statistic"].str.endswith(":contrast")]
        shown = posterior_table(
            results,
            name,
            rows,
            effect=rows["statistic"].str.removesuffix(":contrast"),
            meaning=rows["meaning"],
        )
        yield Table(
            shown,
            "Each effect on the parameter's own scale, with the other covariates at their reference level or"
            " mean.",
            "population",
        )
    if (
        "group_tests" in results
        and "cohort_posteriors" not in results
        and results["group_tests"]["kind"].ne("measures").any()
    ):
        yield Text(
            "For posteriors by group and condition, add a regression on them under hierarchical.regressions"
            " in the config."
        )
