"""Test-retest reliability: of behaviour, and of the parameters themselves."""

import numpy as np
import pandas as pd
from scipy import stats

from trialwise.analysis.summaries import describe
from trialwise.analysis.ties import tied
from trialwise.core.columns import SEQUENCE
from trialwise.inference.agent import Agent
from trialwise.inference.design import design_factors, regressors, sequence_rows
from trialwise.inference.em.mode import Search
from trialwise.inference.em.posterior import approximate
from trialwise.inference.settings import Assumptions, Regression
from trialwise.inference.structure import Structure

FEWEST = 5
JOINT = ["measure", "n", "reliability", "q05", "q95", "low", "high", "converged"]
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


def joint(
    agent: Agent, subjects: pd.DataFrame, assumptions: Assumptions, level: float, rng: np.random.Generator
) -> pd.DataFrame:
    """From one fit of all sessions, in which groups, conditions and practice have effects of their own."""
    rows = sequence_rows(agent.trials, subjects)
    count = (rows.groupby("subject").size() > 1).sum()
    if count < FEWEST:
        return pd.DataFrame(columns=JOINT)
    regression = Regression(model=agent.model.name, covariates=design_factors(rows))
    structure = Structure(agent, subjects, regression, assumptions.model_copy(update={"sessions_vary": True}))
    populations, _, verdict = approximate(Search(structure).run(), rng)
    draws = np.stack([one.reliability for one in populations], axis=-1)
    table = describe(draws, False, level).rename(columns={"mean": "reliability"})
    return table.assign(measure=agent.model.parameters, n=count, converged=bool(verdict["converged"]))[JOINT]


def without_design(values: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Less what groups and conditions explain, which would pass for stability and for change."""
    factors = [name for name in design_factors(rows) if name != "session"]
    matrix = regressors(rows, Regression(model="", covariates=factors))[0].assign(intercept=1.0)
    x = matrix.set_axis(pd.MultiIndex.from_frame(rows[SEQUENCE]))

    def residuals(column: pd.Series) -> pd.Series:
        own, y = x.align(column.dropna().astype(float), join="inner", axis=0)
        return (y - own @ np.linalg.lstsq(own, y)[0]).reindex(column.index)

    return values.apply(residuals) if factors else values


def retest(
    agent: Agent,
    behaviour: pd.DataFrame,
    subjects: pd.DataFrame,
    assumptions: Assumptions,
    level: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    tables = {
        agent.model.name: joint(agent, subjects, assumptions, level, rng),
        "none": reliability(without_design(behaviour, sequence_rows(agent.trials, subjects))),
    }
    return pd.concat(tables, names=["model"]).reset_index("model")
