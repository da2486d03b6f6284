"""Trials that are still to be played."""

import numpy as np
import pandas as pd

from trialwise.core.task import Task
from trialwise.core.timeline import Category
from trialwise.simulation.settings import Simulated


def unplayed(task: Task, settings: Simulated, rng: np.random.Generator) -> pd.DataFrame:
    """One sequence of the task's schedule. What play will decide holds a placeholder."""
    rows, names = task.schedule(settings, rng), [field.name for field in task.timeline]
    outcomes = [field for field in task.timeline[names.index("choice") :] if field.name not in rows]
    placeholders = {f.name: 1 for f in outcomes if isinstance(f, Category)} | {"reward": 0.0}
    return rows.assign(session="1", trial=np.arange(1, len(rows) + 1), scored=True, **placeholders)


def stack(sequences: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One trial table from sequences by subject."""
    return pd.concat([rows.assign(subject=subject) for subject, rows in sequences.items()], ignore_index=True)
