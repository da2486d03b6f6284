"""Fading values of sorting rules and, in parallel, of response keys (Steinke et al. 2020)."""

from typing import Any, NamedTuple

from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, where
from trialwise.models.compiled.memory import anywhere, matters, narrow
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
def key_value(p: Slots, state: Any, trial: Trial, rule: int) -> Any:
    """The value of the key that a rule points to, and 1 over the number of rules that point to it."""
    rules, keys = learnt(p, state)
    key, total, share = trial.stimulus[rule], rules[rule], 1.0
    second, third = (rule + 1) % 3, (rule + 2) % 3
    if anywhere((trial.stimulus[second] - key) * (trial.stimulus[third] - key) == 0):
        count = 1.0
        for other in (second, third):
            total += where(trial.stimulus[other] == key, rules[other], 0.0)
            count += where(trial.stimulus[other] == key, 1.0, 0.0)
        share = 1 / count
        total *= share
    if uses_responses(p):
        total += where(key < 2, where(key == 0, keys[0], keys[1]), where(key == 2, keys[2], keys[3]))
    return total, share


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    # Each rule speaks for its key, in proportion, so that a key that several share counts once.
    first, total = key_value(p, state, trial, 0)
    chosen = where(trial.stimulus[0] == option, total, 0.0)
    for k in range(1, 3):
        own, share = key_value(p, state, trial, k)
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
    outcome, expected = 2 * reward - 1, 0.0
    for k in range(3):
        expected = where(trial.stimulus[k] == choice, key_value(p, state, trial, k)[0], expected)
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
