"""A study's one selected model, from the population fits of all its candidates."""

import numpy as np
import pandas as pd

from trialwise.analysis.choice import ERRORS, choose, standing
from trialwise.core.model import Model
from trialwise.core.nesting import duplicates
from trialwise.inference.agent import Agent
from trialwise.inference.em.mixture import mix
from trialwise.inference.em.mode import Search
from trialwise.inference.em.people import new_person
from trialwise.inference.separate import by_chance
from trialwise.inference.settings import Assumptions
from trialwise.inference.structure import Structure


def model_choice(
    models: list[Model], trials: pd.DataFrame, assumptions: Assumptions, stated: str | None = None
) -> pd.DataFrame:
    """Chance is listed and never selected, since the analyses that follow need parameters."""
    copies, scores, settled = duplicates(models), {}, {"chance": True}
    for model in models:
        if model.name not in copies or model.name == stated:
            search = Search(Structure(Agent(model, trials), assumptions=assumptions)).run().sharpened()
            scores[model.name], settled[model.name] = new_person(search), search.settled
    table, sizes = pd.DataFrame(scores), {model.name: len(model.ranges) for model in models} | {"chance": 0}
    chosen = stated or choose(table, sizes)
    table["chance"] = search.structure.by_subject(by_chance(models[0], trials))
    found = standing(table, chosen, pd.Series(settled))
    names = found["model"]
    return found.assign(n_parameters=names.map(sizes), selected=names == chosen, converged=names.map(settled))


def decision(choice: pd.DataFrame, stated: bool) -> pd.DataFrame:
    """The last row of `selection_steps`."""
    chosen, learners = choice.iloc[0], choice[choice["model"] != "chance"]
    account = (
        f"The config states the model {chosen['model']}."
        if stated
        else f"{chosen['model']} is the only candidate."
        if len(learners) == 1
        else f"Of {len(learners)} models, {chosen['model']} is the simplest whose score for a new person is"
        f" within {ERRORS} standard errors of the best."
    )
    if len(better := choice["model"][choice["new_person_diff"] > ERRORS * choice["new_person_se"]]):
        account += f" {better.iloc[0]} predicts a new person clearly better."
    if alike := chosen["indistinguishable_from"]:
        account += f" These data cannot tell it from {alike}."
    if chosen["undecided"]:
        account += " The comparison is undecided, since the fit of a leading model did not converge."
    row = {
        "comparison": "The choice of a model",
        "chosen": chosen["model"],
        "decided": not chosen["undecided"],
    }
    return pd.DataFrame([row | {"account": account}])


def model_shares(models: list[Model], trials: pd.DataFrame, assumptions: Assumptions) -> pd.DataFrame:
    """Each subject's probability of each model, and the model's share of the population."""
    structures = [Structure(Agent(model, trials), assumptions=assumptions) for model in models]
    found, ids = mix(structures), structures[0].ids
    return pd.DataFrame(
        {
            "subject": ids.repeat(len(models)),
            "model": [model.name for model in models] * len(ids),
            "probability": found.probabilities.ravel(),
            "share": np.tile(found.probabilities.mean(axis=0), len(ids)),
            "converged": found.converged,
        }
    )
