"""Who is analysed, why the others are not, and the samples."""

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.settings import Exclusions
from trialwise.core.task import Task
from trialwise.errors import InputError

REASON_SEPARATOR = "; "


def has_usual_sequence(task: Task, trials: pd.DataFrame) -> pd.Series:
    stimuli = task.stimuli(trials).assign(position=trials.groupby(SEQUENCE).cumcount())
    fingerprint = (
        pd.util.hash_pandas_object(stimuli, index=False).groupby([trials[name] for name in SEQUENCE]).sum()
    )
    usual = fingerprint.groupby("session").transform(lambda same: same == same.mode().iloc[0])
    return usual.astype(bool).groupby("subject").all()


def exclude(
    task: Task, subjects: pd.DataFrame, trials: pd.DataFrame, done: dict[str, pd.Index], rules: Exclusions
) -> pd.DataFrame:
    """`included` and every reason that applies, by id. `done` lists who did each part of the study."""
    ids = subjects.index
    if unknown := sorted(set(rules.subjects) - set(ids)):
        raise InputError(
            f"`exclusions.subjects` lists '{unknown[0]}', who is not in the data. Check the spelling."
        )
    if absent := sorted(set(rules.require) - set(done)):
        raise InputError(
            f"`exclusions.require` lists {absent[0]}, which nobody has. Remove it, or check `data`."
        )
    reasons = {
        "no trials": subjects["trials"] == 0,
        "no scored trial": (subjects["trials"] > 0) & (subjects["scored_trials"] == 0),
        "listed in the config": ids.isin(rules.subjects),
    } | {f"no {part}": ~ids.isin(done[part]) for part in rules.require}
    if rules.min_accuracy is not None:
        reasons[f"accuracy below {rules.min_accuracy}"] = subjects[task.accuracy_column] < rules.min_accuracy
    if rules.same_sequence:
        reasons["different trial sequence"] = ~has_usual_sequence(task, trials).reindex(ids, fill_value=True)
    applies = pd.DataFrame(reasons, ids)
    reason = pd.Series([REASON_SEPARATOR.join(applies.columns[row]) for row in applies.to_numpy(bool)], ids)
    return pd.DataFrame({"included": reason == "", "exclusion_reason": reason.where(reason != "")})


def draw_samples(task: Task, subjects: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """Marks the most accurate, with ties broken at random, and a random set of the same size."""
    included = subjects[subjects["included"]]
    top = included.sample(frac=1, random_state=rng).nlargest(size, task.accuracy_column)
    random = included.sample(min(size, len(included)), random_state=rng)
    return subjects.assign(
        sample_top=subjects.index.isin(top.index), sample_random=subjects.index.isin(random.index)
    )
