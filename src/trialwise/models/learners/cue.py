"""Weather prediction: values of two answers for each bit, which is a set of cues."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trialwise.models.catalogue import Model
from trialwise.models.compiled.jit import step
from trialwise.models.compiled.kernels import Trial
from trialwise.models.compiled.lanes import exp, where
from trialwise.models.compiled.memory import largest, matters, narrow

SETS = 16  # a set of cues is a four-bit number
# Fields of the stimulus: number of active bits, 1 / learning weight, whose previous answer counts, the bits.
COUNT, SHARE, CONTEXT, BITS = 0, 1, 2, 3


class Slots(NamedTuple):
    alpha_pos: Any
    alpha_neg: Any
    beta_pos: Any
    beta_neg: Any
    ramp: Any
    decay: Any
    repeat: Any
    q0: Any
    bias: Any
    memory_alpha: Any
    memory_retain: Any
    memory_weight: Any


def encode(trials: pd.DataFrame, model: Model) -> np.ndarray:
    table = np.zeros((16, BITS + 15), int)
    for pattern in range(1, 16):
        bits = [bit for bit in range(1, 16) if bit & pattern == bit]
        if model.type == 3:
            bits = [pattern]
        elif model.type in (4, 5):
            bits = [bit for bit in bits if bit.bit_count() == 1]
        share = len(bits) if model.type in (2, 5) else 1
        table[pattern, : BITS + len(bits)] = [len(bits), share, pattern * model.repeat_by_pattern, *bits]
    patterns = trials["pattern"].to_numpy(int)
    return table[patterns, : BITS + (15 if 15 in patterns else 7)]


class State(NamedTuple):
    q: Any
    w: Any
    """Like `q` by set and answer, for the forgetting system."""
    previous: Any


@step
def learnt(p: Slots, state: Any) -> State:
    return State(
        narrow(state, 0, p.alpha_pos + p.alpha_neg + p.decay + p.q0),
        narrow(state, 2 * SETS, p.memory_alpha + p.memory_retain + p.decay),
        narrow(state, 4 * SETS, 0),
    )


@step
def start(p: Slots, state: Any, trial: Trial) -> None:
    q, w, previous = learnt(p, state)
    for i in range(2 * SETS):
        q[i], w[i], previous[i // 2] = p.q0, 0.0, 0.0


@step
def mean_values(system: Any, trial: Trial) -> Any:
    first = second = 0.0
    count = trial.stimulus[COUNT]
    for i in range(largest(count)):
        place, weight = 2 * trial.stimulus[BITS + i], where(count > i, 1 / count, 0.0)
        first += weight * system[place]
        second += weight * system[place + 1]
    return first, second


@step
def values(p: Slots, state: Any, trial: Trial) -> Any:
    first, second = mean_values(learnt(p, state).q, trial)
    if matters(p.memory_weight):
        recent_first, recent_second = mean_values(learnt(p, state).w, trial)
        first += p.memory_weight * (recent_first - first)
        second += p.memory_weight * (recent_second - second)
    return first + p.bias, second


@step
def probability(p: Slots, state: Any, trial: Trial, option: Any) -> Any:
    first, second = values(p, state, trial)
    lead = (
        where(second > 0, p.beta_pos, p.beta_neg) * second - where(first > 0, p.beta_pos, p.beta_neg) * first
    )
    lead *= 1 + p.ramp * trial.number
    if matters(p.repeat):
        lead += p.repeat * learnt(p, state).previous[trial.stimulus[CONTEXT]]
    lead *= 2 * option - 1
    odds = exp(where(lead < 0, lead, -lead))  # of the less likely answer, so that it cannot overflow
    return where(lead < 0, odds, 1.0) / (1 + odds)


@step
def update(system: Any, trial: Trial, choice: Any, outcome: Any, rate_pos: Any, rate_neg: Any) -> None:
    for i in range(largest(trial.stimulus[COUNT])):
        place = choice + 2 * trial.stimulus[BITS + i]  # lanes with fewer bits write to the unused empty set
        old = system[place]
        system[place] = old + where(outcome > old, rate_pos, rate_neg) * (outcome - old)


@step
def learn(p: Slots, state: Any, trial: Trial, choice: Any, reward: Any) -> Any:
    first, second = values(p, state, trial)
    q, w, previous = learnt(p, state)
    outcome, expected = 2 * reward - 1, where(choice > 0, second, first)
    weight = 1 / trial.stimulus[SHARE]
    if matters(p.decay):
        weight *= exp(-p.decay * trial.number)
    update(q, trial, choice, outcome, weight * p.alpha_pos, weight * p.alpha_neg)
    if matters(p.memory_weight):
        update(w, trial, choice, outcome, weight * p.memory_alpha, weight * p.memory_alpha)
        for i in range(2 * SETS):
            w[i] *= p.memory_retain
    if matters(p.repeat):
        previous[trial.stimulus[CONTEXT]] = 2 * choice - 1
    return expected, outcome - expected


@step
def value(p: Slots, state: Any, trial: Trial, k: int) -> Any:
    return values(p, state, trial)[k]
