"""Attention to the three dimensions, shifted by feedback (Bishara et al. 2010)."""

from typing import Any, NamedTuple

from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, log, where
from trialwise.models.learners.delta import encode, learnt, start, value

__all__ = ["Slots", "encode", "learn", "probability", "start", "value"]


class Slots(NamedTuple):
    alpha_pos: Any
    alpha_neg: Any
    consistency: Any


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    attention = learnt(p, state)
    # Weights are relative to the first dimension's, which saves a power.
    chosen, total = where(trial.stimulus[0] == option, 1.0, 0.0), 1.0
    for k in range(1, 3):
        weight = exp(p.consistency * log(attention[k] / attention[0]))
        chosen += where(trial.stimulus[k] == option, weight, 0.0)
        total += weight
    return chosen / total


@step
def learn(p: Slots, state: Any, trial: Trial, choice: Any, reward: Any) -> Any:
    attention = learnt(p, state)
    expected = total = 0.0
    for k in range(3):
        matched = where(trial.stimulus[k] == choice, 1.0, 0.0)
        expected += matched * attention[k]
        total += where(matched == reward, attention[k], 0.0)
    # An error on a key that matches every dimension supports none of them, so attention stays.
    rate = where(total > 0, where(reward > 0, p.alpha_pos, p.alpha_neg), 0.0)
    others, bonus = 0.9997 * (1 - rate), where(total > 0, 0.9997 * rate / total, 0.0)
    for k in range(3):
        matched = where(trial.stimulus[k] == choice, 1.0, 0.0)
        attention[k] = attention[k] * (others + where(matched == reward, bonus, 0.0)) + 0.0001
    return expected, reward - expected
