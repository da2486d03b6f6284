"""Config sections that say where the data are and how they are written."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from trialwise.settings import Settings

Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
UNDECIDED = "FILL_IN"
"""Starts what `trialwise init` leaves to the user."""
Doubt = Literal[
    "rows_without_trials",
    "practice_rows",
    "counter_restarts",
    "unusual_length",
    "implausible_reward",
    "copied_choice",
]


class Columns(Settings):
    """The column that holds each thing. Letter case is ignored, and usual names are found unaided."""

    model_config = ConfigDict(extra="allow")  # a plugin's task has roles of its own
    __pydantic_extra__: dict[str, str | list[str]] = Field(init=False)

    subject: str | None = None
    """Without it, each file is one subject, named after the file."""
    session: str | None = None
    """The learner starts afresh in each session."""
    group: str | None = None
    """Between subjects."""
    condition: str | None = None
    """Within subjects, one per session. It may be empty for some."""
    trial: str | list[str] | None = None
    """The order of trials, such as `[block, trial]`. Without it, the order of the rows."""
    choice: str | None = None
    """The option chosen."""
    reward: str | None = None
    """The feedback."""
    outcome: str | None = None
    """The weather that came, or the correct key in card sorting. It can stand in for `reward`."""
    cues: list[str] | None = Field(default=None, min_length=4, max_length=4)
    """Weather: whether each cue was shown."""
    pattern: str | None = None
    """Weather: the cues in one column, such as `1010`."""
    keys: list[str] | None = Field(default=None, min_length=3, max_length=3)
    """Card sorting: the key matched on colour, shape and number."""
    cards: str | Annotated[list[str], Field(min_length=3, max_length=3)] | None = None
    """Card sorting: the card's colour, shape and number, in three columns or one. It stands in for `keys`."""
    rt: str | None = None
    """Response time."""
    context: str | None = None
    """The stimulus or pair shown. Each has its own values."""
    restart: str | None = None
    """The learner starts afresh whenever this changes, and keeps its parameters."""
    gain: str | None = None
    """The amount won. With `loss`, it stands in for `reward`."""
    loss: str | None = None
    """The amount lost, with either sign."""
    other_reward: str | None = None
    """Bandits: what the other arm paid, where that was shown."""
    best: str | None = None
    """Bandits: the better arm on each trial, labelled like `choice`."""
    payoffs: list[str] | None = Field(default=None, min_length=2)
    """A column for each arm, with its chance of reward or its amount on each trial."""
    extra: list[str] | None = None
    """Further columns for your own learner, which reads them as `trial.<name>`."""

    @model_validator(mode="before")
    @classmethod
    def check_decided(cls, given: Any) -> Any:
        named = given.items() if isinstance(given, dict) else []
        if undecided := [f"`{role}` ({name})" for role, name in named if str(name).startswith(UNDECIDED)]:
            raise ValueError(f"Write the name of the right column for {' and '.join(undecided)}")
        return given


class Participants(Settings):
    """A table with a row per person, joined by id."""

    path: str
    """Any table format."""
    id: str = "subject"
    """The column of ids."""
    columns: list[str] = Field(min_length=1)
    """The columns to copy into the results. One called `group` gives the groups."""


class Files(Settings):
    """Raw data."""

    format: Literal["psytoolkit", "eprime", "table"]
    """The kind of files."""
    path: str
    """A file, folder, zip or pattern such as `data/*.csv`, relative to the working directory."""
    url: str | None = Field(default=None, pattern="^https?://")
    """Downloaded to `path` if nothing is there."""
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    """The download's checksum."""
    columns: Columns = Columns()
    participants: Participants | None = None
    header: list[str] = Field(default_factory=list)
    """The names of the columns in order, for files that have no header."""
    from_path: str | None = None
    """Where paths hold `{subject}`, `{session}`, `{group}` or `{condition}`: `"{group}/{subject}_*"`."""
    group_from_prefix: bool = False
    """The letters that start an id are its group, as in `HC01` and `OCD01`."""
    rows: dict[str, list[Label]] = Field(default_factory=dict)
    """Keep only rows with these values, such as `{Procedure: [TrialProc]}`."""
    options: list[Label] | None = Field(default=None, min_length=2)
    """The labels of the choices, in order. Found in the data by default."""
    outcomes: list[Label] | None = None
    """The labels of `outcome` in the order of `options`, if they differ."""
    missed: list[Label] = Field(default_factory=list)
    """Further labels of a missed response. Empty cells and `NA` always are."""
    presses: Literal["first", "last"] | None = None
    """Which key counts where a trial lists several different ones."""
    literal: list[Label] = Field(default_factory=list)
    """Names of groups, conditions or categories that would otherwise count as missing, such as `NA`."""
    rewards: dict[Label, Literal[0, 1]] = Field(default_factory=dict)
    """What each label of `reward` means, if it is not evident."""
    patterns: dict[Label, str] = Field(default_factory=dict)
    """The cues behind each label of `pattern`, such as `{A: "0001"}`."""
    survey: list[str] = Field(default_factory=list)
    """PsyToolkit: the survey questions to copy into the results."""
    tasks: dict[Literal["wcst", "nback", "corsi", "fitts", "navon"], str] = Field(default_factory=dict)
    """PsyToolkit: the start of each task's file names, if it does not contain the task's usual name."""
    categorical: list[str] = Field(default_factory=list)
    """Covariates that are categories, even if written as numbers."""
    exclude_files: list[str] = Field(default_factory=list)
    """Files to leave out, by name."""
    ids_within_group: bool = False
    """Ids restart in each group. Subjects are then named `<group>/<id>`."""
    allow_identical_files: bool = False
    """Accept byte-identical files under two ids."""
    confirmed: list[Doubt] = Field(default_factory=list)
    """Doubts that `check` raised, and that you have found to be unfounded. They become notes."""
    sheet: str | None = None
    """The worksheet, or the object in an `.rda` file."""
    encoding: str | None = None
    """Needed only if it is not UTF-8, UTF-16 or Windows-1252."""
    decimal: Literal[".", ","] | None = None
    """Needed only where `1,234` or `1.234` could be read both ways."""

    @model_validator(mode="after")
    def check_pairs(self) -> Self:
        if self.url and not self.sha256:
            raise ValueError("`url` needs the file's `sha256`")
        if self.outcomes and len(self.outcomes) != len(self.options or []):
            raise ValueError("`outcomes` needs `options` of the same length, in the same order")
        fields = re.findall(r"\{(.*?)\}", self.from_path or "")
        if self.from_path and not 0 < len(fields) == len(
            {*fields} & {"subject", "session", "group", "condition"}
        ):
            raise ValueError(
                "`from_path` needs some of {subject}, {session}, {group} and {condition}, once each"
            )
        return self
