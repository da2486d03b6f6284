"""Config sections for the statistics."""

from typing import Literal, get_args

from pydantic import Field

from trialwise.settings import Settings

Criterion = Literal["log_evidence", "laplace", "bic", "aic"]
CRITERIA: list[str] = list(get_args(Criterion))


class Selection(Settings):
    """How the one model is chosen that group tests and checks use."""

    model: str | None = None
    """Use this model, whatever the rule says."""
    rule: Literal["new_person", "stepwise"] | None = None
    """By default `new_person`, or `stepwise` if any of the next three keys is changed."""
    criterion: Criterion = "log_evidence"
    """The one that decides random-effects selection among the separate fits. All four are reported."""
    threshold: float = Field(default=0.95, gt=0.5, lt=1)
    """A protected exceedance probability below this is undecided."""
    when_undecided: Literal["stop", "extend"] = "stop"
    """`extend` moves on to the more complex model."""
    posterior: Literal["exact", "variational"] = "exact"
    """`variational` is the weather thesis's, which also sums a family's frequencies. It is overconfident."""
    comparisons: dict[str, list[str | list[str]]] = Field(default_factory=dict)
    """Further comparisons, by title. A candidate is a model, a family, or a list of them to pool."""
    mixture: list[str] = Field(default_factory=list)
    """Models or families for a mixture, in which each person follows one of them."""

    @property
    def stepwise(self) -> bool:
        changed = {"criterion", "threshold", "when_undecided"} & set(self.model_dump(exclude_defaults=True))
        return self.rule == "stepwise" if self.rule else bool(changed)


class Groups(Settings):
    """Tests between groups and conditions."""

    block: int = Field(default=10, ge=2)
    """Trials per block of the learning curves."""
    directions: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """One-sided tests: `{switch_rate: [patient, control]}` predicts that the first is higher."""
    estimate: Literal["adjusted", "maximum_likelihood"] = "adjusted"
    """The estimates that are tested. Those by maximum likelihood can find differences that are not there."""


class Covariates(Settings):
    """Columns of the `subjects` table to relate to accuracy and to parameters."""

    rank: list[str] | None = None
    """To relate to accuracy and to parameters. By default, all that the choices do not determine."""
    gam: list[str] | None = None
    """The terms of each parameter's GAM. By default, the first six numeric ones of `rank`."""
    estimate: Literal["adjusted", "posterior"] | None = None
    """`adjusted` unless the report reproduces a thesis. Posterior means can credit the wrong parameter."""
    permutations: int = Field(default=999, ge=99, le=100_000)
    """For the GAMs' p-values."""
