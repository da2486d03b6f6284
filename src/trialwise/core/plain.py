"""Runs a learner as it is written. That is slow, and it is the standard for everything made from it."""

import traceback
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from trialwise.core.mistakes import Mistake, blaming, innermost
from trialwise.core.model import Model
from trialwise.core.timeline import Choice, Inputs, Trial

TOLERANCE = 1e-6
"""Of the sum of probabilities."""
ROUNDING = 1e-12
"""How far below zero a probability may be."""


class Scored(Trial):
    _log_lik = 0.0
    _impossible = False
    """Whether a choice with no probability is a mistake."""

    def _array(self, given: Any) -> np.ndarray:
        return np.asarray(given, float)

    def _decide(self, choice: Choice, given: np.ndarray, as_logits: bool) -> None:
        chosen = self._values[choice.name]
        if as_logits and not np.isfinite(given.max()):
            raise Mistake(
                f"The logits are {given}. They must not be NaN, plus infinity or all minus infinity."
            )
        if not as_logits and not (given.min() >= -ROUNDING and abs(given.sum() - 1) <= TOLERANCE):
            raise Mistake(
                f"The probabilities are {given}. They must be numbers from 0 to 1 that sum to 1. Correct the"
                " formula, or narrow the parameters' ranges."
            )
        with np.errstate(all="ignore"):
            logs = given - np.logaddexp.reduce(given) if as_logits else np.log(given.clip(0))
        if self._impossible and logs[chosen] == -np.inf:
            raise Mistake("The person's choice has no probability. Give every option some, as by a lapse.")
        self._log_lik += logs[chosen]


def log_likelihoods(
    model: Model,
    inputs: Inputs,
    rows: Iterable[int],
    theta: np.ndarray,
    place: Callable[[int], str] = str,
    impossible: bool = False,
) -> np.ndarray:
    """Of each of one sequence's `rows`. `place` describes a row, for an error."""
    found, suspect, fresh = [], [""], True

    def note(kind: str, _: int) -> None:
        suspect[0] = f"\nNumPy last met {kind} at {innermost(traceback.walk_stack(None))}"

    def where() -> str:
        stated = ", ".join(f"{name} = {x:.6g}" for name, x in zip(model.parameters, theta, strict=True))
        return f"This is at {place(row)}{', with ' * bool(stated)}{stated}.{suspect[0]}"

    with np.errstate(all="call", under="ignore", call=note):
        for row in rows:
            if fresh:
                learner = model.instance([np.float64(x) for x in theta])
                with blaming(learner.start, where):
                    learner.start(inputs.design)
            trial = Scored(inputs, {name: values[row] for name, values in inputs.values.items()})
            trial._impossible = impossible
            with blaming(learner.step, where):
                learner.step(trial)
                trial._finish()
            found.append(trial._log_lik)
            fresh = inputs.restarts is not None and inputs.restarts[row]
    return np.array(found)
