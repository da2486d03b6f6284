"""Turns model names and a study's own families into models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from trialwise.models.declarations import FAMILIES, HIERARCHICAL_RANGES, LEARNERS, WEATHER_TYPES, Family

Ranges = Mapping[str, tuple[float, float]]
GUESSING = Family(parameters=[])


@dataclass(frozen=True)
class Model:
    name: str
    family: str
    learner: str
    ranges: dict[str, tuple[float, float]]
    fixed: dict[str, float]
    type: int | None = None
    repeat_by_pattern: bool = False

    @property
    def parameters(self) -> list[str]:
        return list(self.ranges)

    @property
    def low(self) -> np.ndarray:
        return np.array([low for low, _ in self.ranges.values()], float)

    @property
    def width(self) -> np.ndarray:
        return np.array([high - low for low, high in self.ranges.values()], float)

    @property
    def slots(self) -> list[str]:
        """The learner's inputs, in the order of its declaration."""
        return [name for name, declared in LEARNERS[self.learner].parameters.items() if not declared.slots]

    def _weights(self, names: Iterable[str]) -> np.ndarray:
        declared = LEARNERS[self.learner].parameters
        return np.array([[slot in (declared[n].slots or [n]) for n in names] for slot in self.slots], float)

    @property
    def mapping(self) -> np.ndarray:
        """With `offset`, takes the free parameters to the slots."""
        return self._weights(self.ranges)

    @property
    def offset(self) -> np.ndarray:
        return self._weights(self.fixed) @ np.array(list(self.fixed.values()), float)


def build(task: str, name: str, family: Family, ranges: Ranges) -> list[Model]:
    used = [*family.parameters, *family.fixed]
    offered = {key: learner.parameters for key, learner in LEARNERS.items() if task in learner.tasks}
    learner = next((key for key, declared in offered.items() if set(used) <= set(declared)), None)
    if learner is None:
        choices = "; or ".join(", ".join(declared) for declared in offered.values())
        raise ValueError(f"family '{name}': no learner has all of {', '.join(used)}. Choose from {choices}")
    declared = offered[learner]
    free = {key: ranges.get(key, declared[key].range) for key in family.parameters}
    for key, (low, high) in (free | {key: (x, x) for key, x in family.fixed.items()}).items():
        if not declared[key].limits[0] <= low <= high <= declared[key].limits[1]:
            raise ValueError(f"family '{name}': {key} must stay within {list(declared[key].limits)}")
    types: list[int | None] = [*WEATHER_TYPES] if task == "wpt" and free else [None]
    models = [
        Model(
            f"{name}-t{t}" if t else name, name, learner, free, family.fixed, t, family.previous == "pattern"
        )
        for t in types
    ]
    if len(set(used)) < len(used) or (free and np.linalg.matrix_rank(models[0].mapping) < len(free)):
        raise ValueError(f"family '{name}': the parameters {', '.join(used)} repeat each other. Drop one")
    return models


def chance(task: str) -> Model:
    return build(task, "chance", GUESSING, {})[0]


def catalogue(
    task: str,
    families: Mapping[str, Family] = {},
    ranges: Mapping[str, tuple[float, float]] = {},
    hierarchical: bool = False,
) -> dict[str, Model]:
    """Every model that a study can name."""
    built_in = FAMILIES[task] | {"chance": GUESSING}
    if taken := sorted(set(families) & set(built_in)):
        raise ValueError(f"family '{taken[0]}' is built in. Give yours another name")
    ranges = {**(HIERARCHICAL_RANGES if hierarchical else {}), **ranges}
    return {
        model.name: model
        for name, family in {**built_in, **families}.items()
        for model in build(task, name, family, ranges)
    }


def resolve(names: Iterable[str], models: Mapping[str, Model]) -> list[Model]:
    """A name is a model's, a family's, or `all`."""
    found: dict[str, Model] = {}
    for name in names:
        matches = {key: model for key, model in models.items() if name in (key, model.family, "all")}
        if not matches:
            families = ", ".join(dict.fromkeys(model.family for model in models.values()))
            raise ValueError(f"unknown model '{name}'. This task has: {families}")
        found |= matches
    return list(found.values())
