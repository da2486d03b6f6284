"""Groups and conditions: tests of separate estimates, and regressions inside the hierarchy."""

import seaborn as sns

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import Results
from trialwise.report.style import forest, panels, wrap


def boxplots(results: Results) -> Blocks:
    table = results["sequence_measures"]
    if "condition" in table:
        table = table.assign(group=table["group"] + (", " + table["condition"]).fillna(""))
    if table["group"].nunique() < 2:
        return
    people = table.groupby(["group", "subject"]).mean(numeric_only=True)
    figure, axes = panels(people.shape[1], height=0.8 + 0.3 * table["group"].nunique(), sharey=True)
    for axis, name in zip(axes, people, strict=True):
        given = {
            "data": people.reset_index(),
            "x": name,
            "y": "group",
            "hue": "group",
            "ax": axis,
            "legend": False,
        }
        sns.boxplot(**given, fill=False, showfliers=False, linewidth=0.8)
        sns.stripplot(**given, size=3 if len(people) < 300 else 1, alpha=0.6, rasterized=len(people) > 1000)
        axis.set(xlabel=results.measure_label(name), ylabel="")
    model = f", and estimates under {results.selected}"
    yield Figure("groups", figure, f"Behaviour{model}. A point is a subject.", True)


def regressions(results: Results) -> Blocks:
    table = results.rows("population", sample=results.sample)
    effects = table[table["meaning"].notna()]
    contrast = effects["statistic"].str.endswith(":contrast")
    for model, own in effects[~contrast].groupby("model", sort=False):
        marked = results.marked(own)
        figure, (axis,) = panels(1, height=0.7 + 0.17 * len(own))
        forest(
            axis,
            [wrap(label, 50) for label in marked["statistic"] + " on " + marked["parameter"]],
            own["mean"],
            own["q05"],
            own["q95"],
        )
        axis.set(xlabel="effect, before the probit transform", title=marked["model"].iloc[0])
        yield Figure(
            f"regression_{model}",
            figure,
            f"The regression {model}, on {results.study.fits[model].model.name}: means and 90% intervals.",
        )
    shown = results.marked(effects[contrast]).assign(
        statistic=effects["statistic"].str.removesuffix(":contrast")
    )
    columns = ["model", "parameter", "statistic", "meaning", "mean", "q05", "q95", "p_positive"]
    yield Table(
        shown[columns],
        "The same effects on each parameter's natural scale, for the median subject.",
        "population",
    )


def blocks(results: Results) -> Blocks:
    yield from boxplots(results)
    tests = results["group_tests"]
    columns = [
        "measure",
        "first",
        "second",
        "mean_first",
        "mean_second",
        "alternative",
        "normality_p",
        "effect_size",
        "t_p_holm",
        "rank_p_holm",
    ]
    caption = (
        "Welch's or paired t-tests, and rank-sum or signed-rank tests, Holm-corrected. Effect sizes are"
        " Hedges' g or Cohen's dz."
    )
    yield Table(
        tests.assign(measure=[results.measure_label(name) for name in tests["measure"]])[columns],
        caption,
        "group_tests",
    )
    if "population" in results and results["population"]["meaning"].notna().any():
        yield from regressions(results)
    yield Table(
        results["reliability"],
        "Test-retest reliability of the parameters in one fit of all sessions, and of behaviour.",
        "reliability",
    )
