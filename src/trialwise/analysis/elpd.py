"""Hierarchical fits against each other: by WAIC and PSIS-LOO over single trials, and for a new person."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import softmax

from trialwise.analysis.choice import choose, gaps, standing
from trialwise.inference.agent import Agent
from trialwise.inference.posteriors import subject_draws

MOST_DRAWS = 1000
"""More would cost as much as the sampling, and change a score by far less than its standard error."""


def pareto_limit(draws: int) -> float:
    """The k above which so many draws are too few (Vehtari et al. 2024)."""
    return min(1 - 1 / np.log10(draws), 0.7)


def fit_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shape and scale for each sorted row (Zhang and Stephens 2009), with the weak prior that PSIS uses."""
    n = excess.shape[1]
    m = 30 + int(n**0.5)
    grid = 1 / excess[:, -1:] + (1 - np.sqrt(m / (np.arange(m) + 0.5))) / (
        3 * excess[:, [int(n / 4 + 0.5) - 1]]
    )
    shapes = np.column_stack([np.log(1 - point[:, None] * excess).mean(axis=1) for point in grid.T])
    ratio = np.sum(grid * softmax(n * (np.log(-grid / shapes) - shapes - 1), axis=1), axis=1, keepdims=True)
    shape = np.log1p(-ratio * excess).mean(axis=1, keepdims=True)
    return (n * shape + 5) / (n + 10), -shape / ratio


def pointwise_elpd(log_lik: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From trials x draws: the log predictive density, WAIC, LOO and Pareto k of each trial.

    Equal to ArviZ's `psislw`, which takes one trial at a time and would cost more than the sampling.
    """
    draws = log_lik.shape[1]
    size = int(min(3 * draws**0.5, draws / 5))
    lowest = log_lik.min(axis=1)
    weights = np.partition(np.exp(lowest[:, None] - log_lik), -size - 1, axis=1).clip(1e-300)
    lppd = lowest + np.log(np.mean(1 / weights, axis=1))
    cutoff, tail = weights[:, [-size - 1]], np.sort(weights[:, -size:], axis=1)
    with np.errstate(all="ignore"):  # a trial whose likelihood is the same in every draw has no tail
        shape, scale = fit_pareto(tail - cutoff)
        smooth = cutoff + scale * np.expm1(-shape * np.log1p(-(np.arange(size) + 0.5) / size)) / shape
    smooth = np.where(np.isfinite(smooth), smooth.clip(max=1), tail)
    total = weights[:, :-size].sum(axis=1) + smooth.sum(axis=1)
    loo = lowest + np.log((draws - size + np.sum(smooth / tail, axis=1)) / total)
    return lppd, lppd - log_lik.var(axis=1, ddof=1), loo, shape[:, 0]


def elpd_by_subject(agent: Agent, theta: np.ndarray) -> pd.DataFrame:
    """`theta` is chains x draws x sequences x parameters."""
    theta = theta.reshape(-1, *theta.shape[2:])
    theta = theta[:: -(-len(theta) // MOST_DRAWS)]
    rows = []
    for i, length in enumerate(agent.lengths):
        lppd, waic, loo, k = pointwise_elpd(agent.only(i).pointwise(theta[:, [i]])[..., 0])
        rows.append(
            (
                length,
                waic.sum(),
                np.sum(lppd - waic),
                loo.sum(),
                np.sum(lppd - loo),
                np.sum(k > pareto_limit(len(theta))),
            )
        )
    table = pd.DataFrame(
        rows, columns=["n_trials", "elpd_waic", "p_waic", "elpd_loo", "p_loo", "high_pareto_k"]
    )
    return table.groupby(agent.sequences["subject"], sort=False).sum().reset_index()


def scores_by_subject(agent: Agent, fit: xr.DataTree) -> pd.DataFrame:
    people = fit["people"]
    table = elpd_by_subject(agent, subject_draws(fit, agent))
    return table.assign(
        new_person=people["new_person"].values,
        base=agent.model.name,
        regression="gamma" in fit["posterior"] or fit["posterior"].sizes["group"] > 1,
        **people.attrs,
    )


def best_of(scores: pd.DataFrame, fits: pd.DataFrame, selected: str | None) -> str:
    """First a learner, then whether covariates earn their place in it."""
    if selected not in set(fits["base"]):
        plain = fits if fits["regression"].all() else fits[~fits["regression"]]
        selected = fits["base"][choose(scores[plain.index], fits["n_parameters"])]
    return choose(scores[fits.index[fits["base"] == selected]], fits["n_parameters"])


def compare(elpd: pd.DataFrame, selected: Mapping[str, str] = {}) -> pd.DataFrame:
    """Each sample's fits against its chosen one, which is `best` unless the comparison is undecided.

    `selected` holds the learner that the study has already chosen, by sample.
    """
    tables, described = [], ["sample", "converged", "base", "regression", "settled", "n_parameters"]
    for sample, own in elpd.groupby("sample", sort=False):
        by_model = own.pivot(index="subject", columns="model", values=["n_trials", "elpd_loo", "new_person"])
        if (by_model["n_trials"].nunique(axis=1, dropna=False) > 1).any():
            raise ValueError("the models were not scored on the same trials")
        fits = own.groupby("model")[described].first()
        chosen = best_of(by_model["new_person"], fits, selected.get(sample))
        table = standing(by_model["new_person"], chosen, fits["converged"] & (fits["settled"] > 0))
        loo = gaps(by_model["elpd_loo"], chosen).iloc[:, :2].set_axis(["elpd_diff", "diff_se"], axis=1)
        sums = own.drop(columns=["subject", "new_person", *described]).groupby("model").sum()
        table = table.join(fits[["sample", "converged"]].join([sums, loo]), on="model")
        tables.append(table.assign(best=(table["model"] == chosen) & ~table["undecided"]))
    return pd.concat(tables).set_index(["sample", "model", "converged"]).reset_index()
