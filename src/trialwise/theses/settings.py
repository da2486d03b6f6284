"""What a study must be for the card-sorting thesis's simulations to run on it."""

from collections.abc import Container

from trialwise.core.model import Model

TASK, MODEL = "bandit", "single_rate"
NAVON_TASK = "wcst"
"""The task whose PsyToolkit export comes with the Navon task."""


def check_thesis_simulations(simulated: Model | None, fitted: Container[str]) -> None:
    if not (simulated and (simulated.task.name, simulated.name) == (TASK, MODEL) and MODEL in fitted):
        raise ValueError(f"thesis_simulations needs a {TASK} that is simulated and fitted with {MODEL}")
