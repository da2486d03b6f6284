"""Sets the numbers printed in Wolpe (2022) beside those computed here."""

import numpy as np
import pandas as pd
import yaml

from trialwise.analysis.association import associate, is_category
from trialwise.core.columns import members
from trialwise.paths import ROOT


def look_up(table: pd.DataFrame, where: str, column: str) -> float:
    for key, value in (condition.split("=") for condition in where.split(";")):
        table = table[table[key] == value]
    return table[column].mean()  # of one row, or of one for each person


def agrees(printed: str, ours: float) -> bool:
    """To the printed number of decimals."""
    if printed.startswith("<"):
        return ours < max(float(printed[1:]), 0.005)
    return abs(ours - float(printed)) <= 0.5 * 10 ** -len(printed.partition(".")[2]) + 1e-9


def without_ties(subjects: pd.DataFrame, covariate: str, column: str) -> float:
    if covariate not in subjects or is_category(subjects[covariate]):
        return np.nan
    pairs = members(subjects)[[covariate, "wcst_accuracy"]].round(9).drop_duplicates()
    return associate(pairs[covariate], pairs["wcst_accuracy"], np.random.default_rng(0))[column]


def reproduce(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    printed = pd.read_csv(ROOT / "resources/wolpe2022_printed.csv", dtype=str)
    reasons = yaml.safe_load((ROOT / "resources/wolpe2022_differences.yaml").read_text(encoding="utf-8"))
    rows = printed.to_dict("records")
    ours = [look_up(tables[row["table"]], row["where"], row["column"]) for row in rows]
    same = pd.Series(map(agrees, printed["printed"], ours, strict=True))
    return printed[["item", "quantity", "printed"]].assign(
        ours=ours,
        agrees=same,
        ours_without_ties=[
            (
                without_ties(tables["subjects"], row["where"].partition("=")[2], row["column"])
                if row["difference"] == "ties"
                else np.nan
            )
            for row in rows
        ],
        explanation=printed["difference"].map(reasons).where(~same),
    )
