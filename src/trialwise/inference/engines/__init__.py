"""Two ways to run NUTS on a `Hierarchy`. Each module has `sample`, which returns a `Run`."""

from typing import NamedTuple

import numpy as np


class Run(NamedTuple):
    points: np.ndarray
    """Chains x draws x unconstrained coordinates."""
    diverging: np.ndarray
    steps: np.ndarray
    energy: np.ndarray
    other_seconds: float = 0
    """The CPU time of other processes."""

    def keeping(self, kept: np.ndarray) -> Run:
        """The iterations in chains x draws, each with the divergences and steps of those up to the next."""
        chains = np.arange(len(kept))[:, None]
        ends = np.column_stack([kept[:, 1:], np.full(len(kept), self.steps.shape[1])])
        divergences, steps = (
            np.diff(np.cumulative_sum(x, axis=1, include_initial=True)[chains, ends], prepend=0)
            for x in (self.diverging, self.steps)
        )
        return Run(
            self.points[chains, kept], divergences > 0, steps, self.energy[chains, kept], self.other_seconds
        )

    def followed_by(self, later: Run, share: float) -> Run:
        """As many draws as `later` has, of which `share` come from this run."""
        (chains, own), draws = self.steps.shape, later.steps.shape[1]
        kept = np.interp(np.arange(draws), [0, share * draws, draws], [0, own, own + draws]).astype(int)
        both = Run._make([*map(np.hstack, zip(self[:-1], later[:-1], strict=True)), later.other_seconds])
        return both.keeping(np.tile(kept, (chains, 1)))

    def thinned(self, draws: int) -> Run:
        chains, iterations = self.steps.shape
        return self.keeping(np.tile(np.arange(0, iterations, iterations // draws), (chains, 1)))
