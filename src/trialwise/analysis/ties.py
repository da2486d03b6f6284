"""Values that are equal but for round-off, made equal before they are ranked."""

import numpy as np
import pandas as pd

# Above the error of sums and means, and of the ten digits that tables keep.
TOLERANCE = 1e-9


def tied(values: pd.Series, scale: float | None = None) -> pd.Series:
    """Round-off is relative to each value, or to `scale`: the size of what the values are differences of.

    Neighbours are compared, because rounding would part two values that straddle a boundary.
    """
    size = values.abs().to_numpy(float)
    steps = np.unique(np.append(size[np.isfinite(size)], 0))
    noise = TOLERANCE * (steps[1:] if scale is None else scale) + np.finfo(float).eps * steps[-1]
    levels = steps[np.append(True, np.diff(steps) > noise)]
    snapped = levels[np.searchsorted(levels, size, side="right") - 1]
    return np.sign(values) * np.where(np.isfinite(size), snapped, size)
