"""The two-step model of Kool, Cushman and Gershman (2016), as a plugin for the built-in task."""

import numpy as np

import trialwise


class Kool(trialwise.Learner):
    """A hybrid learner who works out the transitions, and tends to repeat a stimulus and a side."""

    task = "two_step"
    beta = trialwise.Parameter(0, 20, "inverse temperature")
    lr = trialwise.Parameter(0, 1, "learning rate")
    trace = trialwise.Parameter(0, 1, "eligibility trace, which the authors call lambda")
    w = trialwise.Parameter(0, 1, "weight of model-based values")
    st = trialwise.Parameter(-2, 2, "tendency to repeat a stimulus")
    respst = trialwise.Parameter(-2, 2, "tendency to repeat a side")

    def start(self, design):
        self.first, self.second = np.zeros(2), np.zeros((2, 2))
        self.stimulus, self.side, self.straight = np.zeros(2), np.zeros(2), 0

    def step(self, trial):
        same = 0.5 + 0.2 * np.sign(self.straight)
        planned = np.array([[same, 1 - same], [1 - same, same]]) @ self.second.max(axis=1)
        swapped = trial.stim_1_left == 2
        sticky = self.st * self.stimulus + self.respst * np.where(swapped, self.side[::-1], self.side)
        choice = trial.choose(self.beta * (self.w * planned + (1 - self.w) * self.first + sticky))
        arm = trial.state, trial.choose(self.beta * self.second[trial.state])
        error = trial.reward - self.second[arm]
        trial.record(prediction_error=error)
        self.first[choice] += self.lr * (self.second[arm] - self.first[choice] + self.trace * error)
        self.second[arm] += self.lr * error
        self.stimulus = 1.0 * (np.arange(2) == choice)
        self.side = np.where(swapped, self.stimulus[::-1], self.stimulus)
        self.straight += np.where(trial.state == choice, 1, -1)
