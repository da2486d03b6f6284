"""Repeated-measures ANOVA with one factor within subjects and at most one between them."""

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.stats import f

from trialwise.analysis.effects import eta2_interval
from trialwise.settings import INTERVAL


def effect(
    name: str, squares: float, freedom: float, error: float, error_freedom: float, epsilon: float
) -> dict:
    ratio = squares / freedom / (error / error_freedom) if error > 0 else np.nan
    return {
        "effect": name,
        "f": ratio,
        "df1": freedom,
        "df2": error_freedom,
        "epsilon": epsilon,
        "p": f.sf(ratio, epsilon * freedom, epsilon * error_freedom),
        "partial_eta2": squares / (squares + error) if error > 0 else np.nan,
    }


def with_interval(row: dict, level: float) -> dict:
    low, high = eta2_interval(row["f"], row["epsilon"] * row["df1"], row["epsilon"] * row["df2"], level)
    return row | {"eta2_low": low, "eta2_high": high}


def anova(scores: pd.DataFrame, group: pd.Series, level: float = INTERVAL) -> list[dict]:
    """`scores` is subjects x blocks. Type III sums of squares, with the Greenhouse-Geisser correction."""
    count, blocks, sizes = len(scores), scores.shape[1], group.value_counts()
    if blocks < 2 or count <= len(sizes):
        return []
    # In an orthonormal basis, the first column is each subject's level and the rest are changes over blocks.
    rotated = pd.DataFrame(scores.to_numpy() @ helmert(blocks, full=True).T, scores.index)
    means = rotated.groupby(group).transform("mean")
    residuals, between = (rotated - means).to_numpy(), ((means - rotated.mean()) ** 2).sum().to_numpy()
    scatter, freedom = residuals[:, 1:].T @ residuals[:, 1:], count - len(sizes)
    epsilon = np.trace(scatter) ** 2 / ((blocks - 1) * np.sum(scatter**2)) if scatter.any() else 1.0
    within = np.trace(scatter), freedom * (blocks - 1), epsilon
    main = np.sum(rotated.groupby(group).mean().sum().to_numpy()[1:] ** 2) / np.sum(1 / sizes)
    effects = [effect("block", main, blocks - 1, *within)]
    if len(sizes) > 1:
        effects.append(
            effect("group", between[0], len(sizes) - 1, np.sum(residuals[:, 0] ** 2), freedom, 1.0)
        )
        effects.append(effect("block x group", between[1:].sum(), (len(sizes) - 1) * (blocks - 1), *within))
    return [with_interval(row, level) for row in effects]
