"""How often does each criterion pick the model that made the data?"""

import numpy as np
import pandas as pd

from trialwise.analysis.candidates import model_choice
from trialwise.analysis.settings import CRITERIA
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import fit_models
from trialwise.inference.settings import Assumptions
from trialwise.inference.structure import Structure
from trialwise.simulation.recovery import likeliest_population


def recover_models(
    models: list[Model],
    trials: pd.DataFrame,
    assumptions: Assumptions,
    fitted: bool,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """One cohort from each model: each subject's best model by each criterion, and the cohort's selected one.

    Agents come from the model's `fitted` population, or else have values drawn evenly from the ranges.
    """
    tables, learners = [], [model for model in models if model.ranges]
    for agent in (Agent(model, trials) for model in models):
        model = agent.model
        if fitted and model.ranges:
            structure = Structure(agent, assumptions=assumptions)
            theta = structure.new_people(likeliest_population(structure), rng)
        else:
            theta = model.low + model.width * rng.random((len(agent.lengths), len(model.ranges)))
        played = agent.play(theta, rng)
        if model.ranges:
            chosen = model_choice(learners, played, assumptions)["model"][:1]
            tables.append(pd.DataFrame({"criterion": "new_person", "picked": chosen, "true": model.name}))
        scores = fit_models(models, played, rng).groupby(["subject", "model"], sort=False)[CRITERIA].sum()
        picked = pd.DataFrame(
            {criterion: scores[criterion].unstack().idxmax(axis=1) for criterion in CRITERIA}
        )
        tables.append(picked.melt(var_name="criterion", value_name="picked").assign(true=model.name))
    return pd.concat(tables, ignore_index=True)
