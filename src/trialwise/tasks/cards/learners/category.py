from typing import Any, ClassVar

import numpy as np

from trialwise.core.learner import share
from trialwise.tasks.cards.parameters import BETA, TwoRates, by_rule


def fade_and_learn(values: Any, used: Any, retain: Any, rate: Any, outcome: Any) -> Any:
    return values * np.where(used, retain * (1 - rate), retain) + np.where(used, rate * outcome, 0)


class Category(TwoRates):
    """Fading values of the sorting rules and, in parallel, of the response keys (Steinke et al. 2020).

    P(key) = softmax(beta * (mean C of the rules that it matches + S))      C and S start at 0
    C *= retain;  then for each rule matched:  C += alpha * (2r - 1 - C)
    S *= response_retain;  then for the key:  S += response_alpha * (2r - 1 - S)
    each rate is the _pos one after a right answer, and the _neg one after a wrong one
    """

    retain = share("share of a rule's value kept per trial")
    beta = BETA
    response_alpha_pos = share("learning rate of keys after right answers")
    response_alpha_neg = share("learning rate of keys after wrong answers")
    response_retain = share("share of a key's value kept per trial")
    families: ClassVar = {
        "category": "alpha_pos alpha_neg retain beta",
        "parallel": "alpha_pos alpha_neg retain beta response_alpha_pos response_alpha_neg response_retain",
    }

    def start(self, design: Any) -> None:
        self.rules, self.keys = np.zeros(3), np.zeros(4)

    def step(self, trial: Any) -> None:
        count = trial.matches.sum(axis=0)
        values = (
            self.rules @ trial.matches * np.where(count < 2, 1, np.where(count < 3, 1 / 2, 1 / 3)) + self.keys
        )
        choice = trial.choose(np.where(count > 0, self.beta * values, -np.inf))
        right, outcome = trial.reward > 0, 2 * trial.reward - 1
        trial.record(value=values[choice], prediction_error=outcome - values[choice], **by_rule(self.rules))
        rate = np.where(right, self.alpha_pos, self.alpha_neg)
        self.rules = fade_and_learn(self.rules, trial.keys == choice, self.retain, rate, outcome)
        rate = np.where(right, self.response_alpha_pos, self.response_alpha_neg)
        self.keys = fade_and_learn(self.keys, np.arange(4) == choice, self.response_retain, rate, outcome)
