"""What each arm pays a simulated agent: by the schedule if there is one, and else as the person found it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from trialwise.core.columns import runs_of

WINDOWS = (2, 4, 8, 16, 32, 128)
"""In trials: the standard deviations that are tried for smoothing an arm's rewards over time."""
POOLED_TRIALS = 10
"""How many trials the cohort's mean reward for the best arm, or the others, counts for in a person's own."""


class Payouts(NamedTuple):
    """Each is trials x arms. An arm pays `high` with its `chance`, and else `low`."""

    chance: np.ndarray
    high: np.ndarray
    low: np.ndarray


def stated(trials: pd.DataFrame) -> np.ndarray | None:
    """Each arm's expected reward on each trial."""
    return (
        trials.filter(regex=r"^payoff_\d+$").to_numpy(float, na_value=np.nan)
        if "payoff_1" in trials
        else None
    )


def scale(trials: pd.DataFrame) -> tuple[float, float]:
    """The points that a reward of 0 stands for, and how many more a reward of 1 does."""
    means = trials.groupby("reward")["points" if "points" in trials else "reward"].mean()
    span = (means.iloc[-1] - means.iloc[0]) / (means.index[-1] - means.index[0]) if len(means) > 1 else 1
    return means.iloc[0] - span * means.index[0], span


def by_best_arm(trials: pd.DataFrame, within: list[pd.Series]) -> np.ndarray:
    best, reward = trials["best"].to_numpy(float, na_value=0), trials["reward"]
    chose_best = trials["choice"].to_numpy(int) == best

    def mean(rows: np.ndarray) -> np.ndarray:
        own, pooled = reward.where(rows).groupby(within), reward[rows].mean() if rows.any() else reward.mean()
        shrunk = (own.transform("sum") + POOLED_TRIALS * pooled) / (own.transform("count") + POOLED_TRIALS)
        return shrunk.to_numpy()[:, None]

    return np.where(
        best[:, None] == 1 + np.arange(trials["options"].iloc[0]), mean(chose_best), mean(~chose_best)
    )


def over_time(trials: pd.DataFrame, within: list[pd.Series]) -> np.ndarray:
    """A moving average of each arm's rewards, with the window that best predicts a reward left out."""
    runs, reward = trials.groupby(within, sort=False), trials["reward"].to_numpy(float)
    run, position, arm = (
        runs.ngroup().to_numpy(),
        runs.cumcount().to_numpy(),
        trials["choice"].to_numpy(int) - 1,
    )
    seen = np.zeros((2, run.max() + 1, position.max() + 1, trials["options"].iloc[0]), np.float32)
    seen[0, run, position, arm], seen[1, run, position, arm] = reward, 1
    totals = seen.sum(axis=2, keepdims=True)
    # One trial's worth of the arm's mean fills in where the arm was not tried for long.
    usual = (totals[0] + totals[0].sum(-1, keepdims=True) / totals[1].sum(-1, keepdims=True)) / (
        totals[1] + 1
    )

    def smoothed(window: int, runs: slice) -> np.ndarray:
        return gaussian_filter1d(seen[:, runs], window, axis=2, mode="constant") * window * np.sqrt(2 * np.pi)

    def error(window: int) -> float:
        some, rows = slice(500), run < 500
        sums, counts = smoothed(window, some)[:, run[rows], position[rows], arm[rows]]
        total, count = totals[:, run[rows], 0, arm[rows]]
        without = (total - reward[rows] + reward.mean()) / count
        return np.mean(((sums - reward[rows] + without) / counts - reward[rows]) ** 2)

    sums, counts = smoothed(min(WINDOWS, key=error), slice(None))
    return ((sums + usual) / (counts + 1))[run, position].astype(float)


def of(trials: pd.DataFrame) -> Payouts:
    within = runs_of(trials, "context")
    if (mean := stated(trials)) is None:
        mean = (by_best_arm if "best" in trials else over_time)(trials, within)
    if "graded" not in trials:
        return Payouts(mean, np.ones_like(mean), np.zeros_like(mean))
    spread = np.std(
        trials["reward"].to_numpy(float) - mean[np.arange(len(mean)), trials["choice"].to_numpy(int) - 1]
    )
    # Two amounts around the mean, which scatter as the recorded rewards do and stay within their range.
    low, high = (mean - spread).clip(0, mean.clip(0)), (mean + spread).clip(mean.clip(max=1), 1)
    return Payouts(np.divide(mean - low, high - low, out=np.ones_like(mean), where=high > low), high, low)
