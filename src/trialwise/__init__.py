"""Reinforcement-learning analyses of learning tasks."""

from importlib import import_module
from typing import Any

HOMES = {
    "api": ["compare", "fit", "load", "log_likelihood", "mixture", "simulate"],
    "core.learner": ["Family", "Learner", "Parameter", "Switch"],
    "core.task": ["Task", "World"],
    "core.timeline": ["Category", "Choice", "Number"],
}
__all__ = [name for names in HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    # On demand, since every job imports this package and few need a sampler.
    for home, names in HOMES.items():
        if name in names:
            return getattr(import_module(f"trialwise.{home}"), name)
    raise AttributeError(f"module 'trialwise' has no attribute '{name}'")
