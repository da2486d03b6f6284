"""Which column may hold each role. A name makes a column a candidate, and its values must bear that out."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from trialwise import limits
from trialwise.readers.answers import MISS
from trialwise.readers.headers import key
from trialwise.readers.profiles import ANSWER_KEY, BLOCK, CLOCK, PERSON, PRACTICE, rises
from trialwise.readers.roles import USUAL
from trialwise.readers.selection import others_of
from trialwise.readers.values import MARKS, labels, parse_numbers

FIRST, SECOND = (
    rf"(level|stage|step)?_?({n}|{word})_?(choice|response|action)|(choice|response|resp|action)_?s?{n}"
    for n, word in ((1, "first"), (2, "second"))
)
# For each role, patterns for its name from the most telling to the least. `@` stands for the choice's stem.
NAMES = {
    "subject": [PERSON.pattern, "id|code"],
    "condition": ["condition|med|medication|drug|treatment"],
    "choice": [
        "choices?|chosen|deck",
        rf"responses?|resp|answer|action|button_pressed|key_?press(ed)?|.*\.(keys|resp|clicked_name)|{FIRST}",
        ".*(choice|chosen|resp|answer|button|pressed|select|pick).*",
        "r|a|keys?",
    ],
    "second_choice": [SECOND],
    "state": ["state_?2?|(second|stage_?2)_?state"],
    "reward": [
        "rewards?|rewarded|rew",
        "feedback|outcome|win|won|points|payoff",
        ".*(reward|feedback|outcome|points|payoff).*",
        r"@\.(corr|acc)",
        r"acc|accuracy|corr?|correct|.*\.(corr|acc)",
        "r",
    ],
    "gain": ["gains?|wins?"],
    "loss": ["loss(es)?"],
    "outcome": ["outcome|weather|correct_(key|card)", rf"y|.*(outcome|weather|{ANSWER_KEY.pattern}).*"],
    "pattern": ["pattern", "cues|cards|stimulus|stim"],
    "context": ["context|pair|cue|type|stim(ulus)?(_?(pair|type|id))?", "trial_?type|condition|.*pair.*"],
    "rt": [r"@[._](rt|time)", "rt|response_?time|reaction_?time|latency"],
}
LISTS = {
    "cues": [[rf"(cue|c|card|stim|stimulus)_?{i}" for i in range(1, 5)]],
    "cards": [[rf"((card|stim|target)_?)?({x})" for x in ("colou?r", "shape|form", "number|num|count")]],
}
DERIVED = re.compile(r"prev|last|switch|stay|total|cum|sum|mean|prob|_raw|rating|confid|zone|response_type")
SCORED = re.compile(r"(?<![a-z])(corr|acc)")


class Guess(NamedTuple):
    columns: list[str | list[str]]
    """Those that fit best. Between several, the user must choose."""
    evidence: list[str]
    """What each holds."""


def alike(one: pd.Series, other: pd.Series) -> bool:
    """Whether two columns say the same, perhaps in other words."""
    return one.nunique() == other.nunique() == len(pd.concat([one, other], axis=1).drop_duplicates())


def described(values: pd.Series) -> str:
    counts = values[values != ""].value_counts()
    numbers = parse_numbers(counts.index.to_series(), None)
    if len(counts) > 6 and numbers.notna().all():
        return f"{len(counts)} numbers from {numbers.min():g} to {numbers.max():g}"
    shown = ", ".join(f"{label[:20]} ({count})" for label, count in counts.head(6).items())
    return shown + f" and {len(counts) - 6} more" * (len(counts) > 6)


class Judge:
    def __init__(self, table: pd.DataFrame) -> None:
        """`table` has every column of some of the files."""
        self.files = table["file"]
        self.labels = others_of(table).apply(labels, literal=MARKS - {"na"})
        self.ids = others_of(table).fillna("")

    def chosen(self, role: str) -> str | None:
        columns = self.guess(role).columns
        return columns[0] if len(columns) == 1 and isinstance(columns[0], str) else None

    @cached_property
    def subjects(self) -> pd.Series:
        return self.ids[name] if (name := self.chosen("subject")) else self.files

    @cached_property
    def choice(self) -> str | None:
        return self.chosen("choice")

    def given(self, name: str) -> pd.Series:
        values = self.labels[name]
        return values[
            values.isin([label for label in values.unique() if label and not MISS.fullmatch(label)])
        ]

    def on_trials(self, name: str) -> pd.Series:
        values = self.given(name)
        return values[values.index.isin(self.given(self.choice).index)] if self.choice else values

    def change_rate(self, values: pd.Series) -> float:
        before = values.groupby(self.subjects).shift().dropna()
        return (values[before.index] != before).mean()

    def same_for_all(self, name: str) -> bool:
        """What the experimenter set is often the same for everyone. What people do is not."""
        values = self.given(name)
        runs = values.groupby(self.subjects).agg(tuple)
        return len(runs) > 1 and runs.nunique() == 1

    # What the values of each role are like.

    def fits_subject(self, name: str) -> bool:
        ids = self.ids[name][self.ids[name] != ""]
        return len(ids) > len(self.ids) / 2 and min(self.files.nunique(), 2) <= ids.nunique() <= len(ids) / 2

    def fits_condition(self, name: str) -> bool:
        return self.given(name).nunique() > 1 and self.change_rate(self.given(name)) < 0.1

    def fits_choice(self, name: str) -> bool:
        counts = self.given(name).value_counts()
        few = len(counts) > 1 and counts.head(limits.ARMS).sum() > 0.8 * counts.sum()
        named = ANSWER_KEY.search(name) or SCORED.search(key(name)) or re.fullmatch(SECOND, key(name))
        return few and not named and not CLOCK.search(name) and self.change_rate(self.given(name)) > 0

    def fits_second_choice(self, name: str) -> bool:
        return bool(re.fullmatch(FIRST, key(self.choice or ""))) and self.given(name).nunique() > 1

    def fits_reward(self, name: str) -> bool:
        values = self.on_trials(name)
        amounts = parse_numbers(values, None)
        if values.nunique() < 2 or CLOCK.search(name) or name == self.choice or rises(amounts, self.subjects):
            return False
        return values.nunique() <= 3 or amounts.notna().mean() > 0.9

    def fits_outcome(self, name: str) -> bool:
        """It is written like the choice, unless its name leaves no doubt."""
        values = {*self.on_trials(name)}
        options = {*self.given(self.choice)} if self.choice else values
        worded = len(values) == len(options) and not any(label[-1].isdigit() for label in values)
        return len(values) > 1 and name != self.choice and (values <= options or options <= values or worded)

    def fits_pattern(self, name: str) -> bool:
        digits = self.on_trials(name).str.replace(r"[\s,;_\[\]]", "", regex=True)
        binary = digits.str.fullmatch("[01]{1,4}").all()
        return digits.nunique() > 4 and (binary or (key(name) == "pattern" and digits.nunique() <= 15))

    def fits_cues(self, name: str) -> bool:
        return 1 <= self.on_trials(name).nunique() <= 2

    def fits_cards(self, name: str) -> bool:
        return 2 <= self.on_trials(name).nunique() <= 4

    def fits_context(self, name: str) -> bool:
        """Stimuli take turns, and are not what was chosen."""
        values = self.on_trials(name)
        if self.choice and alike(values, self.labels[self.choice][values.index]):
            return False
        return 2 <= values.nunique() <= len(values) / 5 and self.change_rate(values) > 0.25

    def fits_rt(self, name: str) -> bool:
        return parse_numbers(self.on_trials(name), None).notna().mean() > 0.5

    def fits(self, role: str, name: str) -> bool:
        judged: Callable[[str], bool] = getattr(self, f"fits_{role}", lambda name: not self.given(name).empty)
        return (
            not PRACTICE.search(name)
            and not DERIVED.search(key(name).replace("proband", ""))
            and judged(name)
        )

    # From names and values to a guess.

    def named(self, role: str, pattern: str) -> list[str]:
        if "@" in pattern:
            pattern = pattern.replace("@", re.escape(key(self.choice or "").rpartition(".")[0] or "@"))
        return [n for n in self.labels if re.fullmatch(pattern, key(n), re.IGNORECASE) and self.fits(role, n)]

    def narrowed(self, role: str, names: list[str]) -> list[str]:
        """Drops copies, columns of a few other screens, and for a choice whatever is the same for all."""
        most = max(len(self.given(name)) for name in names)
        names = [name for name in names if len(self.given(name)) > most / 2]
        if role == "choice":
            names = [name for name in names if not self.same_for_all(name)] or names
        copies = [
            n for i, n in enumerate(names) if any(alike(self.labels[n], self.labels[x]) for x in names[:i])
        ]
        return [name for name in names if name not in copies]

    def guess(self, role: str) -> Guess:
        usual = USUAL.get(role, [role])
        for patterns in LISTS.get(role) or [list(map(re.escape, x)) for x in usual if isinstance(x, list)]:
            found = [self.named(role, pattern) for pattern in patterns]
            if all(found):
                return Guess([[names[0] for names in found]], [described(self.on_trials(found[0][0]))])
        for pattern in NAMES.get(role) or [re.escape(name) for name in usual if isinstance(name, str)]:
            if names := self.named(role, pattern):
                names = self.narrowed(role, names)
                shown = self.ids if role == "subject" else self.labels
                return Guess(list(names), [described(shown[name]) for name in names])
        return Guess([], [])

    def by_values(self, role: str) -> list[str]:
        """The columns that could be it, whatever they are called."""
        judged = role in NAMES and hasattr(self, f"fits_{role}")
        return [name for name in self.labels if judged and self.fits(role, name)]

    def order(self) -> list[str]:
        """The columns that number the trials, with the block first where the numbers restart."""
        if not (trial := self.chosen("trial")):
            return []
        numbered = self.labels.loc[self.on_trials(trial).index]
        within = [
            self.subjects,
            *(numbered[name] for name in [self.chosen("session")] if name),
            numbered[trial],
        ]
        for names in [[], *([name] for name in self.labels if BLOCK.search(name))]:
            if numbered.groupby([*within, *(numbered[name] for name in names)]).size().max() == 1:
                return [*names, trial] if all(self.fits_rt(name) for name in names) else []
        return [trial]
