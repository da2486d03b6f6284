"""How often does each criterion pick the model that made the data?"""

import numpy as np
import pandas as pd

from trialwise.analysis.settings import CRITERIA
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import estimates, fit_models


def recover_models(
    models: list[Model], trials: pd.DataFrame, fits: pd.DataFrame | None, rng: np.random.Generator
) -> pd.DataFrame:
    """One cohort from each model, and each subject's best model by each criterion.

    Agents take the estimates in `fits`, resampled; without those, values drawn evenly from the ranges.
    """
    tables = []
    for agent in (Agent(model, trials) for model in models):
        model = agent.model
        shape = len(agent.lengths), len(model.ranges)
        if fits is None:
            theta = model.low + model.width * rng.random(shape)
        else:
            theta = estimates(model, fits, agent.sequences)[rng.integers(shape[0], size=shape[0])]
        scores = (
            fit_models(models, agent.play(theta, rng), rng)
            .groupby(["subject", "model"], sort=False)[CRITERIA]
            .sum()
        )
        picked = pd.DataFrame(
            {criterion: scores[criterion].unstack().idxmax(axis=1) for criterion in CRITERIA}
        )
        tables.append(picked.melt(var_name="criterion", value_name="picked").assign(true=model.name))
    return pd.concat(tables, ignore_index=True)
