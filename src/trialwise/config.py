"""The config: each stage's sections put together, and checked against each other before any job runs."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from trialwise.analysis.settings import Covariates, Groups, Selection
from trialwise.core.catalogue import catalogue, resolve
from trialwise.core.dataset import roles_of
from trialwise.core.learner import Family
from trialwise.core.model import Model
from trialwise.core.registry import Registry
from trialwise.core.settings import Exclusions
from trialwise.core.task import Task
from trialwise.errors import InputError
from trialwise.inference.settings import Engine, Fit, Hierarchical, MaximumLikelihood
from trialwise.readers.settings import Columns, Files
from trialwise.report.settings import Report
from trialwise.settings import Name, Settings
from trialwise.simulation.settings import Calibration, ModelRecovery, Power, Recovery, Simulated
from trialwise.theses.settings import check_thesis_simulations


def require(names: Iterable[str], known: Iterable[str], where: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{where}: '{unknown[0]}' is not one of {', '.join(known)}")


class Study(Settings):
    """One data set and its analyses."""

    model_config = ConfigDict(serialize_by_alias=True)
    _registry: Registry = PrivateAttr()

    task_name: str = Field(alias="task")
    """A built-in task, or one from a plugin."""
    data: Annotated[Files | Simulated, Field(discriminator="format")]
    engine: Engine | None = None
    """Overrides the top-level engine."""
    design: dict[str, Any] = Field(default_factory=dict)
    """What the experimenter set. Each task's keys are listed at the end of this page."""
    exclusions: Exclusions = Exclusions()
    sample_size: int = Field(default=100, ge=2)
    """Of the `top` and `random` samples."""
    families: dict[Name, Family] = Field(default_factory=dict)
    """Your own models, by name."""
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Other ranges for parameters, such as `{beta: [0, 20]}`."""
    maximum_likelihood: MaximumLikelihood | None = None
    """With neither this nor `hierarchical`, the task's usual models and your own are fitted this way."""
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

    def model_post_init(self, registry: Any) -> None:
        self._registry = registry or Registry()

    @cached_property
    def task(self) -> Task:
        try:
            return self._registry.task(self.task_name)(self.design)
        except ValidationError as error:
            raise ValueError(
                "; ".join(f"design{'.' * bool(e['loc'])}{explain(e).strip()}" for e in error.errors())
            ) from None

    @cached_property
    def models(self) -> dict[str, Model]:
        return catalogue(self.task, self._registry, self.families, self.ranges)

    @property
    def own_models(self) -> list[Model]:
        """Those of the user's learners and families."""
        own, task = self._registry.own, type(self.task)
        return [
            m for m in self.models.values() if m.learner in own or m.family in self.families or task in own
        ]

    @cached_property
    def separate_models(self) -> list[Model]:
        """Those fitted by maximum likelihood."""
        if self.maximum_likelihood is None and self.fits:
            return []
        own = [model.family for model in self.own_models]
        named = (self.maximum_likelihood or MaximumLikelihood()).models or [*self.task.usual_models, *own]
        return resolve([*named, "chance"], self.models)

    @cached_property
    def population_models(self) -> dict[str, Model]:
        """With the ranges that suit a population."""
        models = catalogue(self.task, self._registry, self.families, self.ranges, "hierarchical")
        return {name: model for name, model in models.items() if name != "chance"}

    @property
    def candidates(self) -> list[Model]:
        """Every model that the study fits in any way. One of them is selected."""
        fitted = [*self.separate_models, *(fit.model for fit in self.fits.values())]
        return resolve([model.name for model in fitted if model.ranges], self.population_models)

    @property
    def mixed_models(self) -> list[Model]:
        return resolve(self.selection.mixture, self.population_models)

    @property
    def relations(self) -> Covariates:
        """A thesis's printed correlations are of posterior means."""
        usual = "posterior" if self.report.reproduces else "adjusted"
        return self.covariates.model_copy(update={"estimate": self.covariates.estimate or usual})

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The hierarchical models and regressions, by name."""
        models, regressions = self.population_models, self.hierarchical.regressions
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
        require(filter(None, [self.selection.model]), [m.name for m in self.candidates], "selection.model")
        if self.selection.rule == "stepwise" and not separate:
            raise ValueError("selection.rule: `stepwise` needs a `maximum_likelihood` section")
        if len(self.mixed_models) == 1:
            raise ValueError("selection.mixture: list two or more models")
        require(self.hierarchical.engines, self.fits, "hierarchical.engines")
        products = ["*".join(pair) for model in self.models.values() for pair in model.learner.products]
        behaviour = ["accuracy", "win_stay", "lose_shift", "rt", *self.task.measure_names]
        measures = [*behaviour, "likelihood_per_trial", *parameters, *products]
        require(self.groups.directions, dict.fromkeys(measures), "groups.directions")
        for role in getattr(self.data, "columns", Columns()).model_extra or {}:
            if role not in roles_of(self.task):
                raise ValueError(
                    f"data.columns: {unknown_key(role, [*Columns.model_fields, *roles_of(self.task)])}"
                )
        for name, (model, regression) in self.fits.items():
            if regression:
                require(regression.parameters or [], model.parameters, f"regression '{name}', parameters")
                require(regression.reference, regression.main_effects, f"regression '{name}', reference")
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
        if self.thesis_simulations:
            check_thesis_simulations(
                self.simulated_model if isinstance(self.data, Simulated) else None,
                self.fits if "all" in self.hierarchical.samples else [],
            )
        return self


class Config(Settings):
    """The top level."""

    seed: int = 1
    """Every random number derives from it."""
    engine: Engine = "stan"
    """What fits hierarchical models. `nutpie` is faster and needs no compiler. `em` is a quick estimate."""
    plugins: list[str] = Field(default_factory=list)
    """Python files with your own learners and tasks, relative to the working directory."""
    studies: dict[Name, Study] = Field(min_length=1)
    """By name. Results go to `results/<name>/`."""

    def engine_of(self, study: str, fit: str) -> Engine:
        own = self.studies[study]
        return own.hierarchical.engines.get(fit) or own.engine or self.engine


def unknown_key(key: str, known: Iterable[str]) -> str:
    similar = difflib.get_close_matches(key, sorted(set(known) - {key}), n=1)
    return f"unknown key '{key}'" + "".join(f". Did you mean '{other}'?" for other in similar)


def explain(error: Mapping[str, Any]) -> str:
    # Pydantic's paths also name the branch of a union that it tried.
    path = [
        str(part)
        for part in error["loc"]
        if part not in ("psytoolkit", "eprime", "table", "simulated", "[key]")
    ]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        keys = {key for part in Config.model_json_schema()["$defs"].values() for key in part["properties"]}
        designs = {key for task in Registry().tasks.values() for key in task.design_section.model_fields}
        message = unknown_key(path[-1], keys | designs | set(Config.model_fields))
    elif error["type"] == "string_type":
        message = f"should be text, but YAML read it as {error['input']!r}. Put it in quotes"
    return f"  {'.'.join(path)}: {message}"


def parse_config(settings: Mapping[str, Any], more_plugins: Iterable[Any] = ()) -> Config:
    """`more_plugins` holds files or classes."""
    listed = settings.get("plugins") if isinstance(settings, Mapping) else None
    registry = Registry([*(listed if isinstance(listed, list) else []), *more_plugins])
    try:
        return Config.model_validate(settings, context=registry)
    except ValidationError as error:
        raise InputError("\n".join(["The config has problems:", *map(explain, error.errors())])) from None
