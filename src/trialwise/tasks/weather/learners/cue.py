from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from trialwise.core.learner import Family, Learner, Parameter, Range, Switch, share
from trialwise.tasks.weather.sets import TYPES, subsets_shown

WIDEST = (0, 100)


def by_pattern(parameters: str) -> Family:
    return Family.model_validate({"parameters": parameters.split(), "previous": "pattern"})


class Cue(Learner):
    """Values of the two answers for sets of cues. Those on screen vote, and each has its own error.

    V = mean of Q over the active sets      Q starts at q0; R is 1 if right, and -1 if wrong
    P = softmax((beta_pos if V > 0 else beta_neg) * (1 + ramp * t) * V + repeat * [previous answer])
    each active set:  Q[chosen] += (alpha_pos if right else alpha_neg) * exp(-decay * t) * w * (R - Q)
    w is 1, or 1 over the number of active sets where they share the learning rate
    the previous answer is the last trial's, or with previous = pattern the last to the same pattern
    """

    task = "wpt"
    alpha = share("learning rate", sets=("alpha_pos", "alpha_neg"))
    alpha_pos = share("learning rate after good outcomes")
    alpha_neg = share("learning rate after bad outcomes")
    beta = Parameter(0, 20, "inverse temperature", limits=WIDEST, sets=("beta_pos", "beta_neg"))
    beta_pos = Parameter(0, 20, "inverse temperature for positive values", limits=WIDEST)
    beta_neg = Parameter(0, 20, "inverse temperature for negative values", limits=WIDEST)
    ramp = Parameter(0, 0.2, "growth of the inverse temperature per trial", limits=(0, 1))
    decay = Parameter(0, 0.5, "decay of the learning rate per trial", limits=(0, 1))
    repeat = Parameter(
        -20, 20, "tendency to repeat the previous answer", limits=(-100, 100), when={"hierarchical": (-5, 5)}
    )
    q0 = Parameter(-1, 1, "starting value", limits=(-1, 1))
    bias = Parameter(-1, 1, "preference for the first answer", limits=(-10, 10))
    memory_alpha = share("learning rate of the forgetting system")
    memory_retain = share("share of the forgetting system's value kept per trial")
    memory_weight = share("weight of the forgetting system")
    previous = Switch(("trial", "pattern"), affects="repeat")
    variants = TYPES
    families: ClassVar = {
        "single": "alpha beta",
        "neg": "alpha_neg beta",
        "pos": "alpha_pos beta",
        "pos_neg": "alpha_pos alpha_neg beta",
        "pos_2beta": "alpha_pos beta_pos beta_neg",
        "pos_ramp": "alpha_pos beta ramp",
        "pos_repeat_input": by_pattern("alpha_pos beta repeat"),
        "pos_repeat": "alpha_pos beta repeat",
        "pos_decay": "alpha_pos beta decay",
        "pos_neg_2beta": "alpha_pos alpha_neg beta_pos beta_neg",
        "pos_neg_ramp": "alpha_pos alpha_neg beta ramp",
        "pos_neg_repeat_input": by_pattern("alpha_pos alpha_neg beta repeat"),
        "pos_neg_repeat": "alpha_pos alpha_neg beta repeat",
        "pos_neg_decay": "alpha_pos alpha_neg beta decay",
        "pos_repeat_2beta": "alpha_pos beta_pos beta_neg repeat",
        "pos_repeat_ramp": "alpha_pos beta repeat ramp",
        "pos_repeat_decay": "alpha_pos beta repeat decay",
    }
    products = (("alpha_pos", "beta"), ("alpha_neg", "beta"))
    signed = ("repeat",)

    def start(self, design: Any) -> None:
        sets = 4 if self.variant in ("t4", "t5") else 15
        self.q, self.memory = np.full((sets, 2), self.q0), np.zeros((sets, 2))
        self.last = np.zeros(15 if self.previous == "pattern" else 1)

    def step(self, trial: Any) -> None:
        if self.variant == "t3":
            rows, active = trial.pattern, np.array([True])
        else:
            rows, active = slice(None), trial.cues > 0 if len(self.q) == 4 else subsets_shown(trial.cues)
        each, context = 1 / active.sum(), trial.pattern if self.previous == "pattern" else 0
        slow, recent = (each * (active @ system[rows].reshape(-1, 2)) for system in (self.q, self.memory))
        values = slow + self.memory_weight * (recent - slow) + np.array([self.bias, 0])
        first, second = np.where(values > 0, self.beta_pos, self.beta_neg) * values
        lead = (second - first) * (1 + self.ramp * trial.number) + self.repeat * self.last[context]
        choice = trial.choose([0, lead])

        outcome = 2 * trial.reward - 1
        trial.record(value=values[choice], prediction_error=outcome - values[choice])
        trial.record(value=values)
        weight = np.exp(-self.decay * trial.number) * (each if self.variant in ("t2", "t5") else 1)
        # Values stay between -1 and 1, so an error has the sign of its outcome.
        rate = weight * np.where(outcome > 0, self.alpha_pos, self.alpha_neg)
        for system, step in ((self.q, rate), (self.memory, weight * self.memory_alpha)):
            old = system[rows, choice]
            system[rows, choice] = np.where(active.reshape(old.shape), old + step * (outcome - old), old)
        self.memory = self.memory * self.memory_retain
        self.last[context] = 2 * choice - 1

    @classmethod
    def inert(cls, ranges: Mapping[str, Range]) -> set[str]:
        if ranges["memory_weight"] != (0, 0):
            return set()
        inert = {"memory_alpha", "memory_retain"}
        if ranges["alpha_neg"][1] == 0 and min(ranges["q0"][0], ranges["bias"][0]) >= 0:
            inert.add("beta_neg")  # no value goes below zero
        if ranges["alpha_pos"][1] == 0 and max(ranges["q0"][1], ranges["bias"][1]) <= 0:
            inert.add("beta_pos")
        return inert
