"""Which model? The simplest that predicts a new person about as well as the best one does."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

ERRORS = 2
"""A gap of more standard errors than this tells two models apart."""


def gaps(scores: pd.DataFrame, model: str) -> pd.DataFrame:
    """From subjects x models: how far each lies above `model`, with the standard error over subjects."""
    differences = scores.sub(scores[model], axis=0)
    total, error = differences.sum(), differences.std() * np.sqrt(len(scores))
    return pd.DataFrame(
        {"new_person_diff": total, "new_person_se": error, "apart": total.abs() > ERRORS * error}
    )


def choose(scores: pd.DataFrame, sizes: Mapping[str, int] | pd.Series) -> str:
    behind = gaps(scores, scores.sum().idxmax())
    return min(behind.index[~behind["apart"]], key=lambda name: (sizes[name], -scores[name].sum()))


def standing(scores: pd.DataFrame, chosen: str, sound: pd.Series) -> pd.DataFrame:
    """A row per model, the chosen one first. It is undecided if that or a close rival is not `sound`."""
    table = gaps(scores, chosen).assign(new_person=scores.sum()).sort_values("new_person", ascending=False)
    table = table.loc[[chosen, *table.index.drop(chosen)]]
    close = ~table.pop("apart")
    alike = pd.Series(chosen, table.index).where(close, "")
    alike[chosen] = ", ".join(table.index[close][1:])
    decided = sound[table.index[close | (table["new_person_diff"] > 0)]].all()
    return (
        table.assign(indistinguishable_from=alike, undecided=not decided).rename_axis("model").reset_index()
    )
