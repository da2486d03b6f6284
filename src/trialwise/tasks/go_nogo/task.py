"""The go/no-go task."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from trialwise.core import payouts
from trialwise.core.columns import SEQUENCE
from trialwise.core.proposal import Proposal
from trialwise.core.task import Curve, Task, Term, World
from trialwise.core.timeline import Category, Choice, Number
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.settings import Files
from trialwise.tasks.go_nogo import decoding, recognition

CELLS = ("go to win", "go to avoid", "no-go to win", "no-go to avoid")
SCORES = tuple(f"accuracy_{cell.replace('-', '').replace(' ', '_')}" for cell in CELLS)
RELIABILITY = 0.8
"""In a simulated study: how often the right response brings the better outcome."""


def cells(trials: pd.DataFrame) -> pd.Series:
    """From 1, in the order of `CELLS`."""
    return 1 + 2 * (trials["best"].astype(float) == 1) + (trials["valence"] == "avoid")


class Outcomes(World):
    def after_choice(self, trial: Any) -> dict[str, Any]:
        points = np.where(trial.luck() < trial.chance[trial.choice], trial.better, trial.worse)
        return {"points": points, "reward": (points - trial.lowest) / trial.span}


class GoNoGo(Task):
    name, title = "go_nogo", "go/no-go"
    timeline = (
        Category("context", "contexts"),
        Choice("choice", 2, no_response=0),
        Number("reward"),
        Number("points"),
    )
    world = Outcomes
    usual_models = ("instrumental", "biased", "pavlovian", "pavlovian_dual")
    optional_roles = ("loss", "best")
    usual_columns = recognition.USUAL
    derived_scores = "accuracy.*|go_rate|pavlovian_bias"
    measure_names = (*SCORES, "go_rate", "pavlovian_bias")
    signed = ("pavlovian_bias",)
    curves: ClassVar = {
        "accuracy by kind of stimulus": Curve(
            "", "accuracy", CELLS, "A Pavlovian bias favours the first and the last."
        )
    }
    terms: ClassVar = {
        **{name: Term(f"{cell} accuracy", "") for name, cell in zip(SCORES, CELLS, strict=True)},
        "go_rate": Term("go rate", "the share of trials with a response"),
        "pavlovian_bias": Term(
            "Pavlovian bias", "the go rate for stimuli that can win, minus that for stimuli that can lose"
        ),
    }

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], ["context"], ["reward", "outcome", "gain"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge)

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        return decoding.decode(table, data, findings)

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        return super().design(trials) | {"largest": float(trials["largest"].iloc[0])}

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        if "planned" in trials:
            worse, rates, scale = (
                -1.0 * (trials["valence"] == "avoid"),
                [1 - RELIABILITY, RELIABILITY],
                (-1.0, 2.0),
            )
            better = worse + 1
        else:
            points = trials["points"].groupby(trials["valence"])
            worse, better, scale = points.transform("min"), points.transform("max"), payouts.scale(trials)
            rates = (
                self.won(trials).groupby(self.accurate(trials)).mean().reindex([0, 1]).fillna(0.5).tolist()
            )
        fields = {"worse": worse, "better": better, "lowest": scale[0], "span": scale[1]}
        chance = {"chance": np.take(rates, self.expected(trials).astype(int))}
        return chance | {name: np.full(len(trials), x, float) for name, x in fields.items()}

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return "the share of trials with the response that pays better"

    def expected(self, trials: pd.DataFrame) -> np.ndarray:
        return 1.0 * (trials[["best"]].to_numpy(float) == [1, 2])

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        return (trials["choice"] == trials["best"]).astype(float)

    def won(self, trials: pd.DataFrame) -> pd.Series:
        return decoding.is_better(trials)

    def summary(self, trials: pd.DataFrame, by: list[pd.Series]) -> pd.DataFrame:
        """The bias is how much more often a stimulus that can win is answered than one that can lose."""
        accurate, cell = self.accurate(trials), cells(trials).where(trials["valence"] != "either")
        table = pd.DataFrame({name: accurate.where(cell == k) for k, name in enumerate(SCORES, 1)})
        table = table.assign(go_rate=trials["choice"].astype(float) - 1).groupby(by).mean()
        return table.assign(pavlovian_bias=table[list(SCORES)] @ np.array([1, -1, -1, 1]) / 2)

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        return super().scores(trials).join(self.summary(trials, [trials["subject"]]))

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return dict(self.summary(trials, [trials[name] for name in SEQUENCE]).items())

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        found = self.summary(trials, [pd.Series(0, trials.index)]).iloc[0]
        by_cell = found[list(SCORES)].set_axis(range(1, 5)).dropna()
        rates = {"go rate": found["go_rate"], "Pavlovian bias": found["pavlovian_bias"]}
        return rates | ({"accuracy by kind of stimulus": by_cell} if len(by_cell) else {})

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        return {
            "Win or Avoid": trials["valence"].map({"win": "W", "avoid": "A"}),
            "better option": trials["best"],
        }

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        yield (
            "No response counted as a choice, and the models saw outcomes divided by"
            f" {trials['largest'].iloc[0]:g}."
        )
        if "inferred" in trials:
            yield "The right response to each stimulus was inferred from the outcomes that followed it."

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        """Four stimuli, equally often (Guitart-Masip et al. 2012)."""
        cell = rng.permutation(np.arange(settings.trials) % 4)
        stimuli = {"context": cell + 1, "best": 2 - cell // 2, "valence": np.take(["win", "avoid"], cell % 2)}
        return pd.DataFrame(stimuli).assign(contexts=4, largest=1.0, points=0.0, planned=True)

    def raw_files(
        self, trials: pd.DataFrame, truth: pd.DataFrame, rng: np.random.Generator
    ) -> dict[str, bytes]:
        worded = {name: trials[name].map({1: "no-go", 2: "go"}) for name in ("choice", "best")}
        return super().raw_files(trials.drop(columns="reward").assign(**worded), truth, rng)

    def reading(self, settings: Any) -> dict[str, Any]:
        return {
            "format": "table",
            "options": ["no-go", "go"],
            "columns": {"reward": "points", "best": "best"},
        }
