"""A new task and its learner: working memory beside slow learning (Collins and Frank 2012)."""

import numpy as np
import pandas as pd
from scipy.special import softmax

import trialwise


class Pictures(trialwise.World):
    def after_choice(self, trial):
        return {"reward": 1.0 * (trial.choice == trial.right_key)}


class Memory(trialwise.Task):
    """Each block has two to six pictures, and one of three keys is right for each."""

    name, title = "memory", "picture-learning"
    timeline = (
        trialwise.Number("set_size"),
        trialwise.Category("picture", 6),
        trialwise.Category("right_key", 3, hidden=True),
        trialwise.Choice("choice", 3),
        trialwise.Number("reward"),
    )
    world = Pictures
    unscored = "came within 0.15 seconds"

    def decode(self, table, data, findings):
        trials = super().decode(table, data, findings)
        # The authors leave out answers that came too fast to be meant.
        hasty = pd.to_numeric(table["rt"], errors="coerce") <= 0.15
        return trials.assign(scored=trials["scored"] & ~hasty)

    def accuracy_meaning(self, trials):
        return "the share of trials with the right key"

    def chance(self, trials):
        return 1 / 3


class WorkingMemory(trialwise.Learner):
    """A fast memory that holds few pictures and fades, mixed with slow learning from right answers."""

    task = "memory"
    alpha = trialwise.Parameter(0, 1, "learning rate")
    stick = trialwise.Parameter(-1, 1, "tendency to repeat a key")
    rho = trialwise.Parameter(0, 1, "reliance on working memory")
    forget = trialwise.Parameter(0, 1, "how fast working memory fades")
    epsilon = trialwise.Parameter(0, 1, "share of guesses")
    K = trialwise.Parameter(2, 5, "how many pictures working memory holds")

    def start(self, design):
        self.q, self.held, self.previous = np.full((6, 3), 1 / 3), np.full((6, 3), 1 / 3), np.zeros(3)

    def step(self, trial):
        slow, fast = (
            softmax(25 * (x[trial.picture] + self.stick * self.previous)) for x in (self.q, self.held)
        )
        weight = self.rho * min(1, self.K / trial.set_size)
        choice = trial.choose(probabilities=weight * fast + (1 - weight) * slow, lapse=self.epsilon)
        cell, right = (trial.picture, choice), trial.reward > 0
        trial.record(prediction_error=trial.reward - self.q[cell])
        self.held += self.forget * (1 / 3 - self.held)
        self.held[cell] = np.where(right, 1, self.held[cell])
        self.q[cell] += np.where(right, self.alpha * (1 - self.q[cell]), 0)
        self.previous = 1.0 * (np.arange(3) == choice)
