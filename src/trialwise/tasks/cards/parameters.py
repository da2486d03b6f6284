"""What several of card sorting's learners declare."""

from typing import Any

from trialwise.core.learner import Learner, Parameter, share
from trialwise.tasks.cards.decoding import DIMENSIONS

BETA = Parameter(0, 10, "inverse temperature", limits=(0, 50))


class TwoRates(Learner):
    task = "wcst"
    alpha = share("learning rate", sets=("alpha_pos", "alpha_neg"))
    alpha_pos = share("learning rate after right answers")
    alpha_neg = share("learning rate after wrong answers")
    products = (("alpha_pos", "beta"), ("alpha_neg", "beta"))


def by_rule(values: Any) -> dict[str, Any]:
    return {f"value_{rule}": value for rule, value in zip(DIMENSIONS, values, strict=True)}
