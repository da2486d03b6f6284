"""Config sections for the statistics."""

from typing import Literal, get_args

from pydantic import Field

from trialwise.settings import Settings

Criterion = Literal["log_evidence", "laplace", "bic", "aic"]
CRITERIA: list[str] = list(get_args(Criterion))


class Selection(Settings):
    """Random-effects selection among the maximum-likelihood models."""

    criterion: Criterion = "log_evidence"
    """The one that decides. All four are reported."""
    threshold: float = Field(default=0.95, gt=0.5, lt=1)
    """A protected exceedance probability below this is undecided."""
    when_undecided: Literal["stop", "extend"] = "stop"
    """`extend` moves on to the more complex model."""
    comparisons: dict[str, list[str | list[str]]] = Field(default_factory=dict)
    """Further comparisons, by title. A candidate is a model, a family, or a list of them to pool."""


class Groups(Settings):
    """Tests between groups and conditions."""

    block: int = Field(default=10, ge=2)
    """Trials per block of the learning curves."""
    directions: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """One-sided tests: `{switch_rate: [patient, control]}` predicts that the first is higher."""


class Covariates(Settings):
    """Columns of the `subjects` table to relate to accuracy and to parameters."""

    rank: list[str] | None = None
    """To relate to accuracy and to parameters. By default, all that the choices do not determine."""
    gam: list[str] | None = None
    """The terms of each parameter's GAM. By default, the first six numeric ones of `rank`."""
    permutations: int = Field(default=999, ge=99, le=100_000)
    """For the GAMs' p-values."""
