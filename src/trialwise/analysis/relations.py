"""Subjects' parameters against their covariates, for every fit."""

import numpy as np
import pandas as pd

from trialwise.analysis.association import covariates, false_discovery, parameter_correlations
from trialwise.analysis.gam import choose_terms, fit_gam
from trialwise.analysis.settings import Covariates
from trialwise.core.task import Task

FIT = ["sample", "model", "converged"]


def relate(
    task: Task,
    parameters: pd.DataFrame,
    subjects: pd.DataFrame,
    sample: str,
    settings: Covariates,
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    """Correlations in every sample, and GAMs in `sample`."""
    table = covariates(task, subjects, settings.rank)
    candidates = table if settings.gam is None else covariates(task, subjects, settings.gam)
    found: dict[str, list[pd.DataFrame]] = {"parameter_correlations": [], "gam": [], "gam_effects": []}
    for key, own in parameters.groupby(FIT, sort=False):
        labels = dict(zip(FIT, key, strict=True))
        found["parameter_correlations"].append(parameter_correlations(own, table, rng).assign(**labels))
        if labels["sample"] != sample:
            continue
        terms = choose_terms(candidates.reindex(own["subject"].unique()), named=settings.gam is not None)
        for name, rows in own.groupby("parameter", sort=False) if terms.shape[1] else []:
            tests, effects = fit_gam(terms, rows.set_index("subject")["mean"], settings.permutations, rng)
            found["gam"].append(tests.assign(**labels, parameter=name))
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
