"""Tables from the replicates of each simulation study."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import kstest
from statsmodels.stats.proportion import proportion_confint

from trialwise.analysis.settings import CRITERIA
from trialwise.simulation.settings import Recovery

CALIBRATION_LEVEL = 0.01
CONFUSED = 0.25
"""A wrong model that is picked this often cannot be told from the true one."""


def recovery(table: pd.DataFrame, settings: Recovery) -> dict[str, pd.DataFrame]:
    rows, tradeoffs = [], []
    table = table.assign(error=table["estimate"] - table["true"])
    for (method, model), own in table.groupby(["method", "model"], sort=False):
        for parameter, x in own.groupby("parameter", sort=False):
            # Within cohorts, so that differences between their populations do not pass for recovery.
            centred = x[["true", "estimate"]] - x.groupby("replicate")[["true", "estimate"]].transform("mean")
            correlation = centred.corr().iloc[0, 1]
            rows.append(
                {
                    "method": method,
                    "model": model,
                    "parameter": parameter,
                    "n": len(x),
                    "correlation": correlation,
                    "bias": x["error"].mean(),
                    "rmse": np.sqrt(np.mean(x["error"] ** 2)),
                    "coverage": x["true"].between(x["q05"], x["q95"]).mean(),
                    "worst_rhat": x["max_rhat"].max() if "max_rhat" in x else np.nan,
                    "poorly_recovered": not correlation >= settings.min_correlation,
                }
            )
        errors = own.pivot(index=["replicate", "agent"], columns="parameter", values="error").corr()
        tradeoffs += [
            (method, model, *pair, errors.loc[pair]) for pair in combinations(own["parameter"].unique(), 2)
        ]
    return {
        "recovery": pd.DataFrame(rows),
        "recovery_points": table,
        "recovery_tradeoffs": pd.DataFrame(
            tradeoffs, columns=["method", "model", "first", "second", "error_correlation"]
        ),
    }


def model_recovery(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`confusion` is P(picked | true), and `inversion` is P(true | picked)."""
    models = table["true"].unique()
    cells = pd.MultiIndex.from_product(
        [[*CRITERIA, "new_person"], models, models], names=["criterion", "true", "picked"]
    )
    counts = table.groupby(cells.names).size().reindex(cells, fill_value=0)
    shares = {
        name: counts / counts.groupby(["criterion", given]).transform("sum")
        for name, given in {"confusion": "true", "inversion": "picked"}.items()
    }
    hits = (
        (table["true"] == table["picked"])
        .groupby(table["criterion"], sort=False)
        .agg(n="size", correct="mean", se="sem")
    )
    found = pd.DataFrame({"count": counts, **shares}).reset_index()
    return {
        "model_recovery": found.assign(
            confused=(found["true"] != found["picked"]) & (found["confusion"] >= CONFUSED)
        ),
        "model_recovery_rates": hits.reset_index(),
    }


def calibration(ranks: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A Kolmogorov-Smirnov test for each quantity, Bonferroni-corrected within each model."""
    by_quantity = ranks.groupby(["model", "quantity"], sort=False)["rank"]
    table = by_quantity.agg(replicates="size", p=lambda x: kstest(x, "uniform").pvalue).reset_index()
    corrected = (table["p"] * table.groupby("model")["p"].transform("size")).clip(upper=1)
    return {
        "calibration": table.assign(p_bonferroni=corrected, passed=corrected >= CALIBRATION_LEVEL),
        "calibration_ranks": ranks,
    }


def power(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    cells = table.groupby(["parameter", "difference", "subjects_per_group", "trials"])["detected"]
    low, high = proportion_confint(cells.sum(), cells.size(), alpha=0.1, method="wilson")
    return {"power": cells.agg(replicates="size", power="mean").assign(q05=low, q95=high).reset_index()}
