"""What a regression says of each group in each condition, on the parameters' own scales."""

from itertools import combinations

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.analysis.summaries import PLOTTED, describe, natural
from trialwise.core.columns import EVERYONE, NO_GROUP, cohorts_of
from trialwise.inference.design import regressors
from trialwise.inference.settings import Regression

COLUMNS = {
    "cohort_posteriors": ["parameter", "cohort", "minus", "mean", "sd", "low", "high", "p_positive"],
    "cohort_draws": ["parameter", "cohort", "draw", "median"],
}


def designs(rows: pd.DataFrame, regression: Regression) -> pd.DataFrame:
    """Cohorts x the regression's columns. What varies within a cohort stands at its mean over everyone."""
    matrix, keys = regressors(rows, regression)[0], rows.filter(["subject", *regression.main_effects])
    group = keys.assign(group=keys.get("group", EVERYONE)).groupby("subject")["group"].first()
    cohorts = matrix.groupby(cohorts_of(keys, group.fillna(NO_GROUP)))
    varying = cohorts.nunique().gt(1).any()
    return cohorts.mean().assign(**matrix.mean()[varying]).drop([EVERYONE, NO_GROUP], errors="ignore")


def cohort_posteriors(
    posterior: xr.Dataset, rows: pd.DataFrame, regression: Regression | None, level: float
) -> dict[str, pd.DataFrame]:
    """Of each cohort's median person, and of the differences. `rows` has the covariates of each sequence."""
    if not (regression and {"group", "condition"} & set(regression.main_effects)):
        return {name: pd.DataFrame(columns=columns) for name, columns in COLUMNS.items()}
    design, summaries, plotted = designs(rows, regression), [], []
    x = xr.DataArray(design[posterior["effect_name"].values].to_numpy(float), dims=("cohort", "effect"))
    for name in dict.fromkeys(posterior["effect_parameter"].values):
        own = posterior.sel(parameter=name)
        shift = (x * own["gamma"] * (own["effect_parameter"] == name)).sum("effect")
        medians = natural(own, own["mu"] + shift).transpose("cohort", "chain", "draw").values
        draws = {(cohort, None): values for cohort, values in zip(design.index, medians, strict=True)}
        pairs = combinations(zip(design.index, medians, strict=True), 2)
        draws |= {(second, first): later - earlier for (first, earlier), (second, later) in pairs}
        values = np.stack(list(draws.values()))
        names = pd.DataFrame(list(draws), columns=["cohort", "minus"]).assign(parameter=name)
        summaries.append(
            names.join(describe(values, False, level)).assign(p_positive=(values > 0).mean((1, 2)))
        )
        flat = pd.DataFrame(medians.reshape(len(design), -1).T, columns=design.index)
        thinned = flat[:: max(len(flat) // PLOTTED, 1)].reset_index(names="draw")
        plotted.append(thinned.melt("draw", var_name="cohort", value_name="median").assign(parameter=name))
    tables = zip(COLUMNS.items(), (summaries, plotted), strict=True)
    return {name: pd.concat(parts)[columns] for (name, columns), parts in tables}
