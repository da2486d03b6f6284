"""The fifteen sets of cues, numbered as patterns are. A learner may keep a value for each."""

from typing import Any

import numpy as np

SETS = [[cue for cue in range(4) if number >> cue & 1] for number in range(1, 16)]


def subsets_shown(cues: Any) -> Any:
    """Whether each set's cues are all there."""
    shown = cues > 0
    return np.array([shown[members].all() for members in SETS])
