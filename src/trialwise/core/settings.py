"""The config section about who is analysed."""

from pydantic import Field

from trialwise.settings import Probability, Settings


class Exclusions(Settings):
    """All are off by default. A subject with no scored trial is always excluded."""

    min_accuracy: Probability | None = None
    """Exclude subjects below this accuracy."""
    require: list[str] = Field(default_factory=list)
    """PsyToolkit: exclude subjects who lack one of `nback`, `corsi`, `fitts`, `navon` and `survey`."""
    same_sequence: bool = False
    """Exclude subjects whose stimuli differ from the most common sequence."""
    subjects: list[str] = Field(default_factory=list)
    """Exclude these ids. Quote them."""
