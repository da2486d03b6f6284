"""The delta rule with a softmax over sorting rules, or over a bandit's arms."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trialwise.models.catalogue import Model
from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, where
from trialwise.models.compiled.memory import narrow
from trialwise.tasks.columns import KEYS, option_count


class Slots(NamedTuple):
    alpha_pos: Any
    alpha_neg: Any
    beta: Any
    bias_colour: Any
    bias_shape: Any


def encode(trials: pd.DataFrame, model: Model) -> np.ndarray:
    """The option that each rule points to. A bandit's arm is a rule that always points to itself."""
    if KEYS[0] in trials:
        return trials[KEYS].to_numpy(int) - 1
    return np.tile(np.arange(option_count(trials)), (len(trials), 1))


@step
def learnt(p: Slots, state: Any) -> Any:
    return narrow(state, 0, p.alpha_pos + p.alpha_neg)


@step
def start(p: Slots, state: Any, trial: Trial) -> None:
    q = learnt(p, state)
    for k in range(trial.features):
        q[k] = 1 / trial.features


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    # Weights are relative to the first rule's, which saves one exponential.
    chosen, total = where(trial.stimulus[0] == option, 1.0, 0.0), 1.0
    q = learnt(p, state)
    first = q[0] + p.bias_colour
    for k in range(1, trial.features):
        weight = exp(p.beta * ((q[k] + p.bias_shape if k == 1 else q[k]) - first))
        chosen += where(trial.stimulus[k] == option, weight, 0.0)
        total += weight
    return chosen / total


@step
def learn(p: Slots, state: Any, trial: Trial, choice: Any, reward: Any) -> Any:
    q, rate = learnt(p, state), where(reward > 0, p.alpha_pos, p.alpha_neg)
    expected = count = 0.0
    for k in range(trial.features):
        used = where(trial.stimulus[k] == choice, 1.0, 0.0)
        expected += used * q[k]
        count += used
        q[k] += rate * (used * (reward - q[k]))
    return expected / count, reward - expected / count


@step
def value(p: Slots, state: Any, trial: Trial, k: int) -> Any:
    return learnt(p, state)[min(k, trial.features - 1)]
