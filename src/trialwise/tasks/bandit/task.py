"""The bandit task."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from trialwise.core import payouts
from trialwise.core.columns import SEQUENCE, runs_of
from trialwise.core.proposal import Proposal
from trialwise.core.task import Curve, Task, World
from trialwise.core.timeline import Category, Choice, Number
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.settings import Files
from trialwise.settings import Probability, Settings
from trialwise.tasks.bandit import decoding, recognition

AROUND_REVERSAL = range(-5, 15)


class BanditDesign(Settings):
    """The `design` of a bandit."""

    payoffs: list[Probability] | None = Field(default=None, min_length=2)
    """Each arm's chance of reward, if that is the same throughout and for everyone."""


class Arms(World):
    def after_choice(self, trial: Any) -> dict[str, Any]:
        def paid(arm: Any) -> Any:
            return np.where(trial.luck() < trial.chance[arm], trial.high[arm], trial.low[arm])

        reward = paid(trial.choice)
        other = np.where(trial.other_shown, paid(np.where(trial.choice == 0, 1, 0)), 1 - reward)
        return {"reward": reward, "points": trial.lowest + trial.span * reward, "other_reward": other}


class Bandit(Task):
    name = title = "bandit"
    timeline = (
        Category("context", "contexts"),
        Choice("choice"),
        Number("reward"),
        Number("points"),
        Number("other_reward"),
    )
    world = Arms
    design_section = BanditDesign
    usual_models = ("single_rate", "dual_rate", "dual_sticky", "double_update")
    optional_roles = ("context", "loss", "other_reward", "best", "payoffs")
    curves: ClassVar = {"accuracy around a reversal": Curve("trials since the best arm changed")}

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], ["reward", "outcome", "gain"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge)

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        return decoding.decode(table, data, self.stated.payoffs, findings)

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        first = trials.iloc[0]
        sizes = {"options": int(first["options"]), "contexts": int(first.get("contexts", 1))}
        return sizes | {"graded": bool(first.get("graded", False))}

    def field(self, trials: pd.DataFrame, field: Number) -> np.ndarray:
        usual = {"context": 1, "points": trials["reward"], "other_reward": 1 - trials["reward"]}
        if field.name in usual:
            given = trials.get(field.name, pd.Series(np.nan, trials.index))
            trials = given.fillna(usual[field.name]).to_frame(field.name)
        return super().field(trials, field)

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        shown = trials["other_reward"].notna() if "other_reward" in trials else np.zeros(len(trials), bool)
        lowest, span = (np.full(len(trials), x) for x in payouts.scale(trials))
        return payouts.of(trials)._asdict() | {
            "other_shown": np.asarray(shown),
            "lowest": lowest,
            "span": span,
        }

    def played(self, trials: pd.DataFrame, outcomes: dict[str, np.ndarray]) -> pd.DataFrame:
        played = super().played(trials, {name: x for name, x in outcomes.items() if name in trials})
        if "other_reward" in trials:
            played["other_reward"] = played["other_reward"].where(trials["other_reward"].notna())
        return played

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        if "best" in trials:
            return "the share of answers that chose the best arm"
        graded = self.design(trials)["graded"]
        return (
            "the mean reward, from 0 for the lowest to 1 for the highest"
            if graded
            else "the share of answers that were rewarded"
        )

    def expected(self, trials: pd.DataFrame) -> np.ndarray | None:
        payoffs = payouts.stated(trials)
        if "best" not in trials:
            return payoffs
        if payoffs is None:
            return 1.0 * (
                trials[["best"]].to_numpy(float, na_value=0) == 1 + np.arange(trials["options"].iloc[0])
            )
        return 1.0 * (payoffs == payoffs.max(axis=1, keepdims=True))

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        if "best" not in trials or (best := self.expected(trials)) is None:
            return trials["reward"].astype(float)
        chosen = best[np.arange(len(trials)), trials["choice"].fillna(1).to_numpy(int) - 1]
        return pd.Series(chosen, trials.index).where(trials["choice"].notna() & trials["best"].notna())

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        if "best" in trials:
            return super().scores(trials)
        return trials["reward"].fillna(0).groupby(trials["subject"]).mean().to_frame("accuracy")

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        if "best" not in trials:
            return {}
        within = trials.groupby(runs_of(trials, "context")).ngroup()
        best = trials["best"].astype(float).groupby(within).ffill().groupby(within)
        if not (changed := best.diff().fillna(0) != 0).any():
            return {}
        position = best.cumcount()
        reversal = position.where(changed).groupby(within)
        sides, accurate = (
            [position - reversal.ffill(), (position - reversal.bfill()).replace(0, np.nan)],
            self.accurate(trials),
        )
        curve = pd.concat([accurate.groupby(side).mean() for side in sides]).sort_index()
        curve = curve[curve.index.isin(AROUND_REVERSAL)].rename(int)
        return {"accuracy around a reversal": curve} if len(curve) else {}

    def steady(self, trials: pd.DataFrame) -> bool:
        schedule = trials.filter(regex="^(best|payoff_.*)$")
        within = [trials[name] for name in [*SEQUENCE, "context"] if name in trials]
        return super().steady(trials) and not (schedule.groupby(within).nunique() > 1).any(axis=None)

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return {
            label: trials[name]
            for name, label in {"context": "stimulus", "best": "best arm"}.items()
            if name in trials
        }

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        if self.design(trials)["graded"]:
            yield "Rewards were scaled to run from 0 for the study's lowest to 1 for its highest."
        if "payoff_1" in trials:
            yield "Simulated agents played the stated schedule of payoffs."
        elif "best" in trials:
            yield (
                "Simulated agents played the recorded schedule of best arms, with each person's mean rewards"
                " for the best arm and for the others."
            )
        else:
            yield (
                "The schedule of payoffs was not given, so the accuracy of guessing is unknown. For simulated"
                " agents, each arm's payoff was estimated within each sequence, as it changed over time."
            )

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        chances = {f"payoff_{arm}": chance for arm, chance in enumerate(settings.payoffs, 1)}
        return pd.DataFrame(chances | {"options": len(chances)}, range(settings.trials))

    def reading(self, settings: Any) -> dict[str, Any]:
        arms = [str(arm + 1) for arm in range(len(settings.payoffs))]
        return {"format": "table", "options": arms, "columns": {"payoffs": [f"payoff_{arm}" for arm in arms]}}
