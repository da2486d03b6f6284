"""The results in plain sentences, and the reasons to doubt them."""

from collections.abc import Iterator

import pandas as pd

from trialwise.core.columns import EVERYONE
from trialwise.report.blocks import Blocks, Points, interval, number, p_value
from trialwise.report.results import Results

MISFIT, LARGE_EVIDENCE_ERROR, LEVEL = 0.03, 0.1, 0.05


def on_behaviour(results: Results) -> Iterator[str]:
    included, meaning = results.included, results.task.accuracy_meaning(results.trials)
    yield (
        f"{len(included)} of {len(results['subjects'])} people are analysed, with"
        f" {included['scored_trials'].sum():,} scored trials."
    )
    for _, row in results.rows("learning_trends", test="accuracy against chance").iterrows():
        tested = f" ({p_value(row['p'])})" if pd.notna(row["p"]) else ""
        if pd.isna(row["mean"]):
            continue
        form = ".1%" if meaning.startswith("the share") else ".3g"
        guessing = (
            ". What guessing would give cannot be known from these files"
            if pd.isna(row["null"])
            else f", where guessing gives {row['null']:{form}}{tested}"
        )
        yield f"Accuracy ({row['group']}), {meaning}, is {row['mean']:{form}}{guessing}."


def on_hierarchical_fits(results: Results) -> Iterator[str]:
    leaders = results.leaders
    if results.rows("model_comparison", sample=results.sample)["undecided"].any():
        yield "The comparison of the hierarchical models is undecided, since a leading fit did not converge."
    for model in leaders["model"][:1]:
        medians = results.rows("population", sample=results.sample, model=model, statistic="median")
        stated = [
            f"{results.parameter_label(model, row['parameter'])} {interval(row)}"
            for _, row in medians.iterrows()
        ]
        yield f"Under {model}, the median subject has {'; '.join(stated)}."
    table = results.rows("population", sample=results.sample, converged=True)
    for model, effects in table[table["statistic"].str.endswith(":contrast")].groupby("model", sort=False):
        clear = effects[effects["q05"] * effects["q95"] > 0]
        stated = [
            f"{row['statistic'].removesuffix(':contrast')} shifts"
            f" {results.parameter_label(model, row['parameter'])} by {interval(row)}"
            for _, row in clear.iterrows()
        ]
        yield (
            f"In the regression {model}, {len(clear)} of {len(effects)} effects have a 90% interval that"
            f" excludes zero{': ' * bool(stated)}{'; '.join(stated)}."
        )


def on_groups_and_covariates(results: Results) -> Iterator[str]:
    for kind in ("groups", "conditions"):
        tests = results.rows("group_tests", kind=kind).dropna(subset="rank_p_holm")
        for _, row in tests[tests["rank_p_holm"] < LEVEL].iterrows():
            measure = results.measure_label(row["measure"])
            yield (
                f"{measure} differs between {row['first']} and {row['second']}: {row['mean_first']:.3g}"
                f" against {row['mean_second']:.3g} (effect size {number(row['effect_size'], '.2f')};"
                f" rank test, corrected {p_value(row['rank_p_holm'])})."
            )
        if len(tests) and tests["rank_p_holm"].min() >= LEVEL:
            yield (
                f"None of {len(tests)} tests between {kind} is significant after correction. That does not"
                " show them to be equal."
            )
    if "covariate_ranking" in results:
        ranking = results["covariate_ranking"].dropna(subset="q").sort_values("p")
        related = ranking[ranking["q"] < LEVEL]["covariate"]
        strongest = f", most strongly {', '.join(related[:3])}" if len(related) else ""
        yield (
            f"{len(related)} of {len(ranking)} covariates are related to accuracy at a false discovery rate"
            f" of 5%{strongest}."
        )


def most_frequent_family(results: Results) -> pd.Series:
    criterion = results.study.selection.criterion
    families = results.rows("selection", comparison="All families", criterion=criterion, group=EVERYONE)
    return families.loc[families["frequency"].idxmax()]


def conclusions(results: Results) -> Iterator[str]:
    yield from on_behaviour(results)
    last = results["selection_steps"]["account"].iloc[-1]
    yield f"The selected model is {results.selected}. {last}"
    if "selection" in results:
        top = most_frequent_family(results)
        yield (
            f"With all families compared at once, {top['model']} is the most frequent"
            f" ({top['frequency']:.0%}; protected exceedance {top['protected_exceedance']:.3f})."
        )
    if "fits" in results:
        yield from on_hierarchical_fits(results)
    yield from on_groups_and_covariates(results)


def doubts_about_fits(results: Results) -> Iterator[str]:
    failed = results.rows("fits", converged=False)
    if len(failed):
        names = ", ".join(
            f"{model} ({sample})" for model, sample in zip(failed["model"], failed["sample"], strict=True)
        )
        yield f"These fits did not converge, even with more effort, and no conclusion rests on them: {names}."
    comparison = results["model_comparison"]
    if (share := (comparison["high_pareto_k"] / comparison["n_trials"]).max()) > 0.01:
        yield f"LOO is unreliable (Pareto k too high) for up to {share:.1%} of a model's trials."
    for model in results.leaders["model"][:1]:
        play = results.rows("free_play", sample=results.sample, model=model, x=0)
        play = play[~play["statistic"].isin(list(results.task.curves))]
        off = play[
            ~play["observed"].between(play["q05"], play["q95"])
            & ((play["observed"] - play["mean"]).abs() > MISFIT)
        ]
        for _, row in off.iterrows():
            yield (
                f"Playing alone, {model} gives {row['statistic']} of {row['mean']:.2f}, where the subjects"
                f" have {row['observed']:.2f}."
            )


def doubts(results: Results) -> Iterator[str]:
    for kind, cases in results.rows("data_quality", level="warning").groupby("kind")["cases"].sum().items():
        yield f"Data: {kind} ({cases:,} cases)."
    if "fits" in results:
        yield from doubts_about_fits(results)
    if "selection" in results:
        for step in results.rows("selection_steps", decided=False)["comparison"]:
            yield f"Selection was undecided at {step[0].lower()}{step[1:]}."
        top = most_frequent_family(results)
        if results.study.selection.stepwise and top["model"] != results.study.models[results.selected].family:
            yield (
                f"The stepwise search follows nested models only, and did not end in {top['model']}, the most"
                " frequent family overall."
            )
        if rough := (results["ml_fits"]["log_evidence_error"] > LARGE_EVIDENCE_ERROR).sum():
            yield f"The evidence of {rough} fits has a numerical error above {LARGE_EVIDENCE_ERROR}."
    if "recovery" not in results:
        yield "Parameter recovery was not run, so subjects' estimates are unchecked."
        return
    for (method, model), poor in results.rows("recovery", poorly_recovered=True).groupby(
        ["method", "model"], sort=False
    ):
        yield (
            f"† Individual differences in {', '.join(poor['parameter'])} of {model} ({method}) are poorly"
            " recovered on this design."
        )


def blocks(results: Results) -> Blocks:
    yield Points("What the data show", list(conclusions(results)))
    yield Points("Reasons for caution", list(doubts(results)) or ["None of the automatic checks raised one."])
