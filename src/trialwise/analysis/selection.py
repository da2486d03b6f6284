"""A study's model selection: every comparison, under each criterion, for all subjects and each group."""

import numpy as np
import pandas as pd

from trialwise.analysis import bms
from trialwise.analysis.settings import CRITERIA, Selection
from trialwise.analysis.stepwise import Candidates, by_family, stepwise
from trialwise.core.catalogue import resolve
from trialwise.core.columns import EVERYONE, groups_of
from trialwise.core.model import Model
from trialwise.core.nesting import duplicates


def standard_comparisons(models: list[Model]) -> dict[str, Candidates]:
    sizes = sorted({len(model.ranges) for model in models} - {0})
    sized = {size: [model for model in models if len(model.ranges) == size] for size in sizes}
    return (
        {"All families": by_family(models)}
        | {f"Models with {sizes[0]} parameters": {model.name: [model.name] for model in sized[sizes[0]]}}
        | {f"Families with {size} parameters": by_family(sized[size]) for size in sizes[1:]}
    )


def listed_comparisons(settings: Selection, models: list[Model]) -> dict[str, Candidates]:
    known = {model.name: model for model in models}
    return {
        title: {
            " + ".join(names): [model.name for model in resolve(names, known)]
            for names in (
                [candidate] if isinstance(candidate, str) else candidate for candidate in candidates
            )
        }
        for title, candidates in settings.comparisons.items()
    }


def between_groups(results: pd.DataFrame) -> pd.DataFrame:
    energy = results.pivot_table("free_energy", ["comparison", "criterion"], "group", sort=False)
    pooled = energy.pop(EVERYONE)
    table = pd.DataFrame({"pooled": pooled, "separate": energy.sum(axis=1, min_count=2)}).dropna()
    return table.assign(
        p_different=bms.probability_different(table["pooled"], table["separate"])
    ).reset_index()


def select_models(
    fits: pd.DataFrame,
    subjects: pd.DataFrame,
    models: list[Model],
    settings: Selection,
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    evidence = fits.groupby(["subject", "model"], sort=False)[CRITERIA].sum().unstack()
    group = groups_of(subjects).reindex(evidence.index)
    cohorts = {EVERYONE: evidence} | (dict(list(evidence.groupby(group))) if group.nunique() > 1 else {})
    results, attributions = [], []

    def compare(title: str, candidates: Candidates) -> pd.DataFrame:
        for criterion in CRITERIA:
            for name, cohort in cohorts.items():
                table, shares = (
                    bms.select(bms.pool(cohort[criterion], candidates), rng)
                    if settings.posterior == "exact"
                    else bms.select_summed(cohort[criterion], candidates)
                )
                results.append(table.assign(comparison=title, criterion=criterion, group=name))
                if (criterion, name) == (settings.criterion, EVERYONE):
                    deciding = table.set_index("model")
                    long = shares.reset_index().melt("subject", var_name="model", value_name="probability")
                    attributions.append(long.assign(comparison=title))
        return deciding

    copies = duplicates(models)
    distinct = [model for model in models if model.name not in copies]
    steps = stepwise(distinct, compare, settings) if settings.stepwise else pd.DataFrame()
    for title, candidates in (standard_comparisons(distinct) | listed_comparisons(settings, models)).items():
        if len(candidates) > 1:
            compare(title, candidates)
    table = pd.concat(results).set_index(["comparison", "criterion", "group"]).reset_index()
    return {
        "selection": table,
        "stepwise": steps,
        "selection_groups": between_groups(table),
        "model_probabilities": pd.concat(attributions),
    }
