"""The scores of a clinical card sort (Heaton et al. 1993; Flashman et al. 1991), from secondary sources."""

from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.task import Term
from trialwise.tasks.cards.decoding import DIMENSIONS, matches

CATEGORY, SET, CONCEPT, NEW_RULE = 10, 5, 3, 3
"""How many in a row make a category, a set that can be lost, a concept, and a new perseverated-to rule."""
NONE = -1
TERMS = {
    "correct": Term("total correct", "the number of right answers"),
    "errors": Term("total errors", "the number of wrong or missed answers"),
    "categories": Term(
        "categories completed", "how many times the run of right answers that changes the rule was completed"
    ),
    "perseverative_responses": Term(
        "perseverative responses",
        "answers, right or wrong, that keep to a rule that is not or no longer rewarded",
    ),
    "perseverative_errors": Term("perseverative errors", "the perseverative responses that were wrong"),
    "avoidable_perseverative_errors": Term(
        "avoidable perseverative errors",
        "the same without the first error after each rule change, which nobody can foresee",
    ),
    "other_errors": Term("non-perseverative errors", "all other errors, misses among them"),
    "conceptual_level": Term("conceptual-level responses", "right answers in runs of three or more"),
    "failures_to_maintain_set": Term(
        "failures to maintain set", "errors after five or more right answers, before the category is complete"
    ),
    "trials_to_first_category": Term("trials to first category", "missing for those who completed none"),
}


def runs(right: np.ndarray) -> list[int]:
    return [len(list(run)) for is_right, run in groupby(right) if is_right]


def earned(trials: pd.DataFrame, needed: int) -> pd.Series:
    """Whether each rule change follows that many right answers in a row."""
    streak = trials["reward"].fillna(0).astype(float).rolling(needed).min().shift()
    return streak[trials["since_switch"].eq(0).fillna(False)].eq(1)


def criterion(trials: pd.DataFrame) -> tuple[int, bool]:
    """The right answers that complete a category, and whether in a row. A fixed schedule has none."""
    if "switch_after" in trials:
        return int(trials["switch_after"].iloc[0]), trials["right_answers"].iloc[0] == "in a row"
    # Too few changes to tell from may still all be the standard ones.
    return CATEGORY * bool(earned(trials, CATEGORY).all()), True


def overlooked(trials: pd.DataFrame, needed: int) -> np.ndarray:
    """The misses, if the rule changes show that a miss did not end a run of right answers."""
    missed = trials["choice"].isna().to_numpy()
    return missed & bool(needed and earned(trials[~missed], needed).mean() > earned(trials, needed).mean())


def categories(right: np.ndarray, skipped: np.ndarray, needed: int, in_a_row: bool) -> tuple[np.ndarray, int]:
    """Whether each trial completes a category, and the failures to maintain set."""
    completes, count, failures = np.zeros(len(right), bool), 0, 0
    for trial in np.flatnonzero(~skipped):
        failures += not right[trial] and count >= SET
        count = count + 1 if right[trial] else 0 if in_a_row else count
        if count == needed:
            completes[trial], count = True, 0
    return completes, failures


def perseverated_to(used: np.ndarray, right: np.ndarray, finished: np.ndarray) -> np.ndarray:
    """The rule that would be perseverative on each trial. `finished` has a rule where its category ends."""
    principle = np.full(len(right) + 1, NONE)
    errors: list[int] = []  # the latest unambiguous errors in a row by one rule
    for trial, fits in enumerate(used):
        if errors and (right[trial] or (fits != used[errors[0]]).any()):
            errors = []
        if fits.sum() == 1 and not right[trial]:
            errors.append(trial)
            if principle[trial] == NONE:
                principle[trial + 1 :] = fits.argmax()
            elif len(errors) == NEW_RULE and principle[trial] != fits.argmax():
                principle[errors[1] :] = fits.argmax()
        if finished[trial] != NONE:
            principle[trial + 1 :], errors = finished[trial], []
    return principle[:-1]


def perseverative(used: np.ndarray, right: np.ndarray, principle: np.ndarray) -> np.ndarray:
    """An ambiguous answer counts between two unambiguous ones, if all from one to the other fit the rule."""
    fits = used[np.arange(len(used)), principle] & (principle != NONE)
    found = fits & (used.sum(axis=1) == 1) & ~right
    certain = np.flatnonzero(found)
    for start, end in pairwise(certain):
        if fits[start:end].all() and (principle[start:end] == principle[end]).all():
            found[start:end] = True
    return found


def score(
    used: np.ndarray, right: np.ndarray, rule: np.ndarray, skipped: np.ndarray, needed: int, in_a_row: bool
) -> dict[str, float]:
    """Of one sequence. `used` is trials x dimensions, and `rule` is the one in force."""
    ends, failures = (
        categories(right, skipped, needed, in_a_row) if needed else (np.append(np.diff(rule) != 0, False), 0)
    )
    found = perseverative(used, right, perseverated_to(used, right, np.where(ends, rule, NONE)))
    errors = pd.Series(~right).groupby(stretch := np.cumsum(ends) - ends).cumsum().to_numpy()
    unforeseeable = (stretch > 0) & (errors == 1)
    return {
        "correct": right.sum(),
        "errors": (~right).sum(),
        "categories": ends.sum() if needed else np.nan,
        "perseverative_responses": found.sum(),
        "perseverative_errors": (found & ~right).sum(),
        "avoidable_perseverative_errors": (found & ~right & ~unforeseeable).sum(),
        "other_errors": (~found & ~right).sum(),
        "conceptual_level": sum(length for length in runs(right) if length >= CONCEPT),
        "failures_to_maintain_set": failures if needed and in_a_row else np.nan,
        "trials_to_first_category": ends.argmax() + 1 if needed and ends.any() else np.nan,
    }


def clinical_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """A row per sequence. A missed response is an error."""
    used, right = matches(trials, "choice"), trials["reward"].eq(1).fillna(False).to_numpy(bool)
    rule, stated = pd.Index(DIMENSIONS).get_indexer(trials["rule"]), criterion(trials)
    skipped = overlooked(trials, stated[0])
    rows = {
        sequence: score(used[own], right[own], rule[own], skipped[own], *stated)
        for sequence, own in trials.groupby(SEQUENCE).indices.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(SEQUENCE)
