"""What a user writes: a learner, its parameters, and the families of models that free some of them."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import ConfigDict, Field

from trialwise.core.plugins import Pluggable
from trialwise.settings import Settings

Range = tuple[float, float]


class Declaration:
    """On a running learner, the attribute of its name holds the value."""

    if TYPE_CHECKING:

        def __get__(self, learner: object, kind: type) -> Any: ...


@dataclass(frozen=True)
class Parameter(Declaration):
    """`Parameter(low, high, meaning)` is a number that is fitted to each person, within that range.

    `default=` is its value in a family that does not free it. `sets=` names other parameters that it stands
    for, as one learning rate stands for two.
    """

    low: float
    high: float
    meaning: str = ""
    _: KW_ONLY
    default: float = 0
    sets: tuple[str, ...] = ()
    limits: Range = (-inf, inf)
    """The widest range that a config may give it."""
    when: Mapping[str, Range] = field(default_factory=dict)
    """Other ranges: for `hierarchical` fits, or for a design in which the named attribute is true."""

    def __post_init__(self) -> None:
        if not (isfinite(self.low) and isfinite(self.high) and self.low < self.high):
            raise ValueError("A parameter's range is two finite numbers, the lower first.")


def share(meaning: str, **more: Any) -> Parameter:
    """A parameter that makes sense only between 0 and 1."""
    return Parameter(0, 1, meaning, limits=(0, 1), **more)


@dataclass(frozen=True)
class Switch(Declaration):
    """A choice between ways of working, which each family makes. The first is the default."""

    ways: tuple[str, ...]
    affects: str
    """The parameter without which it makes no difference."""


class Family(Settings):
    """A model made from some of a learner's parameters. Further keys set the learner's switches."""

    model_config = ConfigDict(extra="allow")

    parameters: list[str]
    """The free parameters. Those that are neither free nor fixed have their default, which is mostly 0."""
    fixed: dict[str, float] = Field(default_factory=dict)
    """Parameters held at another value."""
    learner: str | None = None
    """Needed only where several learners have these parameters. The first is used by default."""


class Learner(metaclass=Pluggable):
    """Declare each `Parameter` in the class. `start` sets the state, and `step` plays one trial."""

    task: ClassVar[Any] = ()
    """The name of the task that it plays, or several names."""
    families: ClassVar[Mapping[str, str | Family]] = {}
    """By name, each with its free parameters. Without any, the learner is one model that frees them all."""
    variants: ClassVar[Mapping[str, str]] = {}
    """Makes a model `<family>-<variant>` for each, by name with its meaning. `self.variant` is the name."""
    products: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of parameters that trade off, so that their product is tested too."""
    signed: ClassVar[tuple[str, ...]] = ()
    """Parameters that are tested against zero."""
    on_request: ClassVar[bool] = False
    """Leaves its models out of `all`."""
    variant: str | None = None

    def start(self, design: Any) -> None:
        """Whatever is set here is the state."""

    def step(self, trial: Any) -> None:
        raise NotImplementedError("A learner needs a method `step(self, trial)`.")

    @classmethod
    def inert(cls, ranges: Mapping[str, Range]) -> set[str]:
        """The parameters that cannot change a choice while all stay within `ranges`."""
        return set()


def name_of(kind: type) -> str:
    """`DualRate` is called `dual_rate`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", kind.__name__).lower()


def declared[T](learner: type[Learner], kind: type[T]) -> dict[str, T]:
    """Its parameters or switches, the inherited ones first."""
    members = {name: item for base in learner.__mro__[::-1] for name, item in vars(base).items()}
    return {name: item for name, item in members.items() if isinstance(item, kind)}


def families_of(learner: type[Learner]) -> dict[str, Family]:
    """A subclass does not inherit them, since their names are taken."""
    everything = [name for name, parameter in declared(learner, Parameter).items() if not parameter.sets]
    stated = vars(learner).get("families") or {name_of(learner): Family(parameters=everything)}
    return {
        name: Family(parameters=re.findall(r"\w+", family)) if isinstance(family, str) else family
        for name, family in stated.items()
    }


class Chance(Learner):
    """Every option is equally likely. A task replaces it by a family of its own called `chance`."""

    def start(self, design: Any) -> None:
        self.choices = design.choices

    def step(self, trial: Any) -> None:
        for options in self.choices:
            trial.choose([0.0] * options)
