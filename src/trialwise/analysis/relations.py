"""Subjects' parameters against their covariates, for every fit."""

import numpy as np
import pandas as pd

from trialwise.analysis.association import covariates, false_discovery, parameter_correlations
from trialwise.analysis.gam import choose_terms, fit_gam
from trialwise.analysis.ranking import rank_by_f
from trialwise.analysis.settings import Covariates
from trialwise.core.task import Task

FIT = ["sample", "model", "converged"]


def estimates_of(rows: pd.DataFrame, posterior: bool) -> pd.DataFrame:
    """Subjects x estimates, each named after its parameter."""
    if not posterior:
        return rows.pivot_table("adjusted", "subject", "parameter", sort=False)
    wide = rows.pivot_table(["mean", "sd"], "subject", "parameter", sort=False)
    return wide.set_axis([f"{parameter} {statistic}" for statistic, parameter in wide.columns], axis=1)


def relate(
    task: Task,
    parameters: pd.DataFrame,
    subjects: pd.DataFrame,
    sample: str,
    settings: Covariates,
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    """Correlations in every sample, and GAMs in `sample`.

    Two estimates share their errors, so they are set against each other only on request.
    """
    posterior = settings.estimate == "posterior"
    table = covariates(task, subjects, settings.rank)
    candidates = table if settings.gam is None else covariates(task, subjects, settings.gam)
    found: dict[str, list[pd.DataFrame]] = {"parameter_correlations": [], "gam": [], "gam_effects": []}
    for key, own in parameters.groupby(FIT, sort=False):
        labels = dict(zip(FIT, key, strict=True))
        wide, poor = (
            estimates_of(own, posterior),
            own.groupby("parameter", sort=False)["poorly_recovered"].first(),
        )
        related = parameter_correlations(wide, table, posterior, rng).assign(**labels)
        marks = [poor[name.split()[0]] for name in related["estimate"]]
        found["parameter_correlations"].append(
            related.assign(rank_fcq=rank_by_f(related, table, wide), poorly_recovered=marks)
        )
        if labels["sample"] != sample:
            continue
        terms = choose_terms(candidates.reindex(own["subject"].unique()), named=settings.gam is not None)
        for name in poor.index if terms.shape[1] else []:
            tests, effects = fit_gam(terms, wide[name + " mean" * posterior], settings.permutations, rng)
            found["gam"].append(tests.assign(**labels, parameter=name, poorly_recovered=poor[name]))
            found["gam_effects"].append(effects.assign(**labels, parameter=name))
    tables = {
        name: (
            pd.concat(parts).set_index(FIT).reset_index()
            if parts
            else pd.DataFrame(columns=[*FIT, "covariate", "p"])
        )
        for name, parts in found.items()
    }
    gam = tables["gam"]
    gam["q"] = gam.groupby([gam["model"], gam["covariate"] == "all terms"])["p"].transform(false_discovery)
    return tables
