"""When the rule changes: on a fixed schedule, or once the person has earned it."""

from typing import Any

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.task import World
from trialwise.tasks.cards.decoding import DIMENSIONS

FEWEST_RIGHT = 3
TIGHTER = 0.6
"""How much less than the rules' durations a count of right answers must vary, to be what ends them."""


def spread(values: pd.Series) -> float:
    return (values - values.median()).abs().mean()


def criterion(trials: pd.DataFrame) -> tuple[int, str]:
    """The number of right answers that changes the rule, and how they are counted. It is 0 if none does."""
    sequence, right = [trials[name] for name in SEQUENCE], trials["reward"].eq(1)
    stretch = trials["since_switch"].eq(0).fillna(False).groupby(sequence).cumsum()
    # A miss may or may not break a run, so it is left out.
    finished = (stretch < stretch.groupby(sequence).transform("max")) & trials["choice"].notna()
    stretches = right[finished].groupby([*sequence, stretch])
    if stretches.ngroups < 2:
        return 0, ""
    counts = {
        "in a row": right[finished][::-1]
        .groupby([*sequence, stretch])
        .cummin()
        .groupby([*sequence, stretch])
        .sum(),
        "in all": stretches.sum(),
    }
    kind = min(counts, key=lambda name: -counts[name].value_counts().max())
    earned = spread(counts[kind]) < TIGHTER * spread(stretches.size()) and stretches.last().mean() > 0.95
    # A card that fits the old rule and the new one hides a change, so some counts are too high.
    count = int(counts[kind].mode().iloc[0])
    return (count, kind) if earned and count >= FEWEST_RIGHT else (0, "")


def order_of_rules(trials: pd.DataFrame) -> dict[str, np.ndarray]:
    """The recorded rule, and for each rule the chance that the next in the list follows it."""
    sequence = [trials[name] for name in SEQUENCE]
    rule = trials["rule"].map(dict(zip(DIMENSIONS, range(3), strict=True))).astype(float).fillna(0)
    step = (rule.groupby(sequence).shift(-1) - rule) % 3
    onward = pd.DataFrame({k: (step == 1).astype(float).where((rule == k) & (step > 0)) for k in range(3)})
    chances = onward.groupby(sequence).transform("mean").fillna(onward.mean()).fillna(1)
    return {"recorded_rule": rule.to_numpy(), "onward": chances.to_numpy()}


class Examiner(World):
    def start(self, design: Any) -> None:
        self.needed, self.in_a_row = design.switch_after, design.in_a_row
        self.rule, self.right = np.zeros(()), np.zeros(())

    def after_choice(self, trial: Any) -> dict[str, Any]:
        if not self.needed:
            return {"reward": 1.0 * (trial.choice == trial.correct)}
        rule = np.where(trial.number == 0, trial.recorded_rule, self.rule)
        reward = 1.0 * (trial.choice == trial.keys[rule])
        right = (self.right + 1) * reward if self.in_a_row else self.right + reward
        following = (rule + np.where(trial.luck() < trial.onward[rule], 1, 2)) % 3
        self.rule, self.right = (
            np.where(right < self.needed, rule, following),
            np.where(right < self.needed, right, 0),
        )
        return {"reward": reward, "rule": rule}
