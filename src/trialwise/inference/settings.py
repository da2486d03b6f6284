"""Config sections for fitting."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import Field, PositiveFloat

from trialwise.core.model import Model
from trialwise.settings import Name, Settings

Engine = Literal["stan", "nutpie"]
Sample = Literal["all", "top", "random"]


class MaximumLikelihood(Settings):
    """Separate fits to each sequence, with model evidence."""

    models: list[str] | None = Field(default=None, min_length=1)
    """Models, families or `all`. By default, the task's usual ones and your own. `chance` is always added."""


class Prior(Settings):
    """Priors on the scale before the probit transform."""

    mu_mean: float = 0
    """Mean of the normal prior on `mu`."""
    mu_sd: PositiveFloat = 1
    """Its standard deviation."""
    sigma_sd: PositiveFloat = 2
    """Scale of the half-normal prior on `sigma`."""
    gamma_sd: PositiveFloat = 0.5
    """Standard deviation of the normal prior on each effect."""


def priors_of(parameters: list[str], priors: Mapping[str, Prior]) -> list[Prior]:
    return [priors.get(name, priors.get("all", Prior())) for name in parameters]


class Sampler(Settings):
    """The effort of NUTS. A fit that does not converge is run once more with greater effort."""

    chains: int = Field(default=4, ge=2, le=64)
    """Number of chains."""
    warmup: int = Field(default=200, ge=100, le=100_000)
    """Warm-up iterations per chain."""
    draws: int = Field(default=1000, ge=20, le=100_000)
    """Draws per chain."""
    target_accept: float = Field(default=0.8, gt=0.5, lt=1)
    """Higher takes smaller steps."""
    stretch: int = Field(default=0, ge=0, le=5)
    """Doublings of the effort for slowly mixing models: of nutpie's trajectories, or of Stan's iterations."""
    thin: int = Field(default=1, ge=1, le=20)
    """Iterations for each draw that is kept."""

    def harder(self, shortfall: float, diverged: bool) -> "Sampler":
        """Smaller steps after divergences, and more of them the further the effective size fell short."""
        effort = {
            "target_accept": 1 - (1 - self.target_accept) / (4 if diverged else 1.5),
            "stretch": self.stretch + (shortfall > 1 or not diverged) + (shortfall > 1.25),
            "draws": max(self.draws, min(2 * self.draws, 1000)),
            "thin": self.thin * (1 + (shortfall > 0.75)),
        }
        return self.model_copy(update=effort)


class Regression(Settings):
    """A model whose subjects' parameters depend on covariates."""

    model: str
    """The base model."""
    covariates: list[str] = Field(default_factory=list)
    """Columns of the `subjects` table, `group`, or the within-subject `condition`."""
    parameters: list[str] | None = None
    """The parameters that they shift. All by default."""
    reference: dict[str, str] = Field(default_factory=dict)
    """The reference level of each category. The first in sorted order by default."""
    sigma_by_group: bool = False
    """Give each group its own `sigma`."""


class Fit(NamedTuple):
    model: Model
    regression: Regression | None


class Hierarchical(Settings):
    """Bayesian fits of a whole sample."""

    models: list[str] = Field(default_factory=list)
    """Models or families."""
    samples: list[Sample] = Field(default=["all"], min_length=1)
    """Each model is fitted to each. The first is the one that further analyses use."""
    regressions: dict[Name, Regression] = Field(default_factory=dict)
    """Further models, by a name of your choice."""
    engines: dict[str, Engine] = Field(default_factory=dict)
    """Another engine than the study's, by model or regression."""
    priors: dict[str, Prior] = Field(default_factory=dict)
    """By parameter, or `all` for those not named."""
    sampler: Sampler = Sampler()
