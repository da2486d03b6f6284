"""The config section for the report."""

from typing import Literal

from pydantic import Field

from trialwise.settings import INTERVAL, Settings


class Report(Settings):
    """The study's page."""

    title: str | None = None
    """The study's name by default."""
    credit: str | None = None
    """Who collected the data, shown under the title."""
    interval: float = Field(default=INTERVAL, ge=0.5, le=0.999)
    """The level of confidence and credible intervals. The columns `q05` and `q95` keep their meaning."""
    reproduces: Literal["wolpe2022"] | None = None
    """Set that thesis's printed numbers beside this study's."""
