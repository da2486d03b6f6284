"""The regression's columns: standardised covariates, groups and within-subject conditions."""

from dataclasses import asdict, dataclass

import pandas as pd
from natsort import natsorted

from trialwise.core.columns import SEQUENCE
from trialwise.errors import InputError
from trialwise.inference.settings import Regression


@dataclass(frozen=True)
class Column:
    name: str
    covariate: str
    contrast: str
    """What an effect of this column compares, in words."""
    baseline: float = 0
    """The column's value at the reference level, or at the covariate's mean."""
    missing: int = 0


def sequence_rows(trials: pd.DataFrame, subjects: pd.DataFrame | None) -> pd.DataFrame:
    """Each sequence, with its condition and its subject's covariates."""
    rows = trials.drop_duplicates(SEQUENCE).filter([*SEQUENCE, "condition"]).reset_index(drop=True)
    return (
        rows if subjects is None else rows.merge(subjects, on="subject", how="left", validate="many_to_one")
    )


def check_groups(rows: pd.DataFrame, regression: Regression) -> None:
    if regression.sigma_by_group and ("group" not in rows or rows["group"].isna().any()):
        raise InputError("`sigma_by_group` needs a group for every subject. Add the missing ones.")


def regressors(rows: pd.DataFrame, regression: Regression) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The design matrix for `rows`, one per sequence, and a description of its columns.

    A missing value stands at the centre, so that no subject is lost and models stay comparable.
    """
    columns: dict[Column, pd.Series] = {}
    for name in regression.covariates:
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
            column = Column(name, name, f"one sd ({people.std():.4g}) above the mean", missing=missing)
            columns[column] = ((values.astype(float) - people.mean()) / people.std()).fillna(0)
            continue
        levels = natsorted(people.unique())
        reference = regression.reference.get(name, levels[0])
        if reference not in levels:
            raise InputError(f"'{name}' has no level '{reference}'. Choose from: {', '.join(levels)}.")
        for level in (level for level in levels if level != reference):
            # Conditions are centred, so that groups are compared at the average condition.
            baseline = -1 / len(levels) if name == "condition" else 0
            centre = 0 if name == "condition" else (people == level).mean()
            column = Column(f"{name}={level}", name, f"{level} minus {reference}", baseline, missing)
            columns[column] = ((values == level).astype(float) + baseline).where(values.notna(), centre)
    matrix = pd.DataFrame({column.name: values for column, values in columns.items()}, index=rows.index)
    return matrix, pd.DataFrame(map(asdict, columns), columns=list(Column.__annotations__))
