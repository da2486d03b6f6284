"""A simulated study: agents with known parameters play the task."""

import numpy as np
import pandas as pd

from trialwise.models.agent import Agent
from trialwise.models.catalogue import Model
from trialwise.simulation.population import draw
from trialwise.simulation.settings import Simulated
from trialwise.tasks.designs import design, stack


def simulate_cohort(
    task: str, model: Model, settings: Simulated, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials, and each subject's group and true parameters."""
    theta = np.vstack(
        [draw(model, group.parameters, group.subjects, rng) for group in settings.groups.values()]
    )
    truth = pd.DataFrame(theta, columns=model.parameters)
    truth.insert(0, "group", [name for name, group in settings.groups.items() for _ in range(group.subjects)])
    truth.insert(0, "subject", [f"simulated-{number:04d}" for number in truth.index + 1])

    def sequence() -> pd.DataFrame:
        return design(task, settings.trials, settings.payoffs, rng)

    shared = sequence()
    trials = stack(
        {subject: shared if settings.shared_sequence else sequence() for subject in truth["subject"]}
    )
    missed = rng.random((len(truth), settings.trials)) < settings.missed
    missed[missed.all(axis=1), 0] = False
    trials["scored"] = ~missed.ravel()
    played = Agent(model, trials).play(theta, rng).set_axis(trials.index[trials["scored"]])
    return trials.assign(**{name: played[name].astype("Int64") for name in ("choice", "reward")}), truth
