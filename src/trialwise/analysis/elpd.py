"""WAIC and PSIS-LOO over single trials, one sequence at a time."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from trialwise.inference.agent import Agent

MOST_DRAWS = 4000
BAD_K = 0.7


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
            (length, waic.sum(), np.sum(lppd - waic), loo.sum(), np.sum(lppd - loo), np.sum(k > BAD_K))
        )
    table = pd.DataFrame(
        rows, columns=["n_trials", "elpd_waic", "p_waic", "elpd_loo", "p_loo", "high_pareto_k"]
    )
    return table.groupby(agent.sequences["subject"], sort=False).sum().reset_index()


def compare(elpd: pd.DataFrame) -> pd.DataFrame:
    """Differences in LOO from each sample's best converged model, with standard errors over subjects."""
    tables = []
    for _, own in elpd.groupby("sample", sort=False):
        by_model = own.pivot(index="subject", columns="model", values=["n_trials", "elpd_loo"])
        if (by_model["n_trials"].nunique(axis=1, dropna=False) > 1).any():
            raise ValueError("the models were not scored on the same trials")
        table = own.drop(columns="subject").groupby(["sample", "model", "converged"], as_index=False).sum()
        table = table.sort_values("elpd_loo", ascending=False)
        best = table.sort_values("converged", ascending=False, kind="stable")["model"].iloc[0]
        differences = by_model["elpd_loo"].sub(by_model["elpd_loo"][best], axis=0)
        tables.append(
            table.assign(
                elpd_diff=table["model"].map(differences.sum()),
                diff_se=table["model"].map(differences.std() * np.sqrt(len(differences))),
                best=(table["model"] == best) & table["converged"],
            )
        )
    return pd.concat(tables, ignore_index=True)
