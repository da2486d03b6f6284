"""t-tests as a paper reports them: intervals, effect sizes, and what a null result rules out."""

from collections.abc import Callable
from math import isnan

import numpy as np
import pandas as pd
from scipy import special
from scipy.optimize import brentq

FLAT = 1e-12
"""A standard deviation below this is round-off."""
EQUIVALENCE = 0.05
"""The level of each of the two one-sided tests of equivalence."""
PRIOR_SCALE = 0.5**0.5
"""Of the Cauchy prior on the effect size, under the alternative of a Bayes factor."""
LOG_G = np.linspace(-8, 25, 166)
TESTED = [
    *("difference", "difference_low", "difference_high", "t", "df", "p"),
    *("effect_size", "effect_low", "effect_high", "equivalence_bound", "bf01"),
]


def root(falling: Callable[[float], float], start: float, step: float) -> float:
    """Where a function that falls throughout crosses zero."""
    while falling(start - step) < 0 or falling(start + step) > 0:
        step *= 2
    return brentq(falling, start - step, start + step, xtol=1e-8)


def noncentrality(t: float, df: float, below: float) -> float:
    """That of the t distribution which has a share `below` under the observed `t`."""

    def excess(centre: float) -> float:
        share = special.nctdtr(df, centre, t)  # which is NaN far into a tail
        return (centre < t if isnan(share) else share) - below

    return root(excess, t, 3 + abs(t) / np.sqrt(df))


def bf01(t: float, df: float, size: float) -> float:
    """The JZS Bayes factor for no effect (Rouder et al. 2009). `size` is the effective number of people."""
    spread = 1 + size * PRIOR_SCALE**2 * np.exp(LOG_G)
    ratio = -np.log(spread) / 2 - (df + 1) / 2 * (np.log1p(t**2 / (spread * df)) - np.log1p(t**2 / df))
    prior = -(np.log(2 * np.pi) + LOG_G + np.exp(-LOG_G)) / 2
    return np.exp(-special.logsumexp(ratio + prior, b=LOG_G[1] - LOG_G[0]))


def t_test(
    difference: float, error: float, df: float, spread: float, level: float, greater: bool
) -> dict[str, float]:
    """Effect sizes are in units of `spread`. Intervals are two-sided, even if the test is not."""
    t, tail = difference / error, (1 - level) / 2
    margin = special.stdtrit(df, 1 - tail) * error

    def size_at(below: float) -> float:
        return noncentrality(t, df, below) * error / spread

    return {
        "difference": difference,
        "difference_low": difference - margin,
        "difference_high": difference + margin,
        "t": t,
        "df": df,
        "p": special.stdtr(df, -t) if greater else 2 * special.stdtr(df, -abs(t)),
        "effect_size": difference / spread,
        "effect_low": size_at(1 - tail),
        "effect_high": size_at(tail),
        "equivalence_bound": abs(size_at(EQUIVALENCE if t > 0 else 1 - EQUIVALENCE)),
    }


def one_sample(values: pd.Series, level: float, greater: bool = False) -> dict[str, float]:
    """Against zero, with Cohen's d. Nothing is tested where the values do not vary."""
    count, mean, spread = len(values), values.mean(), values.std()
    if not spread > FLAT:
        return {"difference": mean}
    test = t_test(mean, spread / np.sqrt(count), count - 1, spread, level, greater)
    return test | {"bf01": bf01(test["t"], count - 1, count)}


def two_samples(first: pd.Series, second: pd.Series, level: float, greater: bool = False) -> dict[str, float]:
    """Welch's test, with Hedges' g. Its interval inverts that test, so the variances may differ."""
    counts, variances = np.array([len(first), len(second)]), np.array([first.var(), second.var()])
    difference, pooled_df, parts = first.mean() - second.mean(), counts.sum() - 2, variances / counts
    spread = np.sqrt((counts - 1) @ variances / pooled_df)
    if not spread > FLAT:
        return {"difference": difference}
    df = parts.sum() ** 2 / np.sum(parts**2 / (counts - 1))
    test = t_test(difference, np.sqrt(parts.sum()), df, spread, level, greater)
    return test | {
        "effect_size": test["effect_size"] * (1 - 3 / (4 * pooled_df - 1)),
        "bf01": bf01(test["t"], df, 1 / np.sum(1 / counts)),
    }


def eta2_interval(f: float, df1: float, df2: float, level: float) -> list[float]:
    """For partial eta squared, from the noncentral F distribution."""

    def bound(below: float) -> float:
        def excess(centre: float) -> float:
            share = special.ncfdtr(df1, df2, max(centre, 0), f)
            return (centre < f * df1 if isnan(share) else share) - below

        centre = root(excess, f * df1, 10 + f * df1) if excess(0) > 0 else 0
        return centre / (centre + df1 + df2 + 1)

    return [bound((1 + level) / 2), bound((1 - level) / 2)] if f > 0 else [np.nan, np.nan]


def holm(p: pd.Series) -> pd.Series:
    """Rows that were not tested stay empty, and do not count."""
    ordered = p.dropna().astype(float).sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)
