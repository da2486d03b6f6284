"""Reinforcement-learning analyses of card-sorting, weather-prediction and bandit data."""

from importlib import import_module
from typing import Any

__all__ = ["compare", "fit", "load", "simulate"]


def __getattr__(name: str) -> Any:
    # On demand, since every job imports this package and few need a sampler.
    if name in __all__:
        return getattr(import_module("trialwise.api"), name)
    raise AttributeError(f"module 'trialwise' has no attribute '{name}'")
