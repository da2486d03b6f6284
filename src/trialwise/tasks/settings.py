"""Config sections about the task and who is analysed."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trialwise.readers.settings import Label
from trialwise.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]
Pattern = Annotated[str, Field(pattern="^[01]{4}$")]


class Design(Settings):
    """What the experimenter set. Anything left out is estimated from the pooled data."""

    payoffs: list[Probability] | None = Field(default=None, min_length=2)
    """Bandits: each arm's chance of reward."""
    probabilities: dict[Pattern, Probability] = Field(default_factory=dict)
    """Weather: the chance of `outcome` after each pattern, such as `{"0001": 0.11}`."""
    outcome: Label | None = None
    """Weather: the option that `probabilities` refer to."""
    undecided: tuple[Probability, Probability] = (0.4, 0.6)
    """Weather: a pattern whose estimated probability lies in this range has no optimal answer."""

    @model_validator(mode="after")
    def check_outcome(self) -> Self:
        if self.probabilities and self.outcome is None:
            raise ValueError("`probabilities` needs the `outcome` that they are of")
        return self


class Exclusions(Settings):
    """All are off by default. A subject with no scored trial is always excluded."""

    min_accuracy: Probability | None = None
    """Exclude subjects below this accuracy."""
    require: list[Literal["nback", "corsi", "fitts", "navon", "survey"]] = Field(default_factory=list)
    """PsyToolkit: exclude subjects who lack one of these."""
    same_sequence: bool = False
    """Exclude subjects whose stimuli differ from the most common sequence."""
    subjects: list[str] = Field(default_factory=list)
    """Exclude these ids. Quote them."""
