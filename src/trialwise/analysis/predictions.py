"""What one model's maximum-likelihood fits predict, and how sharply they are determined."""

from itertools import combinations

import numpy as np
import pandas as pd

from trialwise.analysis.learning import by_subject, curve
from trialwise.core.columns import groups_of
from trialwise.inference.agent import Agent
from trialwise.inference.optimum import curvature

SIDE = 40


def predicted_accuracy(agent: Agent, trace: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    """Observed accuracy by scored trial, beside the model's expectation where the task knows it."""
    trials, probabilities = agent.trials, trace.filter(regex=r"^probability_\d").to_numpy()
    observed, expected = agent.model.task.accurate(trials), agent.model.task.expected(trials)
    sources = {"observed": observed}
    if expected is not None:
        sources["predicted"] = pd.Series(np.sum(probabilities * expected, axis=1)).where(observed.notna())
    return pd.concat(
        curve(by_subject(x, trials, 1), groups_of(subjects)).assign(source=name)
        for name, x in sources.items()
    )


def likelihood_surface(agent: Agent, theta: np.ndarray) -> pd.DataFrame:
    """For the sequence with the median fit: each pair of parameters, with the others held at the optimum."""
    model, heights = agent.model, agent.log_likelihood(theta)
    typical = np.argsort(heights / agent.lengths)[len(heights) // 2]
    single, best, tables = agent.only(typical), theta[typical], []
    hessian = curvature(single, best[None])[0]
    # Scaled to the estimate, so that a small rate's surface is not lost in a corner of its range.
    reach = np.maximum(3 * np.abs(best), model.width / 10)
    axes = np.linspace(
        np.maximum(best - reach, model.low), np.minimum(best + reach, model.low + model.width), SIDE
    ).T
    for i, j in list(combinations(range(len(best)), 2))[:6]:
        points = np.tile(best, (SIDE**2, 1))
        points[:, i], points[:, j] = (grid.ravel() for grid in np.meshgrid(axes[i], axes[j]))
        drop = single.log_likelihood(points[:, None])[:, 0] - heights[typical]
        names = {
            "first": model.parameters[i],
            "second": model.parameters[j],
            "best_x": best[i],
            "best_y": best[j],
            "curvature_xx": hessian[i, i],
            "curvature_xy": hessian[i, j],
            "curvature_yy": hessian[j, j],
        }
        tables.append(pd.DataFrame(names | {"x": points[:, i], "y": points[:, j], "log_lik": drop}))
    return pd.concat(tables) if tables else pd.DataFrame(columns=["first", "second"])
