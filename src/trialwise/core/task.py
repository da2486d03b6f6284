"""A task: the columns that it needs, its trials, its scores, and the world's side of a simulated trial."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE, runs_of
from trialwise.core.decoding import decode_timeline
from trialwise.core.plugins import Pluggable
from trialwise.core.proposal import Proposal, by_own_roles, needed_columns
from trialwise.core.scores import switch_rate
from trialwise.core.timeline import Category, Choice, Design, Inputs, Number
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.roles import Wanted
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source
from trialwise.readers.tables import read_trials
from trialwise.settings import Settings

EXTRA = "extra_"


class World(metaclass=Pluggable):
    """Answers a simulated agent. It is written like a learner, and may keep state of its own.

    For a choice called `choice`, the method `after_choice(self, trial)` returns the fields that follow from
    it, by name. Its `trial` has every field as it was recorded, the hidden ones too, and `trial.luck()`
    draws a number between 0 and 1.
    """

    def start(self, design: Any) -> None:
        """Whatever is set here is the state."""


class Curve(NamedTuple):
    """How to label one of a task's `signatures` that is a curve."""

    x: str
    y: str = "accuracy"
    ticks: tuple[str, ...] = ()
    """Names for x = 1, 2, and so on, where it is no count."""
    reading: str = ""
    """What to look for in it."""


class Chart(NamedTuple):
    """A figure of the task itself: a panel of stacked bars for each table, by the label of its heights."""

    name: str
    caption: str
    panels: dict[str, pd.DataFrame]


class Term(NamedTuple):
    """What a report calls a score, and how it defines it."""

    label: str
    meaning: str
    plural: bool = False


class Raw(NamedTuple):
    table: pd.DataFrame
    """The trials as text, with a column for each role."""
    people: pd.DataFrame
    """What else the files say of each person."""
    done: dict[str, pd.Index]
    """Who did each further part of the study."""


