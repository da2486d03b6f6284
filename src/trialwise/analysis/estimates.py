"""The estimates that are compared between groups and conditions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trialwise.analysis.groups import behaviour, measures
from trialwise.analysis.settings import Groups
from trialwise.inference.agent import Agent
from trialwise.inference.design import sequence_rows
from trialwise.inference.em.mode import Search
from trialwise.inference.em.people import deviations, recoverability
from trialwise.inference.link import phi_approx, phi_approx_slope
from trialwise.inference.separate import fit_model
from trialwise.inference.settings import Assumptions, Regression
from trialwise.inference.structure import Structure


class Estimates(NamedTuple):
    values: pd.DataFrame
    """A row per sequence: its behaviour and its parameters."""
    recoverability: pd.Series
    converged: bool


def adjusted(search: Search, cells: np.ndarray) -> pd.DataFrame:
    """Values whose mean in a cell estimates its median person's, and whose spread gives that mean's error.

    They lie on the tangent to the link, since a curve would turn a difference in noise into one in the mean.
    """
    structure, model, found = search.structure, search.structure.agent.model, search.best
    eta = pd.DataFrame(found.centres + deviations(search, cells), columns=model.parameters)
    centre = eta.groupby(cells).transform("mean").clip(-4, 4)
    typical = structure.natural(centre)
    away = model.width * phi_approx_slope(centre, phi_approx(centre)) * (eta - centre)
    table = typical + away
    table.insert(0, "likelihood_per_trial", np.exp(found.log_lik / structure.agent.lengths))
    for a, b in model.learner.products:
        if {a, b} <= set(model.parameters):
            table[f"{a}*{b}"] = table[a] * table[b] - away[a] * away[b]
    return table.set_axis(pd.MultiIndex.from_frame(structure.agent.sequences))


def estimate(
    agent: Agent, trials: pd.DataFrame, subjects: pd.DataFrame, assumptions: Assumptions, settings: Groups
) -> Estimates:
    """Sessions are fitted as if by different people. The tests then pair or average them."""
    model, rows = agent.model, sequence_rows(agent.trials, subjects)
    factors = [name for name in rows.filter(["group", "condition"]) if rows[name].nunique() > 1]
    regression = Regression(model=model.name, covariates=factors)
    search = Search(Structure(agent, subjects, regression, assumptions, apart=True)).run().sharpened()
    if settings.estimate == "maximum_likelihood":
        values = measures(model.task, trials, model, fit_model(model, trials, None))
    else:
        cells = rows.groupby(factors, dropna=False).ngroup().to_numpy() if factors else np.zeros(len(rows))
        values = behaviour(model.task, trials).drop(columns=model.parameters, errors="ignore")
        values = values.join(adjusted(search, cells))
    return Estimates(values, pd.Series(recoverability(search), model.parameters), search.settled)


def marked(tests: pd.DataFrame, estimates: Estimates, least: float) -> pd.DataFrame:
    """Says which tests concern a parameter that is poorly recovered, or a fit that did not converge."""
    own = [estimates.recoverability.get(measure.split()[0], np.nan) for measure in tests["measure"]]
    modelled = tests["measure"].str.split(r"[ *]").str[0].isin(estimates.recoverability.index)
    table = tests.assign(recoverability=pd.Series(own, tests.index, float))
    return table.assign(
        poorly_recovered=table["recoverability"] < least, converged=estimates.converged | ~modelled
    )
