"""The weather-prediction task."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.proposal import Proposal
from trialwise.core.scores import switch_rate
from trialwise.core.task import Chart, Curve, Task, Term, World
from trialwise.core.timeline import Category, Choice, Number
from trialwise.paths import ROOT
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.settings import Files
from trialwise.tasks.weather import decoding, logs, recognition, strategies
from trialwise.tasks.weather.decoding import NUMBER, SPELLING, WeatherDesign


class Sky(World):
    def after_choice(self, trial: Any) -> dict[str, Any]:
        return {"reward": 1.0 * (trial.choice == trial.correct)}


class Weather(Task):
    name, title = "wpt", "weather-prediction"
    timeline = (Category("pattern", 15), Number("cues"), Choice("choice", 2), Number("reward"))
    world = Sky
    design_section = WeatherDesign
    usual_models = (
        *("single", "neg", "pos", "pos_neg", "pos_2beta", "pos_ramp", "pos_repeat_input", "pos_repeat"),
        *("pos_decay", "pos_neg_2beta", "pos_neg_ramp", "pos_neg_repeat_input", "pos_neg_repeat"),
        *("pos_neg_decay", "pos_repeat_2beta", "pos_repeat_ramp", "pos_repeat_decay"),
    )
    usual_columns = recognition.USUAL
    derived_scores = "accuracy|switch_rate|misleading_trials"
    measure_names = ("switch_rate", "multi_cue")
    curves: ClassVar = {
        "answers by the odds of a pattern": Curve(
            "chance of outcome 2 (%)",
            "share of answers that name it",
            reading="Probability matching follows the diagonal, and optimal play is a step at 50%.",
        )
    }
    score_tables = ("strategies",)
    terms: ClassVar = {
        "strategies": Term(
            "strategies",
            f"Each block of {strategies.BLOCK} trials was classed as multi-cue (the likelier outcome of every"
            " pattern), one-cue (by the presence of one cue), singleton (the likelier outcome of single cues,"
            " and otherwise a guess) or guessing (Gluck et al., 2002), by its likelihood with an unknown"
            " error"
            f" rate below one half. A strategy had to be {strategies.LEAD} times likelier than every other to"
            " stand out.",
        ),
        "multi_cue": Term(
            "multi-cue share", "the share of blocks in which the multi-cue strategy stands out"
        ),
        "win_stay": Term(
            "win-stay", "how often an answer is repeated on the trial after a right one, whatever the cues"
        ),
        "lose_shift": Term(
            "lose-shift", "how often the answer changes on the trial after a wrong one, whatever the cues"
        ),
    }

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], ["cues", "pattern"], ["outcome", "reward"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge, self.needs)

    def first_analyses(self) -> str:
        return "maximum_likelihood:\n  models: [all]  # or families and models, such as [pos, pos_neg-t2]"

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        return decoding.decode(table, data, self.stated, findings)

    def shown(self, trials: pd.DataFrame) -> pd.DataFrame:
        return super().shown(trials).assign(pattern=trials["pattern"].map(SPELLING))

    def field(self, trials: pd.DataFrame, field: Number) -> np.ndarray:
        if field.name == "cues":
            return 1.0 * (trials[["pattern"]].to_numpy(int) >> np.arange(4) & 1)
        return super().field(trials, field)

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        return {"correct": trials["correct"].to_numpy(float, na_value=0) - 1}

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return "the share of answers that name the likelier outcome"

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        """Missing where the response was missed, or where the pattern has no optimal answer."""
        return (trials["choice"].astype("Int64") == trials["optimal"]).astype(float)

    def expected(self, trials: pd.DataFrame) -> np.ndarray:
        return 1.0 * (trials[["optimal"]].to_numpy(float, na_value=0) == [1, 2])

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        misleading = (trials["correct"] != trials["optimal"]).astype(float)
        return (
            super()
            .scores(trials)
            .assign(
                switch_rate=switch_rate(trials, ["subject"]),
                misleading_trials=misleading.groupby(trials["subject"]).mean(),
            )
        )

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        found = strategies.strategies(trials).set_index(SEQUENCE)["strategy"]
        return super().measures(trials) | {
            "multi_cue": found.eq(strategies.MULTI_CUE).groupby(SEQUENCE).mean()
        }

    def tabulate(self, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {"strategies": strategies.strategies(trials)}

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        odds = (10 * (10 * trials["chance_of_second"]).round()).astype(int)
        return {"answers by the odds of a pattern": (trials["choice"].astype(float) - 1).groupby(odds).mean()}

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return {"likelier outcome": trials["optimal"]}

    def difficulty(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return {"input strength": trials["strength"]}

    def charts(self, trials: pd.DataFrame) -> Iterator[Chart]:
        names = trials.groupby("choice")["choice_label"].first().reindex([1, 2]).fillna("other")
        counts = pd.crosstab(
            trials["pattern"].map(SPELLING).rename("cues shown"), trials["correct"].map(names)
        )
        counts = counts.reindex(columns=names.unique(), fill_value=0)
        panels = {
            "trials per session": counts / trials.groupby(SEQUENCE).ngroups,
            f"probability of {names.iloc[0]}": counts.iloc[:, :1].div(counts.sum(axis=1), axis=0),
        }
        yield Chart(
            "patterns", f"How often each cue pattern brought each outcome. Outcome 2 is {names[2]}.", panels
        )

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        yield "A pattern's input strength is 2 |p - 0.5|, where p is the chance of an outcome after it."

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        """The patterns of `resources/weather_patterns.csv`, scaled to the length. Option 1 is rain."""
        table = pd.read_csv(ROOT / "resources/weather_patterns.csv", dtype={"pattern": str})
        edges = np.round(settings.trials * table["per_200_trials"].cumsum() / table["per_200_trials"].sum())
        counts = np.diff(edges.astype(int), prepend=0)
        rows = [
            (NUMBER[pattern], 1 if showing < round(count * rain) else 2)
            for pattern, rain, count in zip(table["pattern"], table["rain"], counts, strict=True)
            for showing in range(count)
        ]
        return pd.DataFrame(rng.permutation(rows), columns=["pattern", "correct"])

    def raw_files(
        self, trials: pd.DataFrame, truth: pd.DataFrame, rng: np.random.Generator
    ) -> dict[str, bytes]:
        group = truth.set_index("subject")["group"]
        return {
            f"weather-{who}-1.txt": logs.eprime_log(rows, who, group[who])
            for who, rows in trials.groupby("subject")
        }

    def reading(self, settings: Any) -> dict[str, Any]:
        return {"format": "eprime", "columns": logs.COLUMNS}
