"""The regression's columns: standardised covariates, groups, conditions, sessions and their interactions."""

from dataclasses import asdict, dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd
from natsort import natsorted

from trialwise.core.columns import SEQUENCE
from trialwise.errors import InputError
from trialwise.inference.settings import Regression

WITHIN = ("condition", "session")
"""These are centred, so that groups are compared at the average condition and session."""


@dataclass(frozen=True)
class Column:
    name: str
    covariate: str
    contrast: str
    """What an effect of this column compares, in words."""
    factors: tuple[str, ...]
    """Its own name, or for an interaction the names of the two columns that it multiplies."""
    baseline: float = 0
    """The column's value at the reference level, or at the covariate's mean."""
    missing: int = 0


def sequence_rows(trials: pd.DataFrame, subjects: pd.DataFrame | None) -> pd.DataFrame:
    """Each sequence, with its condition and its subject's covariates."""
    rows = trials.filter([*SEQUENCE, "condition"]).drop_duplicates(SEQUENCE, ignore_index=True)
    return (
        rows if subjects is None else rows.merge(subjects, on="subject", how="left", validate="many_to_one")
    )


def check_groups(rows: pd.DataFrame, regression: Regression) -> None:
    if regression.sigma_by_group and ("group" not in rows or rows["group"].isna().any()):
        raise InputError("`sigma_by_group` needs a group for every subject. Add the missing ones.")


def design_factors(rows: pd.DataFrame) -> list[str]:
    """The groups, conditions and sessions that a study has. Sessions count if people share their names."""
    shared = rows["session"].nunique() <= rows.groupby("subject").size().max()
    return [name for name in rows.filter(["group", *WITHIN[: 1 + shared]]) if rows[name].nunique() > 1]


def main_effect(rows: pd.DataFrame, name: str, reference: str | None) -> dict[Column, pd.Series]:
    if name not in rows:
        raise InputError(
            f"The covariate '{name}' is not in the data. Choose from: {', '.join(rows.columns)}."
        )
    values = rows[name]
    people = rows.drop_duplicates(["subject", name])[name].dropna()
    if people.nunique() < 2:
        raise InputError(
            f"The covariate '{name}' does not vary in this sample. Remove it from the regression."
        )
    missing = int(values.isna().sum())
    if pd.api.types.is_numeric_dtype(values):
        column = Column(name, name, f"one sd ({people.std():.4g}) above the mean", (name,), missing=missing)
        return {column: ((values.astype(float) - people.mean()) / people.std()).fillna(0)}
    levels, columns = natsorted(people.unique()), {}
    reference = levels[0] if reference is None else reference
    if reference not in levels:
        raise InputError(f"'{name}' has no level '{reference}'. Choose from: {', '.join(levels)}.")
    for level in (level for level in levels if level != reference):
        baseline, centre = (-1 / len(levels), 0) if name in WITHIN else (0, (people == level).mean())
        label = f"{name}={level}"
        column = Column(label, name, f"{level} minus {reference}", (label,), baseline, missing)
        columns[column] = ((values == level).astype(float) + baseline).where(values.notna(), centre)
    return columns


def regressors(rows: pd.DataFrame, regression: Regression) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The design matrix for `rows`, one per sequence, and a description of its columns.

    A missing value stands at the centre, so that no subject is lost and models stay comparable.
    """
    mains = {
        name: main_effect(rows, name, regression.reference.get(name)) for name in regression.main_effects
    }
    columns = {column: values for main in mains.values() for column, values in main.items()}
    for term in dict.fromkeys(term for term in regression.covariates if ":" in term):
        known = np.column_stack([np.ones(len(rows)), *columns.values()])
        for a, b in product(*(mains[name] for name in term.split(":"))):
            meaning = f"how far ({b.contrast}) differs for ({a.contrast})"
            column = Column(f"{a.name}:{b.name}", term, meaning, (a.name, b.name))
            columns[column] = columns[a] * columns[b]
            if np.linalg.matrix_rank(np.column_stack([known, columns[column]])) == np.linalg.matrix_rank(
                known
            ):
                raise InputError(
                    f"The interaction '{column.name}' cannot be told from the other effects, since some"
                    " combination has no data. Remove it from the regression."
                )
    matrix = pd.DataFrame({column.name: values for column, values in columns.items()}, index=rows.index)
    return matrix, pd.DataFrame(map(asdict, columns), columns=list(Column.__annotations__))


def corners(effects: pd.DataFrame, effect: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the design that an effect compares, and the sign of each."""
    described = {row.name: row for row in effects.itertuples()}
    factors, rows, signs = effects["factors"].iloc[effect], [], []
    compared = {described[name].covariate for name in factors}
    for raised in product((0, 1), repeat=len(factors)):
        steps = dict(zip(factors, raised, strict=True))
        values = {k: x.baseline * (x.covariate in compared) + steps.get(k, 0) for k, x in described.items()}
        rows.append([prod(values[name] for name in names) for names in effects["factors"]])
        signs.append((-1) ** (len(factors) - sum(raised)))
    return np.array(rows), np.array(signs)
