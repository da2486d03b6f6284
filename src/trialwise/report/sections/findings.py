"""The results in sentences, as APA style writes them."""

from collections.abc import Iterator

import pandas as pd

from trialwise.analysis.choice import ERRORS
from trialwise.core.columns import EVERYONE
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Points
from trialwise.report.results import Results
from trialwise.report.sections.groups import KINDS
from trialwise.report.sections.regressions import differences
from trialwise.report.sentences import DECIDING, LEVEL, describe, sentence, size_symbol
from trialwise.report.words import whom

MOST_SENTENCES = 8


def credible(results: Results, row: pd.Series) -> str:
    return apa.estimate(row, label=f"{results.percent} CrI")


def against_chance(results: Results, row: pd.Series) -> str:
    label, chance = results.term("accuracy").label, apa.number(row["null"])
    if pd.isna(row["t"]):
        level = "cannot be known from these files" if pd.isna(row["null"]) else f"is {chance}"
        return f"In {whom(row['group'])}, {label} was {apa.number(row['mean'])}. The level of chance {level}."
    side = (
        "not significantly different from" if row["p_holm"] >= LEVEL else "above" if row["t"] > 0 else "below"
    )
    size = apa.estimate(
        row, "cohen_d", "effect_low", "effect_high", label=f"{results.percent} CI", decimals=2
    )
    corrected = f", Holm-corrected {apa.p_value(row['p_holm'])}" * (row["group"] != EVERYONE)
    return (
        f"In {describe(whom(row['group']), *row[['n', 'mean', 'sd']])}, {label} was {side} chance ({chance}),"
        f" {apa.t_test(row)}{corrected}, d = {size}."
    )


def on_behaviour(results: Results) -> Iterator[str]:
    included, label = results.included, results.term("accuracy").label
    yield (
        f"We analysed {len(included):,} of {apa.count(len(results['subjects']), 'person', 'people')}, with"
        f" {included['scored_trials'].sum():,} scored trials. {apa.capital(label)} is"
        f" {results.task.accuracy_meaning(results.trials)}."
    )
    for _, row in (
        results.rows("learning_trends", test="accuracy against chance").dropna(subset="mean").iterrows()
    ):
        yield against_chance(results, row)
    if len(ranking := results["covariate_ranking"].dropna(subset="q").sort_values("p")):
        related = ranking[ranking["q"] < LEVEL]["covariate"]
        strongest = f", most strongly {apa.listed(related[:3])}" if len(related) else ""
        yield (
            f"Of {apa.count(len(ranking), 'covariate')}, {len(related) or 'none'} went with {label} at a"
            " false"
            " discovery rate"
            f" of 5%{strongest}."
        )


def on_models(results: Results) -> Iterator[str]:
    steps, chance = results["selection_steps"], results.rows("model_choice", model="chance").iloc[0]
    if results.study.selection.stepwise and not results.study.selection.model:
        yield (
            f"Stepwise selection among the separate fits ended at {results.selected}. The search follows"
            " nested models, and does not compare every model with every other."
        )
    else:
        yield steps["account"].iloc[-1]
    lead, error = -chance["new_person_diff"], chance["new_person_se"]
    if pd.notna(error):
        yield (
            f"{results.selected} predicts a new person"
            f" {'better' if lead > ERRORS * error else 'not clearly better'} than"
            f" guessing does (difference in log-likelihood {apa.number(lead, 1)}, SE {apa.number(error, 1)})."
        )
    if "model_shares" in results and results["model_shares"]["converged"].all():
        shares = results["model_shares"].drop_duplicates("model")
        stated = [f"{row.share:.0%} of people follow {row.model}" for row in shares.itertuples()]
        yield f"In the mixture, {apa.listed(stated)}."
    for model in filter(results.study.plain_fits.__contains__, results.featured[:1]):
        medians = results.rows(
            "population", sample=results.sample, model=model, statistic="median", converged=True
        )
        stated = [
            f"{results.parameter_label(model, row['parameter'])} = {credible(results, row)}"
            for _, row in medians.iterrows()
        ]
        if stated:
            other = ", which was not selected" * (model != results.selected)
            yield (
                f"Under {model}{other}, the median person had {'; '.join(stated)}. A CrI is a credible"
                " interval."
            )


def on_tests(results: Results) -> Iterator[str]:
    """Accuracy always, and whatever else is significant."""
    for kind, title in KINDS.items():
        tests = results.rows("group_tests", kind=kind).dropna(subset=DECIDING)
        found = tests[DECIDING] < LEVEL
        told = tests[found | (tests["measure"] == "accuracy")].sort_values(DECIDING, kind="stable")
        yield from (sentence(results, row) for _, row in told.head(MOST_SENTENCES).sort_index().iterrows())
        if kind != "measures" and len(tests):
            text = (
                f"{title}: {found.sum()} of {apa.count(len(tests), 'test')} reached significance after"
                " correction."
            )
            if len(bounds := tests["equivalence_bound"][~found].dropna()):
                low, high = (apa.number(bound, 2) for bound in (bounds.min(), bounds.max()))
                span = low if low == high else f"{low} to {high}, depending on the measure"
                text += (
                    f" Those that did not can rule out only effects beyond |{size_symbol(kind)}| = {span}."
                )
            yield text


def on_regressions(results: Results) -> Iterator[str]:
    table = results.rows("population", sample=results.sample, converged=True)
    for model, effects in table[table["statistic"].str.endswith(":contrast")].groupby("model", sort=False):
        clear = effects[effects["low"] * effects["high"] > 0]
        stated = [
            f"{row['statistic'].removesuffix(':contrast')} ({row['meaning'].partition(';')[0]}) on"
            f" {results.parameter_label(model, row['parameter'])}, {credible(results, row)}"
            for _, row in clear.iterrows()
        ]
        yield (
            f"In the regression {model}, on {results.base(model).name}, the {results.percent} credible"
            " interval (CrI) excluded"
            f" zero for {len(clear)} of"
            f" {apa.count(len(effects), 'effect')}{': ' * bool(stated)}{'; '.join(stated)}."
        )
        pairs = results.rows("cohort_posteriors", sample=results.sample, model=model).dropna(subset="minus")
        for name, own in pairs.groupby("parameter", sort=False):
            rows = own.assign(cohort=differences(own)).head(MOST_SENTENCES)
            stated = [f"{row['cohort']} = {credible(results, row)}" for _, row in rows.iterrows()]
            yield (
                f"There, for the median person's {results.parameter_label(model, name)}: {'; '.join(stated)}."
            )


def blocks(results: Results) -> Blocks:
    yield Points("Behaviour", list(on_behaviour(results)))
    yield Points("Models", list(on_models(results)))
    regressions = on_regressions(results) if "population" in results else []
    if compared := [*on_tests(results), *regressions]:
        yield Points("Tests and regressions", compared)
