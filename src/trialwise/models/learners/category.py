"""Fading values of sorting rules and, in parallel, of response keys (Steinke et al. 2020)."""

from typing import Any, NamedTuple

from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, where
from trialwise.models.compiled.memory import matters
from trialwise.models.learners.delta import encode, value

__all__ = ["Slots", "encode", "learn", "probability", "start", "value"]

RESPONSES = 3  # the state holds three rules' values, then four keys'


class Slots(NamedTuple):
    alpha_pos: Any
    alpha_neg: Any
    retain: Any
    beta: Any
    response_alpha_pos: Any
    response_alpha_neg: Any
    response_retain: Any


@step
def start(p: Slots, state: Any, trial: Trial) -> None:
    for i in range(RESPONSES + 4):
        state[i] = 0.0


@step
def key_value(state: Any, trial: Trial, key: Any) -> Any:
    """The key's value, and the number of rules that point to it."""
    rules = count = response = 0.0
    for k in range(3):
        rules += where(trial.stimulus[k] == key, state[k], 0.0)
        count += where(trial.stimulus[k] == key, 1.0, 0.0)
    for j in range(4):
        response = where(key == j, state[RESPONSES + j], response)
    return rules / count + response, count


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    chosen, available = key_value(state, trial, option)
    total = 0.0
    for k in range(3):
        rival, count = key_value(state, trial, trial.stimulus[k])
        total += exp(p.beta * (rival - chosen)) / count  # a key that several rules share counts once
    return where(available > 0, 1 / total, 0.0)


@step
def learn(p: Slots, state: Any, trial: Trial, choice: Any, reward: Any) -> Any:
    outcome, expected = 2 * reward - 1, key_value(state, trial, choice)[0]
    rate = where(reward > 0, p.alpha_pos, p.alpha_neg)
    for k in range(3):
        kept = state[k] * p.retain
        state[k] = where(trial.stimulus[k] == choice, kept + rate * (outcome - kept), kept)
    if matters(p.response_alpha_pos) or matters(p.response_alpha_neg):
        rate = where(reward > 0, p.response_alpha_pos, p.response_alpha_neg)
        for j in range(4):
            kept = state[RESPONSES + j] * p.response_retain
            state[RESPONSES + j] = where(choice == j, kept + rate * (outcome - kept), kept)
    return expected, outcome - expected
