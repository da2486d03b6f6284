"""The two-step task."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from trialwise.core import payouts
from trialwise.core.columns import SEQUENCE
from trialwise.core.proposal import Proposal
from trialwise.core.task import Curve, Task, Term, World
from trialwise.core.timeline import Category, Choice, Number
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.settings import Files
from trialwise.settings import Settings
from trialwise.tasks.two_step import decoding, recognition

AFTER = ("rewarded, common", "rewarded, rare", "unrewarded, common", "unrewarded, rare")
INDICES = {"model_free_index": [1, 1, -1, -1], "model_based_index": [1, -1, -1, 1]}
"""The effect of reward on staying, and that of reward x transition."""
WALK, PAYOFF_RANGE = 0.025, (0.25, 0.75)


class TwoStepDesign(Settings):
    """The `design` of the two-step task."""

    common: float = Field(default=0.7, gt=0.5, le=1)
    """The chance of the common transition."""


def is_common(trials: pd.DataFrame) -> pd.Series:
    return ((trials["choice"] == trials["state"]) == (trials["leads_to"] == 1)).astype(float)


class Stages(World):
    def start(self, design: Any) -> None:
        self.common = design.common

    def after_choice(self, trial: Any) -> dict[str, Any]:
        usual = trial.choice != trial.leads_to
        return {"state": 1.0 * (usual == (trial.luck() < self.common))}

    def after_second_choice(self, trial: Any) -> dict[str, Any]:
        arm = 2 * trial.state + trial.second_choice
        return {"reward": np.where(trial.luck() < trial.chance[arm], trial.high[arm], trial.low[arm])}


class TwoStep(Task):
    name, title = "two_step", "two-step"
    timeline = (
        Category("leads_to", 2),
        Number("transitions"),
        Choice("choice", 2),
        Category("state", 2),
        Choice("second_choice", 2),
        Number("reward"),
    )
    world = Stages
    design_section = TwoStepDesign
    usual_models = ("hybrid", "model_free", "model_based")
    optional_roles = ("state", "payoffs", "loss")
    usual_columns = recognition.USUAL
    derived_scores = "accuracy|model_(free|based)_index"
    measure_names = ("switch_rate", *INDICES)
    signed = tuple(INDICES)
    curves: ClassVar = {
        "staying": Curve(
            "the last trial",
            "chance of repeating the first choice",
            AFTER,
            "A model-free learner stays after any reward. A model-based one stays after a common rewarded"
            " trial or a rare unrewarded one.",
        )
    }
    terms: ClassVar = {
        "accuracy": Term("reward rate", ""),
        "model_free_index": Term(
            "model-free index",
            "how much more often the first choice is repeated after a reward than after none",
        ),
        "model_based_index": Term(
            "model-based index",
            "half the difference between that effect of reward after common and after rare transitions",
        ),
    }

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], ["second_choice"], ["reward", "outcome", "gain"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge)

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        trials = decoding.decode(table, data, findings)
        common = is_common(trials)[trials["scored"]]
        if abs(common.mean() - self.stated.common) > 0.02 + 2 / np.sqrt(max(len(common), 1)):
            message = (
                f"The common transition came on {common.mean():.0%} of trials, and not"
                f" {self.stated.common:.0%}."
                " Check that `columns.choice` is the stimulus and not the side, or set `design.common`."
            )
            findings.add("error", "other transitions", message)
        return trials

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        return {"common": self.stated.common}

    def field(self, trials: pd.DataFrame, field: Number) -> np.ndarray:
        """`leads_to` is the first option's common state, and `transitions` is first options x states."""
        if field.name != "transitions":
            return super().field(trials, field)
        usual = np.eye(2) == (trials["leads_to"] == 1).to_numpy(bool)[:, None, None]
        return np.where(usual, self.stated.common, 1 - self.stated.common)

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        arm = 2 * trials["state"] + trials["second_choice"] - 2
        return payouts.of(trials.assign(choice=arm, options=4))._asdict()

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return (
            "the mean reward, from 0 to 1"
            if "graded" in trials
            else "the share of completed trials that were rewarded"
        )

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        return trials["reward"].astype(float)

    def chance(self, trials: pd.DataFrame) -> float:
        payoffs = payouts.stated(trials[trials["scored"]])
        return np.nan if payoffs is None else payoffs.mean()

    def staying(self, trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        """The chance of repeating the first choice after each kind of trial, and the two indices."""
        trials = trials[trials["scored"]]
        stayed, kind = self.stayed(trials), 2 * ~self.won(trials) + 1 - is_common(trials)
        table = pd.DataFrame({name: stayed.where(kind == k) for k, name in enumerate(AFTER)})
        table = table.groupby([trials[name] for name in by] or np.zeros(len(trials))).mean()
        return table.assign(**{name: table @ np.array(signs) / 2 for name, signs in INDICES.items()})

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        return super().scores(trials).join(self.staying(trials, ["subject"])[list(INDICES)])

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return super().measures(trials) | dict(self.staying(trials, SEQUENCE)[list(INDICES)].items())

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        found = self.staying(trials, []).iloc[0]
        return {
            "staying": found[list(AFTER)].set_axis(range(1, 5)),
            "effect of reward": found["model_free_index"],
            "reward × transition": found["model_based_index"],
        }

    def stimuli(self, trials: pd.DataFrame) -> pd.DataFrame:
        return trials.filter(regex="^(leads_to|payoff_)")

    def steady(self, trials: pd.DataFrame) -> bool:
        return False

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        kind = is_common(trials).map({0: "R", 1: "C"}).where(trials["scored"])
        return {"Common or Rare": kind, "second choice": trials["second_choice"]}

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        yield (
            "A trial in which either choice was missed was skipped whole. Each sequence's common"
            " transitions were"
            f" read from its trials, and taken to have a chance of {self.stated.common:g}."
        )
        if "payoff_1" not in trials:
            yield (
                "For simulated agents, the payoffs were estimated within each sequence, as they changed"
                " over time."
            )

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        """Chances of reward that wander between reflecting bounds (Daw et al. 2011)."""
        low, span = PAYOFF_RANGE[0], np.ptp(PAYOFF_RANGE)
        walk = rng.uniform(0, span, 4) + rng.normal(0, WALK, (settings.trials, 4)).cumsum(axis=0)
        payoffs = low + span - np.abs(walk % (2 * span) - span)
        return pd.DataFrame(payoffs, columns=[f"payoff_{arm}" for arm in range(1, 5)]).assign(leads_to=1)

    def reading(self, settings: Any) -> dict[str, Any]:
        return {
            "format": "table",
            "columns": {"state": "state", "payoffs": [f"payoff_{arm}" for arm in range(1, 5)]},
        }
