"""The config section for the report."""

from typing import Literal

from trialwise.settings import Settings


class Report(Settings):
    """The study's page."""

    title: str | None = None
    """The study's name by default."""
    credit: str | None = None
    """Who collected the data, shown under the title."""
    reproduces: Literal["wolpe2022"] | None = None
    """Set that thesis's printed numbers beside this study's."""
