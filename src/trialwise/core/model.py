"""A model: a learner on a task, with some parameters free and the others held."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from trialwise.core.learner import Learner, Parameter, Range, declared
from trialwise.core.task import Task
from trialwise.core.timeline import Design


@dataclass(frozen=True)
class Model:
    name: str
    family: str
    task: Task
    learner: type[Learner]
    ranges: dict[str, Range]
    fixed: dict[str, float] = field(default_factory=dict)
    variant: str | None = None
    switches: dict[str, str] = field(default_factory=dict)
    stated: tuple[str, ...] = ()
    """The parameters whose ranges the config gives."""

    @property
    def parameters(self) -> list[str]:
        return list(self.ranges)

    @cached_property
    def low(self) -> np.ndarray:
        return np.array([low for low, _ in self.ranges.values()], float)

    @cached_property
    def width(self) -> np.ndarray:
        return np.array([high - low for low, high in self.ranges.values()], float)

    @cached_property
    def declarations(self) -> dict[str, Parameter]:
        return declared(self.learner, Parameter)

    @property
    def slots(self) -> list[str]:
        """The parameters that the learner reads: all but those that stand for others."""
        return [name for name, parameter in self.declarations.items() if not parameter.sets]

    def _weights(self, names: Iterable[str]) -> np.ndarray:
        sets = [self.declarations[name].sets or [name] for name in names]
        return np.array([[slot in own for own in sets] for slot in self.slots], float).reshape(
            len(self.slots), len(sets)
        )

    @cached_property
    def mapping(self) -> np.ndarray:
        """With `offset`, takes the free parameters to the slots."""
        return self._weights(self.ranges)

    @cached_property
    def offset(self) -> np.ndarray:
        untouched = ~self._weights([*self.ranges, *self.fixed]).any(axis=1)
        defaults = untouched * [self.declarations[slot].default for slot in self.slots]
        return defaults + self._weights(self.fixed) @ np.array(list(self.fixed.values()), float)

    def on(self, design: Design) -> Model:
        """With the ranges that its parameters declare for this design."""
        suited = {
            name: span
            for name in self.ranges
            for condition, span in self.declarations[name].when.items()
            if name not in self.stated and getattr(design, condition, False)
        }
        return replace(self, ranges=self.ranges | suited) if suited else self

    def instance(self, theta: Sequence[Any]) -> Learner:
        """A learner with these values of the free parameters, which has not yet started."""
        learner = self.learner()
        slots = {
            slot: sum((x for x, weight in zip(theta, row, strict=True) if weight), np.float64(offset))
            for slot, row, offset in zip(self.slots, self.mapping, self.offset, strict=True)
        }
        vars(learner).update(slots | self.switches, variant=self.variant)
        return learner
