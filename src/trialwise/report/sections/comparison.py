"""Which model: the one choice among all candidates, any mixture, and the hierarchical fits side by side."""

import textwrap

from trialwise.analysis.choice import ERRORS
from trialwise.report.blocks import Blocks, Figure, Heading, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import forest, panels, wrap
from trialwise.report.words import SAMPLES

MOST_SHOWN = 12
SCORES = ["new_person", "new_person_diff", "new_person_se"]


def choice(results: Results) -> Blocks:
    table = results.marked(results["model_choice"])
    yield Text(
        f"The selected model is {results.selected}. The new-person score says how well the population that"
        " was fitted under a model predicts the choices of"
        " someone who was not in the study. It is a log-likelihood, summed over people, and higher is better."
    )
    if len(shown := table[table["model"] != "chance"].head(MOST_SHOWN)) > 1:
        figure, (axis,) = panels(1, height=0.5 + 0.16 * len(shown))
        middle, margin = shown["new_person_diff"], ERRORS * shown["new_person_se"].fillna(0)
        forest(axis, [wrap(name, 24) for name in shown["model"]], middle, middle - margin, middle + margin)
        axis.set(xlabel="difference in score")
        caption = (
            f"The new-person scores of the leading models against {results.selected}, with {ERRORS} standard"
            " errors over people. These data"
            " cannot tell it from a model whose line crosses zero."
        )
        yield Figure("model_choice", figure, caption, "model_choice")
    listed = table[table.index.isin(shown.index) | (table["model"] == "chance")]
    caption = "The selected model first, and the others against it."
    caption += f" Of {len(table) - 1} models, these are the best." * (len(listed) < len(table))
    yield Table(listed[["model", "n_parameters", *SCORES]], caption, "model_choice")


def mixture(results: Results) -> Table:
    table = results["model_shares"]
    likeliest = table.loc[table.groupby("subject")["probability"].idxmax(), "model"].value_counts()
    shares = table.drop_duplicates("model")
    shown = results.marked(
        shares.assign(**{"People for whom it is the likeliest": shares["model"].map(likeliest).fillna(0)})
    )
    caption = (
        "A mixture, in which each person follows one of these models: each model's share of the population."
    )
    return Table(shown.drop(columns=["subject", "probability"]), caption, "model_shares")


def predictions(results: Results) -> Blocks:
    table = results.marked(results["model_comparison"]).replace({"sample": SAMPLES})
    if table["model"].nunique() > 1:
        samples = list(table.groupby("sample", sort=False))
        figure, axes = panels(len(samples), columns=1, height=0.6 + 0.17 * len(samples[0][1]), wide=True)
        for axis, (sample, own) in zip(axes, samples, strict=True):
            middle, margin = own["elpd_diff"], ERRORS * own["diff_se"].fillna(0)
            forest(axis, [wrap(name, 40) for name in own["model"]], middle, middle - margin, middle + margin)
            axis.set(title=sample, xlabel=wrap(f"elpd (LOO) minus that of {own['model'].iloc[0]}", 70))
        caption = (
            f"How well each hierarchical fit predicts a left-out trial, with {ERRORS} standard errors of the"
            " difference over people. Higher is better. This does not decide the choice of a model."
        )
        yield Figure("model_comparison", figure, caption, "model_comparison")
    columns = ["sample", "model", *SCORES, "elpd_waic", "elpd_loo", "elpd_diff", "diff_se", "high_pareto_k"]
    caption = (
        "The hierarchical fits, against the first of each sample. The expected log predictive density (elpd)"
        " is of"
        " single trials, by WAIC and by leave-one-out (LOO). Judge a regression by the new-person score."
    )
    yield Table(table[columns], caption, "model_comparison")


def diagnostics(results: Results) -> Blocks:
    fits = results["fits"].replace({"sample": SAMPLES})
    shown = fits[["sample", "model", "engine", "converged", "attempts", "divergences"]].assign(
        max_rhat=fits["max_rhat"].map("{:.3f}".format, na_action="ignore"),
        min_ess_bulk=fits["min_ess_bulk"].round(),
        cpu_seconds=fits["cpu_seconds"].round(),
    )
    yield Table(shown, "Whether each hierarchical fit converged, by its population parameters.", "fits")
    unsettled = fits[fits["converged"]].dropna(subset="unsettled_subjects")
    names = [textwrap.shorten(str(ids), 400, placeholder=" ...") for ids in unsettled["unsettled_subjects"]]
    caption = "People with R-hat above 1.05 in converged fits. Two sets of parameters may suit them."
    yield Table(unsettled[["sample", "model"]].assign(subjects=names), caption, "fits", individual=True)


def blocks(results: Results) -> Blocks:
    yield from choice(results)
    if "model_shares" in results:
        yield mixture(results)
    if "model_comparison" in results:
        yield Heading("Hierarchical fits")
        yield from predictions(results)
        yield from diagnostics(results)
