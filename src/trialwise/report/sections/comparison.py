"""The hierarchical models against each other."""

import textwrap

from trialwise.report.blocks import Blocks, Figure, Table
from trialwise.report.results import SAMPLES, Results
from trialwise.report.style import forest, panels, wrap


def blocks(results: Results) -> Blocks:
    if "model_comparison" not in results:
        return
    table = results.marked(results["model_comparison"])
    if table["model"].nunique() > 1:
        samples = list(table.groupby("sample", sort=False))
        figure, axes = panels(len(samples), columns=1, height=0.8 + 0.2 * len(samples[0][1]))
        for axis, (sample, own) in zip(axes, samples, strict=True):
            margin = 2 * own["diff_se"]
            forest(
                axis,
                [wrap(name, 40) for name in own["model"]],
                own["elpd_diff"],
                own["elpd_diff"] - margin,
                own["elpd_diff"] + margin,
            )
            axis.set(title=SAMPLES[sample], xlabel="elpd (LOO) minus the chosen model's")
        yield Figure(
            "model_comparison",
            figure,
            "Predictive accuracy, with two standard errors of the difference over subjects. Higher is"
            " better.",
        )
    columns = [
        "sample",
        "model",
        "new_person_diff",
        "new_person_se",
        "elpd_waic",
        "elpd_loo",
        "p_loo",
        "elpd_diff",
        "diff_se",
        "high_pareto_k",
        "n_trials",
    ]
    yield Table(
        table[columns],
        "The score for a new person, which decides, and WAIC and PSIS-LOO over single trials.",
        "model_comparison",
    )
    fits = results["fits"]
    columns = [
        "sample",
        "model",
        "engine",
        "converged",
        "attempts",
        "max_rhat",
        "min_ess_bulk",
        "divergences",
        "cpu_seconds",
    ]
    shown = fits[columns].assign(
        max_rhat=fits["max_rhat"].map("{:.3f}".format, na_action="ignore"),
        min_ess_bulk=fits["min_ess_bulk"].round(),
    )
    yield Table(shown, "Diagnostics of the population parameters.", "fits")
    unsettled = fits[fits["converged"]].dropna(subset="unsettled_subjects")
    names = [textwrap.shorten(str(ids), 400, placeholder=" ...") for ids in unsettled["unsettled_subjects"]]
    caption = "Subjects with R-hat above 1.05 in converged fits. They may have two modes."
    yield Table(unsettled[["sample", "model"]].assign(subjects=names), caption, "fits", individual=True)
