"""Tables from a hierarchical posterior."""

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.inference import link
from trialwise.inference.design import WITHIN
from trialwise.settings import INTERVAL

MAX_SUBJECT_RHAT = 1.05
PLOTTED = 1000


def describe(draws: np.ndarray, ess: bool = True, level: float = INTERVAL) -> pd.DataFrame:
    """A row for each quantity in quantities x chains x draws. One chain is from `em`, and has no R-hat."""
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
    names = ["ess_bulk"] * ess + ["rhat"]
    if draws.shape[1] == 1:
        return table.assign(**dict.fromkeys(names, np.nan))
    from arviz_stats.base import array_stats

    return table.assign(**{name: getattr(array_stats, name.removesuffix("_bulk"))(draws) for name in names})


def natural(posterior: xr.Dataset, eta: xr.DataArray) -> xr.DataArray:
    return link.natural(eta, posterior["low"], posterior["width"])


def population_quantities(posterior: xr.Dataset) -> dict[tuple[str, str, str], xr.DataArray]:
    """By parameter, statistic and, for an effect, what it compares."""
    draws = {}
    effects, pairs = (
        [posterior.isel({name: i}) for i in range(posterior.sizes.get(name, 0))]
        for name in ("effect", "pair")
    )
    for parameter in posterior["parameter"].values:
        own = posterior.sel(parameter=parameter)
        draws[parameter, "mu", ""], draws[parameter, "median", ""] = own["mu"], natural(own, own["mu"])
        for name in filter(own.__contains__, ["sigma", "sigma_session", "reliability"]):
            if own[name].sizes.get("group", 1) == 1:
                draws[parameter, name, ""] = own[name].squeeze([*own[name].dims[2:]])
            else:
                draws |= {
                    (parameter, f"{name}[{g}]", ""): own[name].sel(group=g) for g in own["group"].values
                }
        for pair in pairs:
            if parameter in (both := {pair["pair_first"].item(), pair["pair_second"].item()}):
                draws[parameter, f"correlation[{(both - {parameter}).pop()}]", ""] = pair["correlation"]
        for effect in (effect for effect in effects if effect["effect_parameter"] == parameter):
            name, meaning = effect["effect_name"].item(), effect["effect_contrast"].item()
            if missing := int(effect["effect_missing"]):
                meaning += f"; {missing} sequences without a value stand at the centre"
            draws[parameter, name, meaning] = effect["gamma"]
            draws[parameter, f"{name}:contrast", meaning] = effect["contrast"]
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
    """A row per subject and parameter, or per session where the model lets sessions differ."""
    rows = pd.DataFrame({name: posterior[name].values for name in ("subject", "session")})
    shifted = "gamma" in posterior and set(WITHIN) & set(posterior["effect_covariate"].values)
    if not shifted and "sigma_session" not in posterior:
        rows = rows.drop_duplicates("subject").assign(session="")
    tables = []
    for name in posterior["parameter"].values:
        draws = np.moveaxis(posterior["theta"].sel(parameter=name).values[..., rows.index], -1, 0)
        tables.append(rows.reset_index(drop=True).assign(parameter=name).join(describe(draws, False, level)))
    return pd.concat(tables, ignore_index=True)


def verdict(fit: xr.DataTree, subjects: pd.DataFrame) -> pd.DataFrame:
    unsettled = subjects.loc[subjects["rhat"] > MAX_SUBJECT_RHAT, "subject"].unique()
    extra = {"converged": bool(fit.attrs["converged"]), "unsettled_subjects": ", ".join(unsettled)}
    return pd.DataFrame(
        [dict.fromkeys(["divergences", "max_rhat", "min_ess_bulk"], np.nan) | fit.attrs | extra]
    )


def with_adjusted(subjects: pd.DataFrame, people: xr.Dataset) -> pd.DataFrame:
    return subjects.join(people["adjusted"].to_series(), on=["subject", "parameter"])


def with_recoverability(table: pd.DataFrame, people: xr.Dataset, least: float) -> pd.DataFrame:
    expected = table["parameter"].map(people["recoverability"].to_series())
    return table.assign(recoverability=expected, poorly_recovered=expected < least)
