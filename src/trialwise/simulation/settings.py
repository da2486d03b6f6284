"""Config sections for simulated data and simulation studies."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from trialwise import limits
from trialwise.core.task import Task
from trialwise.inference.settings import Sampler
from trialwise.readers.settings import Files
from trialwise.settings import Name, Probability, Settings

SIMULATED_ID = "simulated-"
"""How the id of every simulated person begins."""
Subjects = Annotated[int, Field(ge=3, le=limits.SUBJECTS)]
Trials = Annotated[int, Field(ge=10, le=limits.TRIALS_PER_SEQUENCE)]


class Distribution(Settings):
    """Exactly one of these. Each is cut to the parameter's range."""

    normal: tuple[float, PositiveFloat] | None = None
    """Mean and standard deviation."""
    beta: tuple[PositiveFloat, PositiveFloat] | None = None
    """The two shapes, over the parameter's range."""
    uniform: tuple[float, float] | None = None
    """Low and high."""

    @model_validator(mode="after")
    def check_one(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1 or (
            self.uniform and self.uniform[0] >= self.uniform[1]
        ):
            raise ValueError("give exactly one of normal, beta and uniform, the last as [low, high]")
        return self


Population = dict[str, float | Distribution]


class Cohort(Settings):
    """A simulated group."""

    subjects: Subjects = 30
    """Its size."""
    parameters: Population = Field(default_factory=dict)
    """A value or a distribution for each. By default, uniform over the middle half of the range."""


class Simulated(Settings):
    """Agents play the task. Their data are written as raw files, and read back like anyone's."""

    format: Literal["simulated"]
    """Each task writes the kind of files that labs have for it."""
    model: str | None = None
    """The agents' model. The task's first by default."""
    groups: dict[Name, Cohort] = Field(default={"simulated": Cohort()}, min_length=1)
    """By name."""
    trials: Trials = 100
    """Per subject."""
    shared_sequence: bool = False
    """Everyone sees the same stimuli."""
    missed: float = Field(default=0.01, ge=0, le=0.5)
    """The chance of missing a trial."""
    payoffs: list[Probability] = Field(default=[0.8, 0.6, 0.7], min_length=2, max_length=limits.ARMS)
    """Bandits: each arm's chance of reward."""

    def files(self, task: Task, path: str) -> Files:
        """How to read what was written to `path`."""
        return Files.model_validate(task.reading(self) | {"path": path})


class Replicated(Settings):
    chunk: int = Field(default=10, ge=1)
    """Replicates per job. Results do not depend on it."""


class Recovery(Replicated):
    """Parameter recovery on the study's own trials, for each hierarchical model and the selected one."""

    replicates: int = Field(default=3, ge=0, le=10_000)
    """Simulated cohorts per model. 0 turns recovery off."""
    parameters: Population = Field(default_factory=dict)
    """Distributions to draw from. Other parameters come from the fitted population."""
    min_correlation: float = Field(default=0.7, ge=0, le=1)
    """A parameter whose estimates correlate less with the truth is marked as poorly recovered."""
    sampler: Sampler | None = None
    """Refit hierarchical models by NUTS, once, with this effort. By default, `em` refits them."""


class ModelRecovery(Replicated):
    """Which model does each criterion pick, when the true one is known?"""

    models: list[str] = Field(min_length=1)
    """Models or families, from those under `maximum_likelihood`."""
    replicates: int = Field(default=2, ge=1, le=10_000)
    """Simulated cohorts per model."""
    source: Literal["fitted", "ranges"] = "fitted"
    """Agents come from each model's fitted population, or have values drawn evenly from the ranges."""


class Calibration(Replicated):
    """Simulation-based calibration of each hierarchical model. It runs for the target `calibration`."""

    replicates: int = Field(default=100, ge=10, le=100_000)
    """Draws from the prior."""
    subjects: Subjects = 30
    """How many of the study's subjects lend their trial sequences."""
    sampler: Sampler = Sampler(chains=2, draws=500, target_accept=0.9)


class Power(Replicated):
    """The chance that the report's corrected rank-sum test finds a group difference."""

    model: str
    """The model that is simulated and fitted."""
    parameters: Population = Field(default_factory=dict)
    """The first group's distributions."""
    difference: dict[str, float] = Field(min_length=1)
    """What is added to the second group's parameters. Each is tested."""
    subjects: list[Subjects] = Field(default=[15, 30, 60], min_length=1)
    """Sizes of each group."""
    trials: list[Trials] = Field(default=[100, 200], min_length=1)
    """Lengths. The study's sequences are cut or repeated to reach them."""
    level: float = Field(default=0.05, gt=0, lt=1)
    """Of the two-sided test, after Holm's correction."""
    replicates: int = Field(default=100, ge=1, le=100_000)
    """Simulated experiments."""
