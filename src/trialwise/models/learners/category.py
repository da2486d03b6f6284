"""Fading values of sorting rules and, in parallel, of response keys (Steinke et al. 2020)."""

from typing import Any, NamedTuple

from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, where
from trialwise.models.compiled.memory import matters, narrow
from trialwise.models.learners.delta import encode

__all__ = ["Slots", "encode", "learn", "probability", "start", "value"]


class Slots(NamedTuple):
    alpha_pos: Any
    alpha_neg: Any
    retain: Any
    beta: Any
    response_alpha_pos: Any
    response_alpha_neg: Any
    response_retain: Any


@step
def learnt(p: Slots, state: Any) -> Any:
    """The values of the three rules, and of the four keys."""
    return (
        narrow(state, 0, p.alpha_pos + p.alpha_neg + p.retain),
        narrow(state, 3, p.response_alpha_pos + p.response_alpha_neg + p.response_retain),
    )


@step
def start(p: Slots, state: Any, trial: Trial) -> None:
    rules, keys = learnt(p, state)
    for k in range(3):
        rules[k] = 0.0
    for j in range(4):
        keys[j] = 0.0


@step
def uses_responses(p: Slots) -> bool:
    return matters(p.response_alpha_pos) or matters(p.response_alpha_neg)


@step
def key_value(p: Slots, state: Any, trial: Trial, key: Any) -> Any:
    """The key's value, and 1 over the number of rules that point to it."""
    rules, keys = learnt(p, state)
    count = 0.0
    for k in range(3):
        count += where(trial.stimulus[k] == key, 1.0, 0.0)
    share, total = 1 / count, 0.0
    for k in range(3):
        total += where(trial.stimulus[k] == key, share, 0.0) * rules[k]
    if uses_responses(p):
        for j in range(4):
            total += where(key == j, 1.0, 0.0) * keys[j]
    return total, share


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    # Each rule speaks for its key, in proportion, so that a key that several share counts once.
    first, total = key_value(p, state, trial, trial.stimulus[0])
    chosen = where(trial.stimulus[0] == option, total, 0.0)
    for k in range(1, 3):
        own, share = key_value(p, state, trial, trial.stimulus[k])
        weight = share * exp(p.beta * (own - first))
        chosen += where(trial.stimulus[k] == option, weight, 0.0)
        total += weight
    return chosen / total


@step
def fade_and_learn(old: Any, used: Any, retain: Any, rate: Any, outcome: Any) -> Any:
    # Arranged so that the products of parameters are shared between the values of one trial.
    return old * where(used, retain * (1 - rate), retain) + where(used, 1.0, 0.0) * (rate * outcome)


@step
def learn(p: Slots, state: Any, trial: Trial, choice: Any, reward: Any) -> Any:
    rules, keys = learnt(p, state)
    outcome, expected = 2 * reward - 1, key_value(p, state, trial, choice)[0]
    rate = where(reward > 0, p.alpha_pos, p.alpha_neg)
    for k in range(3):
        rules[k] = fade_and_learn(rules[k], trial.stimulus[k] == choice, p.retain, rate, outcome)
    if uses_responses(p):
        key_rate = where(reward > 0, p.response_alpha_pos, p.response_alpha_neg)
        for j in range(4):
            keys[j] = fade_and_learn(keys[j], choice == j, p.response_retain, key_rate, outcome)
    return expected, outcome - expected


@step
def value(p: Slots, state: Any, trial: Trial, k: int) -> Any:
    return learnt(p, state)[0][min(k, 2)]
