"""Ranks covariates by what they say about accuracy."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from trialwise.analysis.association import associate, false_discovery, is_category

COLUMNS = ["covariate", "n", "f", "p", "q", "mutual_information", "rank_fcq", "rank_rfcq"]


def mrmr(relevance: pd.Series, correlation: pd.DataFrame) -> pd.Series:
    """Greedy ranks from 1: relevance over mean absolute correlation with those already picked."""
    picked: list[str] = []
    while len(picked) < len(relevance):
        redundancy = correlation[picked].abs().mean(axis=1).fillna(1).clip(lower=0.001)
        picked.append((relevance / redundancy).drop(picked).idxmax())
    return pd.Series(range(1, len(picked) + 1), picked, "Int64")


def as_numbers(table: pd.DataFrame, target: pd.Series) -> pd.DataFrame:
    """For the orders, a category stands as its level's mean of `target`."""
    return table.apply(lambda x: target.groupby(x).transform("mean") if is_category(x) else x)


def rank_by_f(tests: pd.DataFrame, table: pd.DataFrame, estimates: pd.DataFrame) -> pd.Series:
    """The mRMR order of the covariates for each estimate, from the F of its rows in `tests`."""
    ranks, table = pd.Series(pd.NA, tests.index, "Int64"), table.reindex(estimates.index)
    for name, own in tests[tests["kind"] == "covariate"].dropna(subset="f").groupby("estimate"):
        coded = as_numbers(table[own["covariate"]], estimates[name])
        ranks[own.index] = own["covariate"].map(mrmr(own.set_index("covariate")["f"], coded.corr()))
    return ranks


def rank_covariates(table: pd.DataFrame, accuracy: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    table, accuracy = table.align(accuracy.dropna(), join="inner", axis=0)
    tests = {name: associate(values, accuracy, rng) for name, values in table.items()}
    result = (
        pd.DataFrame.from_dict(tests, orient="index").reindex(columns=COLUMNS[1:]).rename_axis("covariate")
    )
    usable = result["f"].dropna()
    if len(usable):
        coded = as_numbers(table[usable.index], accuracy)
        forest = RandomForestRegressor(
            200, max_depth=5, min_samples_leaf=3, random_state=int(rng.integers(2**31))
        )
        shares = forest.fit(coded.to_numpy(float), accuracy).feature_importances_ if len(usable) > 1 else 1.0
        importance = pd.Series(shares, usable.index)
        result = result.assign(rank_fcq=mrmr(usable, coded.corr()), rank_rfcq=mrmr(importance, coded.corr()))
    return result.assign(q=false_discovery(result["p"])).reset_index()
