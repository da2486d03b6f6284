"""Config sections for fitting."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import Field, PositiveFloat, field_validator

from trialwise.core.model import Model
from trialwise.settings import Name, Settings

Engine = Literal["stan", "nutpie", "em"]
Sample = Literal["all", "top", "random"]
LONGEST = 6
"""The greatest `thin` of a further attempt."""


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
    session_sd: PositiveFloat = 1
    """Scale of the half-normal prior on `sigma_session`."""
    gamma_sd: PositiveFloat = 0.5
    """Standard deviation of the normal prior on each effect."""


def priors_of(parameters: list[str], priors: Mapping[str, Prior]) -> list[Prior]:
    return [priors.get(name, priors.get("all", Prior())) for name in parameters]


class Sampler(Settings):
    """How long the sampler runs. A fit that does not converge is extended."""

    chains: int = Field(default=4, ge=2, le=64)
    """Number of chains."""
    warmup: int = Field(default=200, ge=100, le=100_000)
    """Warm-up iterations per chain."""
    draws: int = Field(default=1000, ge=20, le=100_000)
    """Draws per chain."""
    target_accept: float = Field(default=0.8, gt=0.5, lt=1)
    """Higher takes smaller steps."""
    stretch: int = Field(default=0, ge=0, le=5)
    """Each step up makes the sampler work about twice as long for a draw. It is seldom needed."""
    thin: int = Field(default=1, ge=1, le=20)
    """Iterations for each draw that is kept."""
    attempts: int = Field(default=6, ge=1, le=8)
    """How often a fit may be run. A further run is up to six times as long as the first."""

    @property
    def once(self) -> Sampler:
        return self.model_copy(update={"attempts": 1})

    @property
    def iterations(self) -> int:
        return self.draws * self.thin

    def harder(self, shortfall: float, diverged: bool, iterations: int) -> Sampler:
        """After so many `iterations`, whose effective size would have to be `shortfall` times as large.

        A run without divergences is kept, so the next one need only make up the rest.
        """
        draws = max(self.draws, min(2 * self.draws, 1000))
        # R-hat seldom passes before the effective size is well above its own limit.
        needed = 1.8 * shortfall
        wanted = iterations * min(2, needed / 2 if diverged else max(0.5, needed - 1))
        effort = {
            "target_accept": 1 - (1 - self.target_accept) / (4 if diverged else 1),
            "draws": draws,
            "thin": max(self.thin, min(round(wanted / draws), LONGEST)),
        }
        return self.model_copy(update=effort)


class Regression(Settings):
    """A model whose subjects' parameters depend on covariates."""

    model: str
    """The base model."""
    covariates: list[str] = Field(default_factory=list)
    """Columns of `subjects`, `group`, `condition`, `session`, or two joined by `:` to interact."""
    parameters: list[str] | None = None
    """The parameters that they shift. All by default."""
    reference: dict[str, str] = Field(default_factory=dict)
    """The reference level of each category. The first in sorted order by default."""
    sigma_by_group: bool = False
    """Give each group its own `sigma`."""

    @field_validator("covariates")
    @classmethod
    def check_interactions(cls, terms: list[str]) -> list[str]:
        for term in terms:
            if ":" in term and (term.count(":") > 1 or len(set(term.split(":")) - {""}) != 2):
                raise ValueError(
                    f"'{term}': an interaction is of two different covariates, as in group:condition"
                )
        return terms

    @property
    def main_effects(self) -> list[str]:
        """An interaction brings those of its two covariates."""
        return list(dict.fromkeys(name for term in self.covariates for name in term.split(":")))


class Fit(NamedTuple):
    model: Model
    regression: Regression | None


class Assumptions(Settings):
    """What every population of a study is taken to be like."""

    priors: dict[str, Prior] = Field(default_factory=dict)
    """By parameter, or `all` for those not named."""
    correlated: bool = False
    """Estimate the correlations between subjects' parameters."""
    sessions_vary: bool = True
    """A subject's parameters vary between sessions. Without this, effects of conditions look too certain."""


class Hierarchical(Assumptions):
    """Bayesian fits of a whole sample."""

    models: list[str] = Field(default_factory=list)
    """Models or families."""
    samples: list[Sample] = Field(default=["all"], min_length=1)
    """Each model is fitted to each. The first is the one that further analyses use."""
    regressions: dict[Name, Regression] = Field(default_factory=dict)
    """Further models, by a name of your choice."""
    engines: dict[str, Engine] = Field(default_factory=dict)
    """Another engine than the study's, by model or regression."""
    sampler: Sampler = Sampler()

    @property
    def assumptions(self) -> Assumptions:
        return Assumptions(**{name: getattr(self, name) for name in Assumptions.model_fields})
