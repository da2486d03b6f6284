"""Turns learners' families, and a study's own, into models."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from trialwise.core.learner import (
    Chance,
    Family,
    Learner,
    Parameter,
    Range,
    Switch,
    declared,
    families_of,
    name_of,
)
from trialwise.core.model import Model
from trialwise.core.registry import Registry
from trialwise.core.task import Task
from trialwise.settings import NAME

RESERVED = re.compile(
    r"subject|session|group|condition|model|family|same_as|log_lik|aic|bic|laplace(_failed)?|n_parameters"
    r"|n_trials|pseudo_r2|likelihood_per_trial|log_evidence(_error)?|at_bound|accuracy|variant|all|.*_se"
)
"""Columns of the tables in which parameters are columns too."""


def switches_of(learner: type[Learner], family: Family) -> dict[str, str]:
    offered, stated = declared(learner, Switch), family.model_extra or {}
    for key, way in stated.items():
        if key not in offered:
            keys = ", ".join([*Family.model_fields, *offered])
            raise ValueError(f"unknown key '{key}'. With the learner {name_of(learner)} the keys are {keys}")
        if way not in offered[key].ways:
            raise ValueError(f"{key} is one of {', '.join(offered[key].ways)}")
    return {key: stated.get(key, switch.ways[0]) for key, switch in offered.items()}


def build(
    task: Task, learner: type[Learner], name: str, family: Family, ranges: Mapping[str, Range], fit: str = ""
) -> list[Model]:
    """A model for each variant. `fit` names the kind of fit, for parameters that have a range for it."""
    offered, used = declared(learner, Parameter), [*family.parameters, *family.fixed]
    if not re.fullmatch(NAME, name) or name == "all":
        raise ValueError("a name is made of letters, digits, _ and -, and cannot be `all`")
    if unknown := [
        key for key in [*used, *(k for p in offered.values() for k in p.sets)] if key not in offered
    ]:
        raise ValueError(f"{learner.__name__} declares no parameter {unknown[0]}")
    if taken := list(filter(RESERVED.fullmatch, used)):
        raise ValueError(f"'{taken[0]}' is a column of the results. Give that parameter another name")
    usual = {key: offered[key].when.get(fit, (offered[key].low, offered[key].high)) for key in used}
    free = {key: ranges.get(key, usual[key]) for key in family.parameters}
    for key, (low, high) in (free | {key: (x, x) for key, x in family.fixed.items()}).items():
        if not offered[key].limits[0] <= low <= high <= offered[key].limits[1]:
            raise ValueError(f"{key} must stay within {list(offered[key].limits)}")
    switches, stated = switches_of(learner, family), tuple(key for key in free if key in ranges)
    models = [
        Model(f"{name}-{v}" if v else name, name, task, learner, free, family.fixed, v, switches, stated)
        for v in learner.variants or [None]
    ]
    if len(set(used)) < len(used) or (free and np.linalg.matrix_rank(models[0].mapping) < len(free)):
        raise ValueError(f"the parameters {', '.join(used)} repeat each other. Drop one")
    return models


def learner_for(family: Family, learners: list[type[Learner]]) -> type[Learner]:
    used = [*family.parameters, *family.fixed]
    offered = {k: declared(k, Parameter) for k in learners if family.learner in (None, name_of(k))}
    if not offered:
        raise ValueError(f"'{family.learner}' is not one of {', '.join(map(name_of, learners))}")
    for learner, parameters in offered.items():
        if set(used) <= set(parameters):
            return learner
    choices = "; or ".join(", ".join(parameters) for parameters in offered.values() if parameters)
    raise ValueError(f"no learner has all of {', '.join(used)}. Choose from {choices}")


def catalogue(
    task: Task,
    registry: Registry | None = None,
    families: Mapping[str, Family] = {},
    ranges: Mapping[str, Range] = {},
    fit: str = "",
) -> dict[str, Model]:
    """Every model that a study can name. The user's own may replace any built-in one but the usual ones."""
    registry = registry or Registry()
    learners, found, own = registry.learners(task), {}, set()
    stated = [(k, name, family) for k in learners for name, family in families_of(k).items()]
    for learner, name, family in [*stated, *((None, *item) for item in families.items())]:
        try:
            if learner is None or learner in registry.own:
                if name in own or (name in found and name in [*task.usual_models, "chance"]):
                    raise ValueError("that name is built in or already taken. Give yours another name")
                own.add(name)
            found[name] = build(task, learner or learner_for(family, learners), name, family, ranges, fit)
        except ValueError as error:
            raise ValueError(f"family '{name}': {error}") from None
    found["chance"] = found.pop("chance", [Model("chance", "chance", task, Chance, {})])
    return {model.name: model for models in found.values() for model in models}


def chance(task: Task) -> Model:
    return catalogue(task)["chance"]


def resolve(names: Iterable[str], models: Mapping[str, Model]) -> list[Model]:
    """A name is a model's, a family's, or `all`."""
    found: dict[str, Model] = {}
    for name in names:
        matches = {
            key: model
            for key, model in models.items()
            if name in (key, model.family) or (name == "all" and not model.learner.on_request)
        }
        if not matches:
            families = ", ".join(dict.fromkeys(model.family for model in models.values()))
            raise ValueError(f"unknown model '{name}'. This task has: {families}")
        found |= matches
    return list(found.values())
