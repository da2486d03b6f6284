"""What a trial holds, in the order in which a person meets it."""

from dataclasses import KW_ONLY, dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from trialwise.core.mistakes import Mistake


@dataclass(frozen=True)
class Number:
    """An amount, such as a reward."""

    name: str
    _: KW_ONLY
    hidden: bool = False
    """Known to the task's world, but never to a learner."""


@dataclass(frozen=True)
class Category(Number):
    """One of several things. The trial table counts them from 1, and a learner from 0."""

    levels: int | str = 2
    """How many there are, or a name under which the design holds the number found in the data."""


@dataclass(frozen=True)
class Choice(Category):
    """What the person chose. Whatever follows it in the timeline is unknown until it is made."""

    levels: int | str = "options"
    _: KW_ONLY
    no_response: int | None = None
    """The option, from 0, that not responding stands for. Without it, that is a miss."""


class Design(SimpleNamespace):
    """What is the same for everyone in a study, such as the number of `options`."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the design has no `{name}`. It has: {', '.join(vars(self))}.")

    def levels(self, field: Number) -> int | None:
        stated = getattr(field, "levels", None)
        return getattr(self, stated) if isinstance(stated, str) else stated


class Inputs(NamedTuple):
    """All that a learner is given."""

    design: Design
    timeline: tuple[Number, ...]
    values: dict[str, np.ndarray]
    """By field, with a row per scored trial."""
    restarts: np.ndarray | None
    """Whether the learner starts afresh after each trial."""


class Trial:
    """What `step` is given. Subclasses say what it means to make a choice."""

    def __init__(self, inputs: Inputs, values: dict[str, Any]) -> None:
        self._design, self._values = inputs.design, values
        self._timeline = [field for field in inputs.timeline if not field.hidden]
        self._pending = [field for field in self._timeline if isinstance(field, Choice)]

    def __getattr__(self, name: str) -> Any:
        names = [field.name for field in vars(self).get("_timeline", [])]
        if name not in names:
            raise AttributeError(
                f"the trial has no `{name}`. It has: {', '.join(names)}. List any further column of the"
                " data under `columns.extra`."
            )
        if self._pending and names.index(name) >= names.index(self._pending[0].name):
            raise Mistake(
                f"`trial.{name}` is not known until `{self._pending[0].name}` is made. Call `trial.choose`"
                " first. To use the last trial's, keep it in the state."
            )
        return self._values[name].copy()

    def choose(self, logits: Any = None, *, probabilities: Any = None, lapse: Any = 0) -> Any:
        """Scores the person's choice, or draws the agent's. Gives the option, counted from 0.

        `lapse` is the share of choices that are guesses instead.
        """
        if not self._pending:
            raise Mistake("`trial.choose` is called more often than the task has choices. Remove this call.")
        if (logits is None) == (probabilities is None):
            raise Mistake("Give `trial.choose` either logits or `probabilities=`.")
        choice, given = self._pending[0], self._array(probabilities if logits is None else logits)
        if given.shape != (options := self._design.levels(choice),):
            raise Mistake(
                f"`trial.choose` needs one number for each of the {options} options, but got the shape"
                f" {given.shape}."
            )
        if self._is_zero(lapse):
            self._decide(choice, given, logits is not None)
        else:
            shares = given if logits is None else self._softmax(given)
            self._decide(choice, (1 - lapse) * shares + lapse / len(given), False)
        return self._values[self._pending.pop(0).name].copy()

    def record(self, **values: Any) -> None:
        """Each becomes a column of the regressors. An array becomes a column for each of its numbers."""

    def _finish(self) -> None:
        if self._pending:
            raise Mistake(f"`step` ends without making `{self._pending[0].name}`. Call `trial.choose`.")

    def _is_zero(self, given: Any) -> bool:
        return bool(given == 0)

    def _softmax(self, logits: Any) -> Any:
        return np.exp(logits - np.logaddexp.reduce(logits))

    def _array(self, given: Any) -> Any:
        raise NotImplementedError

    def _decide(self, choice: Choice, given: Any, as_logits: bool) -> None:
        raise NotImplementedError
