"""A simulated study: agents with known parameters play the task."""

import numpy as np
import pandas as pd

from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.simulation.designs import stack, unplayed
from trialwise.simulation.population import draw
from trialwise.simulation.settings import SIMULATED_ID, Simulated


def simulate_cohort(
    model: Model, settings: Simulated, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials, and each subject's group and true parameters."""
    shared = unplayed(model.task, settings, rng)
    model = model.on(model.task.inputs(shared.assign(subject="")).design)
    theta = np.vstack(
        [draw(model, group.parameters, group.subjects, rng) for group in settings.groups.values()]
    )
    truth = pd.DataFrame(theta, columns=model.parameters)
    truth.insert(0, "group", [name for name, group in settings.groups.items() for _ in range(group.subjects)])
    truth.insert(0, "subject", [f"{SIMULATED_ID}{number:04d}" for number in truth.index + 1])
    trials = stack(
        {
            who: shared if settings.shared_sequence else unplayed(model.task, settings, rng)
            for who in truth["subject"]
        }
    )
    missed = rng.random((len(truth), settings.trials)) < settings.missed
    missed[missed.all(axis=1), 0] = False
    missed &= all(getattr(field, "no_response", None) is None for field in model.task.timeline)
    trials["scored"] = ~missed.ravel()
    played = Agent(model, trials).play(theta, rng).set_axis(trials.index[trials["scored"]])
    # A missed trial has no choice and no outcome, and shows the stimuli that were planned for it.
    names = [field.name for field in model.task.timeline]
    outcomes = [f.name for f in model.task.timeline[names.index("choice") :] if not f.hidden]
    whole = played.combine_first(trials.drop(columns=outcomes, errors="ignore"))
    counts = dict.fromkeys(played.select_dtypes("integer"), "Int64")
    return whole[played.columns].astype(counts), truth