class Task(metaclass=Pluggable):
    """An experiment: its columns, its trials and its scores.

    A subclass needs a `name`, a `timeline` and a `world`. All else has a default.
    """

    name: ClassVar[str]
    """What a config and a learner call it."""
    timeline: ClassVar[tuple[Number, ...]]
    """The fields of a trial in order, among them a `choice` and a `reward`."""
    world: ClassVar[type[World]]
    title: ClassVar[str] = ""
    """As in "We analysed ... data"."""
    design_section: ClassVar[type[Settings]] = Settings
    """The keys of the config's `design`. `self.stated` holds their values."""
    usual_models: ClassVar[tuple[str, ...]] = ()
    """The families that are fitted, with the user's own, when a config names none."""
    optional_roles: ClassVar[tuple[str, ...]] = ()
    """Keys of `columns` that it reads if the config gives them."""
    usual_columns: ClassVar[Mapping[str, list]] = {}
    """Further names, in lower case, under which a role is found unaided."""
    formats: ClassVar[tuple[str, ...]] = ("table", "eprime")
    """The values of `data.format` that `read` accepts."""
    accuracy_column: ClassVar[str] = "accuracy"
    derived_scores: ClassVar[str] = "accuracy"
    """Matches the `scores` that follow from the choices, which are no covariates."""
    measure_names: ClassVar[tuple[str, ...]] = ("switch_rate",)
    signed: ClassVar[tuple[str, ...]] = ()
    """The measures that are tested against zero."""
    curves: ClassVar[Mapping[str, Curve]] = {}
    terms: ClassVar[Mapping[str, Term]] = {}
    """For its measures and `score_tables`, by name."""
    score_tables: ClassVar[tuple[str, ...]] = ()
    """The result tables that `tabulate` makes."""
    unscored: ClassVar[str] = ""
    """Why an answered trial may not be scored, as in "12 choices ..."."""

    def __init__(self, stated: Any = None) -> None:
        self.stated: Any = self.design_section.model_validate(stated or {})

    def __reduce__(self) -> tuple:
        return type(self), (self.stated.model_dump(),)

    def __repr__(self) -> str:
        return f"{type(self)}({self.stated})"

    # From files to trials.

    @property
    def needs(self) -> list[list[str]]:
        """It needs one role from each list. A role is a key of the config's `columns`."""
        return [[field.name] for field in self.timeline]

    def propose(self, judge: Judge) -> Proposal:
        """For `trialwise init`: how well a table fits this task, and which columns take its roles."""
        return by_own_roles(needed_columns(judge, self.needs))

    def first_analyses(self) -> str:
        """The end of the study that `trialwise init` writes."""
        if not self.usual_models:
            return "maximum_likelihood: {}"
        first, others = ", ".join(self.usual_models[:3]), ", ".join(self.usual_models[3:])
        return f"hierarchical:\n  models: [{first}]" + f"  # also: {others}" * bool(others)

    def read(self, sources: list[Source], data: Files, findings: Findings) -> Raw:
        if data.format not in self.formats:
            raise InputError(f"The task {self.name} cannot be read from {data.format} files. Use a table.")
        return Raw(
            read_trials(sources, data, Wanted(self.needs, self.usual_columns), findings), pd.DataFrame(), {}
        )

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        """The task's columns of the trial table, from the text that `read` gave."""
        return decode_timeline(self.timeline, table, data, findings)

    def shown(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The columns by which `trialwise check` shows how the trials were understood."""
        return trials.filter([field.name for field in self.timeline])

    # From trials to what a learner and the world are given. These see scored trials only.

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        """It must be the same for any subset of a study's people."""
        named = [f.levels for f in self.timeline if isinstance(f, Category) and isinstance(f.levels, str)]
        return {name: int(trials[name].iloc[0]) for name in named}

    def field(self, trials: pd.DataFrame, field: Number) -> np.ndarray:
        """A row per trial. A field that holds several numbers has further axes."""
        if isinstance(field, Category):
            return trials[field.name].to_numpy(int) - 1
        return trials[field.name].to_numpy(float, na_value=np.nan)

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        """What only the world needs to know."""
        return {field.name: self.field(trials, field) for field in self.timeline if field.hidden}

    def inputs(self, trials: pd.DataFrame) -> Inputs:
        design = Design(**self.design(trials))
        design.choices = tuple(design.levels(field) for field in self.timeline if isinstance(field, Choice))
        design.options = design.choices[0]
        runs = trials.groupby(runs_of(trials), sort=False)
        values = {"number": runs.cumcount().to_numpy()} | {
            name.removeprefix(EXTRA): column.to_numpy(int if column.dtype == "Int64" else float)
            for name, column in trials.filter(regex=f"^{EXTRA}").items()
        }
        timeline = (*map(Number, values), *self.timeline)
        values |= {field.name: self.field(trials, field) for field in self.timeline if not field.hidden}
        restarts = runs.cumcount(ascending=False).to_numpy() == 0 if "restart" in trials else None
        return Inputs(design, timeline, values, restarts)

    def played(self, trials: pd.DataFrame, outcomes: dict[str, np.ndarray]) -> pd.DataFrame:
        """The trials, with an agent's choices and what the world answered."""
        counted = {field.name for field in self.timeline if isinstance(field, Category)}
        return trials.assign(**{k: x.astype(int) + 1 if k in counted else x for k, x in outcomes.items()})

    # Scores.

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return "the mean reward per trial"

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        """Each trial's accuracy. It is missing on a trial that does not count."""
        return trials["reward"].fillna(0).astype(float)

    def expected(self, trials: pd.DataFrame) -> np.ndarray | None:
        """Trials x options: the accuracy that each first choice would have had, if that is known."""
        return None

    def chance(self, trials: pd.DataFrame) -> float:
        """The accuracy of guessing, or NaN where it cannot be known."""
        expected = self.expected(trials)
        return np.nan if expected is None else expected[self.accurate(trials).notna()].mean()

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Columns of the `subjects` table, among them `accuracy_column`."""
        return self.accurate(trials).groupby(trials["subject"]).mean().to_frame("accuracy")

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """What is compared between groups besides accuracy: each of `measure_names`, by sequence."""
        return {"switch_rate": switch_rate(trials, SEQUENCE)}

    def tabulate(self, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Each of `score_tables`: numbers for each sequence, or a category for each `block` of one."""
        return {}

    def responded(self, trials: pd.DataFrame) -> pd.Series:
        """Whether a trial has a response that can be timed."""
        withheld = next(field.no_response for field in self.timeline if isinstance(field, Choice))
        return (
            trials["choice"]
            .fillna(0)
            .astype(int)
            .isin([0, 0 if withheld is None else withheld + 1])
            .eq(False)
        )

    def stayed(self, trials: pd.DataFrame) -> pd.Series:
        """Whether each scored trial's choice is repeated when it next can be."""
        choice = trials["choice"].astype(float)
        following = choice.groupby(runs_of(trials, "context")).shift(-1)
        return (following == choice).astype(float).where(following.notna())

    def won(self, trials: pd.DataFrame) -> pd.Series:
        return trials["reward"] > (trials["reward"].min() + trials["reward"].max()) / 2

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        """What a model should reproduce in free play: rates, and the `curves` by x."""
        return {}

    def stimuli(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The columns that say what was shown before the first choice."""
        names = [field.name for field in self.timeline]
        return trials.filter(names[: names.index("choice")])

    # For the report.

    def steady(self, trials: pd.DataFrame) -> bool:
        """False if the stimuli or what pays are known to change. A trend then says nothing of learning."""
        progress = trials.groupby(SEQUENCE)["subject"].cumcount() / trials.groupby(SEQUENCE)[
            "subject"
        ].transform("size")
        first_shown = progress.groupby([trials[name] for name in trials.filter([*SEQUENCE, "context"])]).min()
        return "restart" not in trials and not first_shown.ge(1 / 3).mean() > 0.25

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """A letter or digit for each trial, shown with a person's choices under this label."""
        return {}

    def difficulty(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """Properties of each trial that are drawn by block, beside accuracy."""
        return {}

    def charts(self, trials: pd.DataFrame) -> Iterator[Chart]:
        yield from ()

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        """Sentences on how this task's data were treated."""
        yield from ()

    # Simulated studies. `settings` is the config's `data` section.

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        """One person's trials before they are played: the stimuli, and what the world needs."""
        raise InputError(
            f"The task {self.name} has no `schedule`, so it can only be played on recorded trials."
        )

    def raw_files(
        self, trials: pd.DataFrame, truth: pd.DataFrame, rng: np.random.Generator
    ) -> dict[str, bytes]:
        """A simulated cohort as the files that a lab would have."""
        table = trials.drop(columns=["session", "scored"]).merge(truth[["subject", "group"]])
        return {"simulated_trials.csv": table.to_csv(index=False).encode()}

    def reading(self, settings: Any) -> dict[str, Any]:
        """The keys of `Files` by which `raw_files` are read."""
        return {"format": "table"}
