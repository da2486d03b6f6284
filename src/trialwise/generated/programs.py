"""A Stan program for each built-in learner, to be read. A fit prints its own, for its model and design."""

import numpy as np

from trialwise.core.catalogue import catalogue
from trialwise.core.learner import name_of
from trialwise.core.registry import Registry
from trialwise.inference.agent import Agent
from trialwise.inference.engines.cmdstan import source_of
from trialwise.simulation.designs import unplayed
from trialwise.simulation.settings import Simulated


def programs() -> dict[str, str]:
    """Each is for the first of its learner's largest models."""
    found = {}
    for task in (kind() for kind in Registry().tasks.values()):
        trials = unplayed(task, Simulated(format="simulated", trials=20), np.random.default_rng(0))
        for model in sorted(catalogue(task).values(), key=lambda model: -len(model.ranges)):
            if model.ranges and (path := f"stan/{task.name}_{name_of(model.learner)}.stan") not in found:
                found[path] = source_of([Agent(model, trials.assign(subject=""))])
    return found
