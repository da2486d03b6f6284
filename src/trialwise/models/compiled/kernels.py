"""The two loops over trials that every learner shares: one scores choices, one records or makes them.

`data` is indexed by block of sequences, trial, field (choice, reward, then the stimulus) and lane.
`theta` has one column per run. Runs cycle through the sequences, so a single call can score many
parameter values. `mapping @ theta + fixed` gives the learner's slots.
"""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from trialwise.models.compiled.jit import specialise, step
from trialwise.models.compiled.lanes import log, where
from trialwise.models.compiled.memory import anywhere, load, naming, parts, scratch, store
from trialwise.models.compiled.vector import WIDTH

# Replaced at compile time by `kernel`.
LEARNER: Any = None
NAMED: Any = None
TANGENTS = FEATURES = OPTIONS = 0
ROOM = 128


class Trial(NamedTuple):
    number: int
    stimulus: Any
    features: int
    options: int


@step
def fill_slots(slots: Any, mapping: np.ndarray, fixed: np.ndarray, theta: np.ndarray, run: int) -> None:
    for slot in range(len(fixed)):
        slots[slot] = fixed[slot]
        for j in range(len(theta)):
            slots[slot] += mapping[slot, j] * load(theta, (j, run))


def score(
    data: np.ndarray,
    lengths: np.ndarray,
    mapping: np.ndarray,
    fixed: np.ndarray,
    theta: np.ndarray,
    pointwise: np.ndarray,
) -> np.ndarray:
    """Each run's log-likelihood, and below it the gradient. Fills `pointwise` unless that is empty."""
    result = np.empty((1 + TANGENTS, theta.shape[1]))
    slots, state, stimulus = scratch(16, 0), scratch(ROOM, TANGENTS), scratch(FEATURES, 0)
    total = scratch(1, TANGENTS)
    for run in range(0, theta.shape[1], WIDTH):
        block = run // WIDTH % len(data)
        fill_slots(slots, mapping, fixed, theta, run)
        p = NAMED(slots)
        LEARNER.start(p, state, Trial(0, stimulus, FEATURES, OPTIONS))
        total[0] = 0.0
        product = 1.0
        for t in range(lengths[block].max()):
            for k in range(FEATURES):
                stimulus[k] = load(data, (block, t, 2 + k, 0))
            trial = Trial(t, stimulus, FEATURES, OPTIONS)
            choice, reward = load(data, (block, t, 0, 0)), load(data, (block, t, 1, 0))
            term = where(load(lengths, (block, 0)) > t, LEARNER.probability(p, state, trial, choice), 1.0)
            # A logarithm costs as much as the rest of the trial, so wait until underflow threatens.
            if anywhere(product * term < 1e-200):
                total[0] += log(product) + log(term)
                product = 1.0
            else:
                product *= term
            if TANGENTS == 0 and len(pointwise):
                store(pointwise, (t, run), log(term))
            LEARNER.learn(p, state, trial, choice, reward)
        total[0] += log(product)
        for j in range(1 + TANGENTS):
            store(result, (j, run), parts(total)[j])
    return result


def follow(
    data: np.ndarray,
    mapping: np.ndarray,
    fixed: np.ndarray,
    theta: np.ndarray,
    payoff: np.ndarray,
    luck: np.ndarray,
) -> np.ndarray:
    """Record choice, reward, expectation, prediction error, each option's probability, and the values.

    With two uniform numbers per trial in `luck`, the learner makes its own choices and earns its own
    feedback. With none, it follows the data.
    """
    result = np.zeros((4 + 2 * OPTIONS, data.shape[1], theta.shape[1]))
    slots, state, stimulus = scratch(16, 0), scratch(ROOM, 0), scratch(FEATURES, 0)
    for run in range(0, theta.shape[1], WIDTH):
        block = run // WIDTH % len(data)
        fill_slots(slots, mapping, fixed, theta, run)
        p = NAMED(slots)
        LEARNER.start(p, state, Trial(0, stimulus, FEATURES, OPTIONS))
        for t in range(data.shape[1]):
            for k in range(FEATURES):
                stimulus[k] = load(data, (block, t, 2 + k, 0))
            trial = Trial(t, stimulus, FEATURES, OPTIONS)
            choice, reward = load(data, (block, t, 0, 0)), load(data, (block, t, 1, 0))
            zero = below = 0.0 * choice
            for option in range(OPTIONS):
                probability = LEARNER.probability(p, state, trial, zero + option)
                store(result, (4 + option, t, run), probability)
                store(result, (4 + OPTIONS + option, t, run), LEARNER.value(p, state, trial, option))
                if len(luck):
                    passed = load(luck, (0, t, run)) < below
                    paid = load(luck, (1, t, run)) < load(payoff, (block, t, option, 0))
                    choice = where(passed, choice, option)
                    reward = where(passed, reward, where(paid, 1.0, 0.0))
                    below += probability
            expected, error = LEARNER.learn(p, state, trial, choice, reward)
            for field, x in enumerate((choice, reward, zero + expected, zero + error)):
                store(result, (field, t, run), x)
    return result


def learner_module(name: str) -> ModuleType:
    return import_module(f"trialwise.models.learners.{name}")


@cache
def kernel(
    loop: Any, learner: str, features: int, options: int, tangents: tuple[tuple[int, ...], ...]
) -> Any:
    """`tangents` lists, for each slot, the parameters in it by which to differentiate."""
    module, pattern = learner_module(learner), "_".join("x".join(map(str, own)) for own in tangents)
    return specialise(
        loop,
        f"{learner}_{features}_{options}_{pattern}",
        LEARNER=module,
        NAMED=naming(module.Slots, tangents),
        FEATURES=features,
        OPTIONS=options,
        TANGENTS=len(set().union(*tangents)),
    )
