"""Writes learners at random, from the operations that the manual promises."""

import numpy as np

import trialwise

SOURCE = """
import numpy as np
from scipy.special import expit, softmax

class Random{seed}(trialwise.Learner):
    task = "bandit"
    a, b, c = trialwise.Parameter(0, 1), trialwise.Parameter(-2, 2), trialwise.Parameter(0.5, 3)

    def start(self, design):
        self.q = np.linspace(0.1, 0.8, design.options) * self.a
        self.w = np.full((design.options, design.options), 0.2) + np.diag([0.3, -0.1, 0.5])
        self.level, self.last = self.b / 4, 0

    def step(self, trial):
        choice = trial.choose({choosing})
        {updates}
        self.last = choice
"""
# `s` is any number and `v` any vector. Each form is defined and bounded in slope for any argument.
EITHER = [
    "({x} + {s})",
    "({s} - {x})",
    "({x} * {x})",
    "({x} / (1 + {s} ** 2))",
    "abs({x} - 0.137)",
    "np.exp(-({x} ** 2))",
    "np.log(1.5 + np.tanh({x}))",
    "np.sqrt(1 + {x} ** 2)",
    "expit({x})",
    "((0.5 + expit({x})) ** self.c)",
    "np.maximum({x}, {s} + 0.0713)",
    "np.minimum({x}, 0.417)",
    "(np.sign({x} - 0.291) * {s})",
    "np.where({s} > 0.313, {x}, {x})",
]
FORMS = {
    "s": [*EITHER, "{v}.sum()", "{v}.max()", "({v} @ {v})", "{v}[{i}]", "np.mean({v})"],
    "v": [*EITHER, "softmax({v})", "(self.w @ {v})", "({v} * (np.arange(3) == {i}))", "{v}[::-1]"],
}
LEAVES = {
    "s": ["self.a", "self.b", "self.c", "self.level", "self.w[{i}, {i}]", "(trial.number / 20)"],
    "v": ["self.q", "self.w[{i}]", "self.w[:, {i}]", "np.array([self.a, self.level, 0.4])"],
    "i": ["self.last", "1", "-1"],
}
OUTCOMES = {"s": ["trial.reward", "self.q[choice]"], "v": [], "i": ["choice", "choice"]}
UPDATES = [
    "self.q[choice] += self.a * (trial.reward - self.q[choice])",
    "self.q = np.tanh({v})",
    "self.q *= expit({s})",
    "self.w[self.last, choice] = np.tanh({s})",
    "self.w[choice] += self.a * (np.tanh({v}) - self.w[choice])",
    "self.level = np.tanh({s})",
]


class Filling(dict):
    def __init__(self, rng, depth, after, kind="s"):
        self.rng, self.depth, self.after, self.kind = rng, depth, after, kind

    def __missing__(self, kind):
        kind = self.kind if kind == "x" else kind
        leaves = LEAVES[kind] + OUTCOMES[kind] * self.after
        form = self.rng.choice(leaves if self.depth <= 0 or kind == "i" else FORMS[kind])
        return form.format_map(Filling(self.rng, self.depth - 1, self.after, kind))


def random_learner(seed):
    rng = np.random.default_rng(seed)
    choosing = rng.choice(
        [
            "self.c * self.q + {v}",
            "probabilities=0.1 + 0.7 * softmax(self.q + {v})",
            "self.q + {v}, lapse=self.a",
        ]
    ).format_map(Filling(rng, 2, after=False))
    updates = [form.format_map(Filling(rng, 2, after=True)) for form in rng.choice(UPDATES, 4, False)]
    space = {"trialwise": trialwise, "__name__": __name__}
    exec(SOURCE.format(seed=seed, choosing=choosing, updates="\n        ".join(updates)), space)
    return space[f"Random{seed}"]
