"""The fifteen sets of cues, numbered as patterns are. A learner may keep a value for each."""

from typing import Any

import numpy as np

from trialwise.core.learner import Learner

TYPES = {
    "t1": "values for every subset of the cues shown",
    "t2": "values for every subset of the cues shown, which share the learning rate",
    "t3": "values for the whole pattern",
    "t4": "values for each cue shown",
    "t5": "values for each cue shown, which share the learning rate",
}
SETS = [[cue for cue in range(4) if number >> cue & 1] for number in range(1, 16)]


def subsets_shown(cues: Any) -> Any:
    """Whether each set's cues are all there."""
    shown = cues > 0
    return np.array([shown[members].all() for members in SETS])


class Proposed(Learner):
    """A model that the weather thesis proposes and does not fit. It is no part of the thesis's grid."""

    task, variants, on_request = "wpt", TYPES, True

    @property
    def sets(self) -> int:
        return 4 if self.variant in ("t4", "t5") else 15

    def active(self, trial: Any) -> Any:
        if self.variant == "t3":
            return np.arange(15) == trial.pattern
        return trial.cues > 0 if self.sets == 4 else subsets_shown(trial.cues)

    def weight(self, active: Any) -> Any:
        return 1 / active.sum() if self.variant in ("t2", "t5") else 1
