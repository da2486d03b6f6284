"""Which column may hold a role. A name makes a column a candidate, and its values must bear that out."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from functools import cache, partial
from typing import NamedTuple, Self

import pandas as pd

from trialwise.readers.answers import MISS
from trialwise.readers.headers import key
from trialwise.readers.profiles import PRACTICE
from trialwise.readers.selection import others_of
from trialwise.readers.values import MARKS, labels, parse_numbers

DERIVED = re.compile(
    r"prev|last|switch|total|cum|sum|mean|_raw|confid|zone|response_type|(?<![a-z])(stay|rating)"
)
SHOWN = 6

type Fits = Callable[["Judge", str], bool]
"""Whether the values in a column suit a role."""


class Guess(NamedTuple):
    candidates: tuple[str | list[str], ...] = ()
    """The columns that fit best. Between several, the user must choose."""
    evidence: str = ""
    """What they hold, or what it means that there is none."""

    def __bool__(self) -> bool:
        return bool(self.candidates)

    @property
    def first(self) -> str | None:
        return self.candidates[0] if self.candidates and isinstance(self.candidates[0], str) else None


def filled(judge: Judge, name: str) -> bool:
    return not judge.given(name).empty


class Clue(NamedTuple):
    names: list[str]
    """Patterns for the name in lower case, the most telling first. `@` is `key` if the choice is `key.x`."""
    fits: Fits = filled


def alike(one: pd.Series, other: pd.Series) -> bool:
    """Whether two columns say the same, perhaps in other words."""
    pairs = pd.concat([one, other], axis=1).dropna().drop_duplicates()
    return bool((pairs.nunique() == len(pairs)).all())


def described(values: pd.Series) -> str:
    counts = values[values != ""].value_counts()
    numbers = parse_numbers(counts.index.to_series(), None)
    if len(counts) > SHOWN and numbers.notna().all():
        return f"{len(counts)} numbers from {numbers.min():g} to {numbers.max():g}"
    shown = ", ".join(f"{label[:20]} ({count})" for label, count in counts.head(SHOWN).items())
    return shown + f" and {len(counts) - SHOWN} more" * (len(counts) > SHOWN)


def without_misses(columns: pd.DataFrame, name: str) -> pd.Series:
    values = columns[name]
    return values[values.isin([x for x in values.unique() if x and not MISS.fullmatch(x)])]


class Judge:
    """A study's rows, of which nothing is known yet but perhaps who made them and what they chose."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.files = self.subjects = table["file"]
        self.text = others_of(table).fillna("")
        self.labels = self.text.apply(labels, literal=MARKS - {"na"})
        self.choice: str | None = None
        self.answered = cache(partial(without_misses, self.labels))  # every task asks about every column

    def knowing(self, subject: str | None = None, choice: str | None = None) -> Self:
        known = copy(self)
        known.subjects, known.choice = self.text[subject] if subject else self.subjects, choice or self.choice
        return known

    def among(self, rows: pd.Index) -> Self:
        """For a task in which these rows are trials, with or without a choice."""
        known = copy(self)
        known.files, known.subjects, known.choice = self.files[rows], self.subjects[rows], None
        known.text, known.labels = self.text.loc[rows], self.labels.loc[rows]
        known.answered = cache(partial(without_misses, known.labels))
        return known

    def given(self, name: str) -> pd.Series:
        """The column's labels, without the missing ones."""
        return self.answered(name)

    def on_trials(self, name: str) -> pd.Series:
        """Those on rows with a choice."""
        values = self.given(name)
        return values[values.index.isin(self.given(self.choice).index)] if self.choice else values

    def numbers(self, name: str) -> pd.Series:
        return parse_numbers(self.on_trials(name), None)

    def options(self) -> list[str]:
        """The labels of the choice, but for rare ones, which may be misses or answers to other screens."""
        counts = self.given(self.choice).value_counts() if self.choice else pd.Series()
        return sorted(counts.index[counts >= counts.max() / 12])

    def change_rate(self, values: pd.Series) -> float:
        before = values.groupby(self.subjects).shift().dropna()
        return (values[before.index] != before).mean()

    def named(self, pattern: str, fits: Fits = filled) -> list[str]:
        pattern = pattern.replace("@", re.escape(key(self.choice or "").rpartition(".")[0] or "@"))
        return [
            name
            for name in self.labels
            if re.fullmatch(pattern, key(name), re.IGNORECASE)
            and not PRACTICE.search(name)
            and (not DERIVED.search(key(name)) or DERIVED.search(pattern))
            and fits(self, name)
        ]

    def between(self, names: list[str]) -> Guess:
        """Leaves out copies, and columns that belong to a few other screens."""
        most = max((len(self.given(name)) for name in names), default=0)
        names = [name for name in names if len(self.given(name)) > most / 2]
        names = [
            name
            for i, name in enumerate(names)
            if not any(alike(self.given(name), self.given(other)) for other in names[:i])
        ]
        held = [f"{name}: " * (len(names) > 1) + described(self.text[name]) for name in names]
        return Guess(tuple(names), "; ".join(held))

    def guess(self, clue: Clue) -> Guess:
        return self.between(next(filter(None, (self.named(name, clue.fits) for name in clue.names)), []))

    def guess_each(self, patterns: Iterable[str], fits: Fits = filled) -> Guess:
        """For a role that takes several columns: one for each pattern, or none at all."""
        found = [self.named(pattern, fits) for pattern in patterns]
        if not found or not all(found):
            return Guess()
        names = [names[0] for names in found]
        return Guess((names,), f"the first holds {described(self.text[names[0]])}")
