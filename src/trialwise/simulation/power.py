"""The chance of detecting a stated group difference, by numbers of subjects and trials."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from trialwise.core.columns import SEQUENCE
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import fit_model
from trialwise.simulation.designs import stack
from trialwise.simulation.population import draw
from trialwise.simulation.settings import Power


def experiment(model: Model, trials: pd.DataFrame, settings: Power, rng: np.random.Generator) -> pd.DataFrame:
    """One replicate at the largest size. Smaller designs use its first subjects and trials."""
    most, longest = max(settings.subjects), max(settings.trials)
    sequences = list(trials.groupby(SEQUENCE).indices.values())
    rows = {
        str(i): trials.iloc[np.resize(sequences[rng.integers(len(sequences))], longest)]
        for i in range(2 * most)
    }
    agent = Agent(model, stack(rows).assign(trial=np.tile(np.arange(longest), 2 * most)))
    model = agent.model
    theta = draw(model, settings.parameters, 2 * most, rng)
    theta[most:] += [settings.difference.get(name, 0) for name in model.parameters]
    played = agent.play(theta.clip(model.low, model.low + model.width), rng)
    results = []
    for length in settings.trials:
        fits = (
            fit_model(model, played[played["trial"] < length], None).set_index("subject").reindex(list(rows))
        )
        for size, name in product(settings.subjects, settings.difference):
            p = mannwhitneyu(
                fits[name].iloc[:size], fits[name].iloc[most : most + size], nan_policy="omit"
            ).pvalue
            results.append((name, settings.difference[name], size, length, p < settings.level))
    return pd.DataFrame(
        results, columns=["parameter", "difference", "subjects_per_group", "trials", "detected"]
    )
