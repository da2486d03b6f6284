"""From sequences to the subjects whose they are."""

import numpy as np


def by_subject(values: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """Sums the second axis from sequences to subjects."""
    total = np.zeros((len(values), subject.max() + 1, *values.shape[2:]))
    np.add.at(total.swapaxes(0, 1), subject, values.swapaxes(0, 1))
    return total
