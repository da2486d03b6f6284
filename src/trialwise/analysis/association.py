"""How strongly one variable goes with another, over the subjects who have both."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_selection import mutual_info_regression

from trialwise.core.columns import members
from trialwise.core.task import Task
from trialwise.errors import InputError

FEWEST = 5
NOT_COVARIATES = r"subject|included|exclusion_reason|sample_(top|random)|(scored_)?trials|misses"


def covariates(task: Task, subjects: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    """The included subjects' covariates, indexed by id."""
    table = members(subjects).set_index("subject")
    if unknown := [name for name in names or [] if name not in table]:
        raise InputError(
            f"The covariate '{unknown[0]}' is not in the data. Choose from: {', '.join(table.columns)}."
        )
    derived = table.columns.str.fullmatch(f"{NOT_COVARIATES}|{task.derived_scores}")
    return table[table.columns[~derived] if names is None else names]


def is_category(values: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(values)


def associate(x: pd.Series, y: pd.Series, rng: np.random.Generator) -> dict[str, float]:
    """The regression F-test, which for a category is the one-way ANOVA, and mutual information in nats."""
    x, y = x.dropna().align(y.dropna(), join="inner")
    result = {"n": len(x)} | dict.fromkeys(["r", "f", "p", "mutual_information"], np.nan)
    if len(x) < FEWEST or x.nunique() < 2 or y.nunique() < 2 or (is_category(x) and x.is_unique):
        return result
    if is_category(x):
        result["f"], result["p"] = stats.f_oneway(*(values for _, values in y.groupby(x)))
    else:
        r, result["p"] = stats.pearsonr(x, y)
        result |= {"r": r, "f": (len(x) - 2) * r**2 / max(1 - r**2, 1e-15)}
    feature = pd.factorize(x)[0] if is_category(x) else x.to_numpy(float)
    information = mutual_info_regression(
        feature[:, None],
        y.to_numpy(float),
        discrete_features=is_category(x),
        random_state=int(rng.integers(2**31)),
    )
    return result | {"mutual_information": information[0]}


def false_discovery(p: pd.Series) -> pd.Series:
    """Benjamini-Hochberg q, leaving untested rows empty."""
    tested = p.dropna().astype(float)
    return pd.Series(
        stats.false_discovery_control(tested) if len(tested) else [], tested.index, float
    ).reindex(p.index)


def parameter_correlations(
    wide: pd.DataFrame, table: pd.DataFrame, among: bool, rng: np.random.Generator
) -> pd.DataFrame:
    """Subjects' estimates against each covariate and, with `among`, against each other."""
    rows = [
        {"estimate": name, "covariate": other, "kind": kind} | associate(values, wide[name], rng)
        for position, name in enumerate(wide)
        for kind, others in {"estimate": wide.iloc[:, position + 1 :], "covariate": table}.items()
        for other, values in others.items()
        if among or kind == "covariate"
    ]
    result = pd.DataFrame(
        rows, columns=["estimate", "covariate", "kind", "n", "r", "f", "p", "mutual_information"]
    )
    return result.assign(q=result.groupby("kind")["p"].transform(false_discovery))
