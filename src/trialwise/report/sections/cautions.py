"""The reasons to doubt the findings."""

from collections.abc import Iterator

from trialwise.analysis.choice import ERRORS
from trialwise.core.columns import EVERYONE
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Points
from trialwise.report.results import Results
from trialwise.report.words import SAMPLES

MISFIT, LARGE_EVIDENCE_ERROR = 0.03, 0.1


def on_fits(results: Results) -> Iterator[str]:
    failed = results.rows("fits", converged=False)
    if len(failed):
        names = apa.listed(f"{row.model} ({SAMPLES[row.sample]})" for row in failed.itertuples())
        yield (
            "These hierarchical fits did not converge, so the findings above quote none of their estimates:"
            f" {names}."
        )
    comparison = results["model_comparison"]
    if len(results.study.fits) > 1 and comparison["undecided"].any():
        yield "The comparison of the hierarchical fits is undecided, since a leading one did not converge."
    if (share := (comparison["high_pareto_k"] / comparison["n_trials"]).max()) > 0.01:
        yield f"The leave-one-out score is unreliable for up to {share:.1%} of a model's trials."
    other = [
        name
        for name, fit in results.study.fits.items()
        if fit.regression and fit.model.name != results.selected
    ]
    if other:
        yield f"These regressions are on another model than the selected one: {apa.listed(other)}."


def on_free_play(results: Results) -> Iterator[str]:
    model = results.checked[0]
    play = results.rows("free_play", sample=results.sample, model=model, converged=True)
    off = ~play["observed"].between(play["low"], play["high"]) & (
        (play["observed"] - play["mean"]).abs() > MISFIT
    )
    for name, own in play[off].groupby("statistic", sort=False):
        if (points := play["statistic"].eq(name).sum()) > 1:
            yield (
                f"Playing alone, {model} misses the observed curve of {name} at {len(own)} of {points}"
                " points."
            )
        else:
            simulated, observed = map(apa.number, own.iloc[0][["mean", "observed"]])
            yield f"Playing alone, {model} gives {name} of {simulated}, where people have {observed}."


def on_choice(results: Results) -> Iterator[str]:
    for step in results.rows("selection_steps", decided=False)["comparison"]:
        yield f"This is undecided: {step[0].lower()}{step[1:]}."
    if results.study.selection.stepwise:
        criterion = results.study.selection.criterion
        families = results.rows("selection", comparison="All families", criterion=criterion, group=EVERYONE)
        if (top := families["model"][families["frequency"].idxmax()]) != results.base(
            results.selected
        ).family:
            yield f"With all families compared at once, the most frequent is {top}, which was not selected."
    choice = results["model_choice"]
    for model in choice["model"][choice["new_person_diff"] > ERRORS * choice["new_person_se"]][:1]:
        yield f"{model} predicts a new person clearly better than the selected model does."
    if "group_tests" in results and not results["group_tests"]["converged"].all():
        yield (
            "The population fit behind the tested estimates did not converge. Do not rely on tests of"
            " parameters."
        )
    if "ml_fits" in results and (
        rough := (results["ml_fits"]["log_evidence_error"] > LARGE_EVIDENCE_ERROR).sum()
    ):
        yield (
            f"The evidence of {apa.count(rough, 'separate fit')} has a numerical error above"
            f" {LARGE_EVIDENCE_ERROR}."
        )
    if "model_recovery" in results:
        confused = results.rows("model_recovery", criterion="new_person", confused=True)
        for row in confused.rename(columns={"count": "picks"}).itertuples():
            yield (
                f"The new-person score chose {row.picked} in {row.picks} of"
                f" {apa.count(round(row.picks / row.confusion), 'cohort')} simulated from {row.true}."
            )


def on_recovery(results: Results) -> Iterator[str]:
    if "recovery" not in results:
        yield "Parameter recovery was not simulated."
    least = apa.fraction(results.study.recovery.min_correlation)
    reasons = {
        True: f"In simulation, people's estimates of these correlate below {least} with the truth",
        False: "By the fitted population, estimates of people's lasting differences in these correlate"
        f" below {least} with the truth",
    }
    for simulated, reason in reasons.items():
        names: dict[str, list[str]] = {}
        for (method, model, parameter), shown in sorted(results.poorly_recovered.items()):
            if shown == simulated:
                names.setdefault(f"{model} ({method})", []).append(parameter)
        if names:
            listed = "; ".join(f"{apa.listed(own)} of {fit}" for fit, own in names.items())
            yield f"† marks poorly recovered parameters. {reason}: {listed}."


def blocks(results: Results) -> Blocks:
    warnings = results.rows("data_quality", level="warning").groupby("kind")["cases"].sum()
    reasons = [f"In the data: {kind} ({apa.count(cases, 'case')})." for kind, cases in warnings.items()]
    reasons += on_fits(results) if "fits" in results else []
    reasons += [*on_choice(results), *on_free_play(results), *on_recovery(results)]
    yield Points("Reasons for caution", reasons or ["None of the automatic checks raised one."])
