"""Tables from a hierarchical posterior."""

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from trialwise.inference import link
from trialwise.settings import INTERVAL

MAX_SUBJECT_RHAT = 1.05
PLOTTED = 1000


def describe(draws: np.ndarray, ess: bool = True, level: float = INTERVAL) -> pd.DataFrame:
    """A row for each quantity in quantities x chains x draws."""
    q05, q95, low, high = np.quantile(draws, [0.05, 0.95, (1 - level) / 2, (1 + level) / 2], axis=(1, 2))
    table = pd.DataFrame(
        {
            "mean": draws.mean((1, 2)),
            "sd": draws.std((1, 2), ddof=1),
            "q05": q05,
            "q95": q95,
            "low": low,
            "high": high,
        }
    )
    return table.assign(**{"ess_bulk": array_stats.ess(draws)} if ess else {}, rhat=array_stats.rhat(draws))


def natural(posterior: xr.Dataset, eta: xr.DataArray) -> xr.DataArray:
    return link.natural(eta, posterior["low"], posterior["width"])


def population_quantities(posterior: xr.Dataset) -> dict[tuple[str, str, str], xr.DataArray]:
    """By parameter, statistic and, for an effect, what it compares."""
    draws = {}
    effects = [posterior.isel(effect=i) for i in range(posterior.sizes.get("effect", 0))]
    for parameter in posterior["parameter"].values:
        own = posterior.sel(parameter=parameter)
        draws[parameter, "mu", ""], draws[parameter, "median", ""] = own["mu"], natural(own, own["mu"])
        for group in own["group"].values:
            name = "sigma" if own.sizes["group"] == 1 else f"sigma[{group}]"
            draws[parameter, name, ""] = own["sigma"].sel(group=group)
        shifts = [effect for effect in effects if effect["effect_parameter"] == parameter]
        for effect in shifts:
            name, contrast = effect["effect_name"].item(), effect["effect_contrast"].item()
            levels = [other for other in shifts if other["effect_covariate"] == effect["effect_covariate"]]
            start = own["mu"] + sum(level["gamma"] * level["effect_baseline"] for level in levels)
            if missing := int(effect["effect_missing"]):
                contrast += f"; {missing} sequences without a value stand at the centre"
            draws[parameter, name, contrast] = effect["gamma"]
            draws[parameter, f"{name}:contrast", contrast] = natural(own, start + effect["gamma"]) - natural(
                own, start
            )
    return draws


def population(posterior: xr.Dataset, level: float = INTERVAL) -> pd.DataFrame:
    draws = population_quantities(posterior)
    values = np.stack([quantity.transpose("chain", "draw").values for quantity in draws.values()])
    names = pd.DataFrame(list(draws), columns=["parameter", "statistic", "meaning"])
    return names.join(describe(values, level=level)).assign(p_positive=(values > 0).mean((1, 2)))


def thinned_population(posterior: xr.Dataset) -> pd.DataFrame:
    """Enough draws for figures."""
    thinned = posterior[["mu", "sigma"]].isel(
        group=0, draw=slice(None, None, max(posterior["mu"][..., 0].size // PLOTTED, 1))
    )
    thinned["median"] = natural(thinned, thinned["mu"])
    return thinned.to_dataframe().reset_index()[["chain", "draw", "parameter", "mu", "sigma", "median"]]


def subject_parameters(posterior: xr.Dataset, level: float = INTERVAL) -> pd.DataFrame:
    """A row per subject and parameter, or per session where conditions make the sessions differ."""
    rows = pd.DataFrame({name: posterior[name].values for name in ("subject", "session")})
    if "gamma" not in posterior or "condition" not in posterior["effect_covariate"].values:
        rows = rows.drop_duplicates("subject").assign(session="")
    tables = []
    for name in posterior["parameter"].values:
        draws = np.moveaxis(posterior["theta"].sel(parameter=name).values[..., rows.index], -1, 0)
        tables.append(rows.reset_index(drop=True).assign(parameter=name).join(describe(draws, False, level)))
    return pd.concat(tables, ignore_index=True)


def verdict(fit: xr.DataTree, subjects: pd.DataFrame) -> pd.DataFrame:
    unsettled = subjects.loc[subjects["rhat"] > MAX_SUBJECT_RHAT, "subject"].unique()
    extra = {"converged": bool(fit.attrs["converged"]), "unsettled_subjects": ", ".join(unsettled)}
    return pd.DataFrame([{**fit.attrs, **extra}])
