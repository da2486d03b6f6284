"""The config: each stage's sections put together, and checked against each other before any job runs."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from trialwise.analysis.settings import Covariates, Groups, Selection
from trialwise.errors import InputError
from trialwise.inference.settings import Engine, Hierarchical, MaximumLikelihood, Regression
from trialwise.models.catalogue import Model, catalogue, resolve
from trialwise.models.declarations import Family
from trialwise.readers.settings import Files
from trialwise.report.settings import Report
from trialwise.settings import Name, Settings, Task
from trialwise.simulation.settings import Calibration, ModelRecovery, Power, Recovery, Simulated
from trialwise.tasks.settings import Design, Exclusions


class Fit(NamedTuple):
    model: Model
    regression: Regression | None


def require(names: Iterable[str], known: Iterable[str], where: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{where}: '{unknown[0]}' is not one of {', '.join(known)}")


class Study(Settings):
    """One data set and its analyses."""

    task: Task
    """Card sorting, weather prediction or a bandit."""
    data: Annotated[Files | Simulated, Field(discriminator="format")]
    engine: Engine | None = None
    """Overrides the top-level engine."""
    design: Design = Design()
    exclusions: Exclusions = Exclusions()
    sample_size: int = Field(default=100, ge=2)
    """Of the `top` and `random` samples."""
    families: dict[Name, Family] = Field(default_factory=dict)
    """Your own models, by name."""
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Other ranges for parameters, such as `{beta: [0, 20]}`."""
    maximum_likelihood: MaximumLikelihood | None = None
    """With neither this nor `hierarchical`, every model of the task is fitted this way."""
    hierarchical: Hierarchical = Hierarchical()
    selection: Selection = Selection()
    groups: Groups = Groups()
    covariates: Covariates = Covariates()
    recovery: Recovery = Recovery()
    model_recovery: ModelRecovery | None = None
    calibration: Calibration = Calibration()
    power: Power | None = None
    thesis_simulations: bool = False
    """Run the card-sorting thesis's three simulation studies. For a simulated bandit with `single_rate`."""
    report: Report = Report()

    @cached_property
    def models(self) -> dict[str, Model]:
        return catalogue(self.task, self.families, self.ranges)

    @cached_property
    def separate_models(self) -> list[Model]:
        """Those fitted by maximum likelihood."""
        if self.maximum_likelihood is None and self.fits:
            return []
        return resolve([*(self.maximum_likelihood or MaximumLikelihood()).models, "chance"], self.models)

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The hierarchical models and regressions, by name."""
        models, regressions = (
            catalogue(self.task, self.families, self.ranges, True),
            self.hierarchical.regressions,
        )
        del models["chance"]
        require((regression.model for regression in regressions.values()), models, "hierarchical.regressions")
        if taken := set(regressions) & set(models):
            raise ValueError(f"hierarchical.regressions: '{min(taken)}' is a model's name. Choose another")
        plain = {model.name: Fit(model, None) for model in resolve(self.hierarchical.models, models)}
        return plain | {
            name: Fit(models[regression.model], regression) for name, regression in regressions.items()
        }

    @property
    def plain_fits(self) -> list[str]:
        return [name for name, fit in self.fits.items() if fit.regression is None]

    @property
    def distinct_fits(self) -> list[str]:
        """One fit of each base model, without covariates if there is one."""
        first: dict[str, str] = {}
        for name, fit in self.fits.items():
            first.setdefault(fit.model.name, name)
        return list(first.values())

    @property
    def simulated_model(self) -> Model:
        return self.models[getattr(self.data, "model", None) or next(iter(self.models))]

    @model_validator(mode="after")
    def check_names(self) -> Self:
        if wrong := [name for name, (low, high) in self.ranges.items() if low >= high]:
            raise ValueError(f"ranges.{wrong[0]}: write it as [low, high]")
        parameters = dict.fromkeys(name for model in self.models.values() for name in model.parameters)
        separate = {model.name: model for model in self.separate_models}
        if separate and not any(model.ranges for model in separate.values()):
            raise ValueError("maximum_likelihood.models: list a model besides chance")
        require(self.ranges, parameters, "ranges")
        require(self.recovery.parameters, parameters, "recovery.parameters")
        require(self.hierarchical.priors, ["all", *parameters], "hierarchical.priors")
        require(self.hierarchical.engines, self.fits, "hierarchical.engines")
        measures = ["accuracy", "switch_rate", "perseverative_errors", "likelihood_per_trial", *parameters]
        require(self.groups.directions, [*measures, "alpha_pos*beta", "alpha_neg*beta"], "groups.directions")
        for name, (model, regression) in self.fits.items():
            if regression:
                require(regression.parameters or [], model.parameters, f"regression '{name}', parameters")
                require(regression.reference, regression.covariates, f"regression '{name}', reference")
        for title, candidates in self.selection.comparisons.items():
            names = [name for names in candidates for name in ([names] if isinstance(names, str) else names)]
            require(
                names,
                dict.fromkeys([*(m.family for m in separate.values()), *separate]),
                f"comparison '{title}'",
            )
        return self

    @model_validator(mode="after")
    def check_simulations(self) -> Self:
        if isinstance(self.data, Simulated):
            require(filter(None, [self.data.model]), self.models, "data.model")
            for name, group in self.data.groups.items():
                require(group.parameters, self.simulated_model.parameters, f"data.groups.{name}.parameters")
        if self.model_recovery:
            chosen = [model.name for model in resolve(self.model_recovery.models, self.models)]
            require(chosen, [model.name for model in self.separate_models], "model_recovery.models")
        if self.power:
            require([self.power.model], self.models, "power.model")
            require(
                [*self.power.parameters, *self.power.difference],
                self.models[self.power.model].parameters,
                "power",
            )
        if self.thesis_simulations and not (
            (self.task, self.data.format, self.simulated_model.name) == ("bandit", "simulated", "single_rate")
            and "single_rate" in self.fits
            and "all" in self.hierarchical.samples
        ):
            raise ValueError(
                "thesis_simulations needs a bandit that is simulated and fitted with single_rate"
            )
        return self


class Config(Settings):
    """The top level."""

    seed: int = 1
    """Every random number derives from it."""
    engine: Engine = "stan"
    """What samples hierarchical models. `nutpie` is faster and needs no compiler."""
    studies: dict[Name, Study] = Field(min_length=1)
    """By name. Results go to `results/<name>/`."""

    def engine_of(self, study: str, fit: str) -> Literal["stan", "nutpie"]:
        own = self.studies[study]
        return own.hierarchical.engines.get(fit) or own.engine or self.engine


def explain(error: Mapping[str, Any]) -> str:
    # Pydantic's paths also name the branch of a union that it tried.
    path = [str(part) for part in error["loc"] if part not in ("psytoolkit", "eprime", "table", "simulated")]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        keys = {key for part in Config.model_json_schema()["$defs"].values() for key in part["properties"]}
        similar = difflib.get_close_matches(
            path[-1], sorted((keys | set(Config.model_fields)) - {path[-1]}), n=1
        )
        message = f"unknown key '{path[-1]}'" + "".join(f". Did you mean '{key}'?" for key in similar)
    elif error["type"] == "string_type":
        message = f"should be text, but YAML read it as {error['input']!r}. Put it in quotes"
    return f"  {'.'.join(path)}: {message}"


def parse_config(settings: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise InputError("\n".join(["The config has problems:", *map(explain, error.errors())])) from None
