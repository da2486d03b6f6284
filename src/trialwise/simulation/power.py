"""The chance that the report's own test finds a stated group difference, by subjects and trials."""

from itertools import product

import numpy as np
import pandas as pd

from trialwise.analysis.estimates import estimate
from trialwise.analysis.groups import group_tests
from trialwise.analysis.settings import Groups
from trialwise.core.columns import SEQUENCE
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions
from trialwise.simulation.designs import stack
from trialwise.simulation.population import draw
from trialwise.simulation.settings import Power


def experiment(
    model: Model,
    trials: pd.DataFrame,
    settings: Power,
    rng: np.random.Generator,
    assumptions: Assumptions = Assumptions(),
    groups: Groups = Groups(),
) -> pd.DataFrame:
    """One replicate at the largest size. Smaller designs use its first subjects and trials."""
    most, longest = max(settings.subjects), max(settings.trials)
    sequences = list(trials.groupby(SEQUENCE).indices.values())
    rows = {
        str(i): trials.iloc[np.resize(sequences[rng.integers(len(sequences))], longest)]
        for i in range(2 * most)
    }
    design = stack(rows).assign(trial=np.tile(np.arange(longest), 2 * most), session="1")
    agent = Agent(model, design.drop(columns="condition", errors="ignore"))
    model = agent.model
    theta = draw(model, settings.parameters, 2 * most, rng)
    theta[most:] += [settings.difference.get(name, 0) for name in model.parameters]
    played = agent.play(theta.clip(model.low, model.low + model.width), rng)
    subjects = pd.DataFrame({"subject": list(rows), "group": np.repeat(["first", "second"], most)})
    two_sided, results = groups.model_copy(update={"directions": {}}), []
    for size, length in product(settings.subjects, settings.trials):
        people = subjects.groupby("group").head(size)
        own = played[(played["trial"] < length) & played["subject"].isin(people["subject"])]
        values = estimate(Agent(model, own), own, people, assumptions, groups).values
        tests = group_tests(values, people.set_index("subject")["group"], None, two_sided)
        p = tests[tests["kind"] == "groups"].set_index("measure")["rank_p_holm"]
        results += [
            (name, x, size, length, p[name] < settings.level) for name, x in settings.difference.items()
        ]
    return pd.DataFrame(
        results, columns=["parameter", "difference", "subjects_per_group", "trials", "detected"]
    )
