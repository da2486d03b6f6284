"""Test-retest reliability, from sessions that were fitted separately."""

import numpy as np
import pandas as pd
from scipy import stats

from trialwise.analysis.groups import measures
from trialwise.analysis.ties import tied
from trialwise.core.model import Model
from trialwise.core.task import Task
from trialwise.inference.separate import fit_model

FEWEST = 5
COLUMNS = ["measure", "n", "icc", "r", "r_low", "r_high", "spearman"]


def icc(pairs: np.ndarray) -> float:
    """Two-way, absolute agreement, single measure: ICC(A,1)."""
    count, change = len(pairs), pairs[:, 0] - pairs[:, 1]
    between, sessions, error = (
        2 * pairs.mean(axis=1).var(ddof=1),
        count * change.mean() ** 2 / 2,
        change.var(ddof=1) / 2,
    )
    return (between - error) / (between + error + 2 * (sessions - error) / count)


def reliability(values: pd.DataFrame) -> pd.DataFrame:
    """`values` has a row per subject and session. Each subject's first two sessions are compared."""
    visit, subject = values.groupby("subject").cumcount(), values.index.get_level_values("subject")
    rows = []
    for measure, column in values.items():
        pairs = column.groupby([subject, visit.to_numpy()]).first().unstack().reindex(columns=[0, 1]).dropna()
        if len(pairs) >= FEWEST and pairs.std().min() > 1e-12:
            pearson = stats.pearsonr(pairs[0], pairs[1])
            rank = stats.spearmanr(tied(pairs[0]), tied(pairs[1])).statistic
            rows.append(
                [
                    measure,
                    len(pairs),
                    icc(pairs.to_numpy()),
                    pearson.statistic,
                    *pearson.confidence_interval(0.9),
                    rank,
                ]
            )
    return pd.DataFrame(rows, columns=COLUMNS)


def retest(task: Task, trials: pd.DataFrame, models: list[Model], fits: pd.DataFrame | None) -> pd.DataFrame:
    """Of behaviour and of maximum-likelihood estimates, since a hierarchy ties the sessions together.

    Models that are not among `fits` are fitted here.
    """
    scored = trials[trials["scored"]]
    twice = trials[trials["subject"].map(scored.groupby("subject")["session"].nunique()) > 1]
    if twice.empty:
        return pd.DataFrame(columns=["model", *COLUMNS])
    tables = {"none": reliability(measures(task, twice, None, None))}
    fitted = {} if fits is None else dict(list(fits.groupby("model")))
    for model in models:
        own = fitted[model.name] if model.name in fitted else fit_model(model, twice, None)
        tables[model.name] = reliability(own.set_index(["subject", "session"])[model.parameters])
    return pd.concat(tables, names=["model"]).reset_index("model")
