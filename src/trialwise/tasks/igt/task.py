"""The Iowa gambling task."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from trialwise.core import payouts
from trialwise.core.columns import SEQUENCE
from trialwise.core.decoding import levels_of
from trialwise.core.feedback import amounts, with_reward
from trialwise.core.proposal import Proposal
from trialwise.core.responses import answers, numbered
from trialwise.core.task import Chart, Curve, Task, Term
from trialwise.core.timeline import Choice, Number
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.settings import Files, Label
from trialwise.readers.values import label_list, numbers
from trialwise.settings import Settings
from trialwise.tasks.igt import decks, recognition
from trialwise.tasks.igt.decks import DECKS, GOOD, PLANNED

BLOCK = 20


class IowaDesign(Settings):
    """The `design` of the Iowa gambling task."""

    unit: PositiveFloat = 100
    """Models divide the amounts by this. It should be the usual gain from a bad deck."""
    good_decks: tuple[Label, Label] | None = None
    """The two decks that pay in the long run. Found from the cards by default."""


class Iowa(Task):
    name, title = "igt", "Iowa gambling"
    timeline = (Choice("choice", 4), Number("reward"), Number("points"), Number("gain"), Number("loss"))
    world = decks.Dealer
    design_section = IowaDesign
    usual_models = ("pvl_delta", "pvl_decay", "orl")
    optional_roles = ("loss",)
    derived_scores = "accuracy|net_score|rare_losses"
    measure_names = ("switch_rate", "net_score", "rare_losses")
    curves: ClassVar = {
        "deck preferences": Curve(
            "deck",
            "share of choices",
            ("A", "B", "C", "D"),
            "In the classic task, C and D pay in the long run, and B and D seldom lose.",
        ),
        "good decks by block": Curve(f"block of {BLOCK} trials", "share of choices from the good decks"),
    }
    terms: ClassVar = {
        "accuracy": Term("good-deck rate", ""),
        "net_score": Term("net score", "choices from the good decks, minus those from the bad ones"),
        "rare_losses": Term(
            "share of decks that seldom lose", "the share of choices from the two decks that lose least often"
        ),
        "win_stay": Term("win-stay", "how often a deck is chosen again after a card without a loss"),
        "lose_shift": Term("lose-shift", "how often a deck is left after a card with a loss"),
    }

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], ["gain", "reward", "outcome"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge, self.stated.unit)

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        table = with_reward(table)
        given = answers(table, data)
        names = levels_of(self.timeline[0], given, data.options)
        choice = numbered(table, given, names, "deck", findings)
        trials = amounts(table, choice.notna(), data, findings).assign(choice=choice, scored=choice.notna())
        findings.stop_on_errors()
        points = trials["points"]
        if not data.options and (choice.nunique() < 4 or points.min() >= 0 or points.nunique() < 3):
            raise InputError(
                f"These files have {choice.nunique()} decks and amounts from {points.min():g} to"
                f" {points.max():g}."
                " The Iowa gambling task has four decks, with gains and losses. Check `task`, `columns.gain`"
                " and `columns.loss`, or list the four decks as `options`."
            )
        gain = points.clip(lower=0)
        if "gain" in table and "loss" in table:
            won = table.assign(gain=table["gain"].where(trials["scored"], ""))
            gain = numbers(won, "gain", "The gain", data, findings).fillna(0).where(trials["scored"])
        if not 0.1 <= gain[gain > 0].median() / self.stated.unit <= 10:
            message = (
                f"The usual gain is {gain[gain > 0].median():g}. Set `design.unit` to a bad deck's gain."
            )
            findings.add("error", "amounts in other units", message)
        trials = trials.assign(choice_label=given.where(choice.notna()), gain=gain, loss=gain - points)
        trials["scheme"] = decks.schemes(trials.join(table[SEQUENCE]))
        return trials.join(self.good(trials, names))

    def good(self, trials: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        if stated := self.stated.good_decks:
            if len(set(label_list(list(stated))) & set(names)) != 2:
                raise InputError(f"`design.good_decks` must name two of {', '.join(names)}.")
            return pd.DataFrame(
                dict(zip(GOOD, np.isin(names, label_list(list(stated))), strict=True)), trials.index
            )
        found = {scheme: decks.good_decks(own) for scheme, own in trials[trials["scored"]].groupby("scheme")}
        by_scheme = pd.DataFrame.from_dict(found, orient="index", columns=GOOD)
        return by_scheme.reindex(trials["scheme"], fill_value=False).set_axis(trials.index)

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        return {"unit": self.stated.unit}

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        planned = PLANNED[0] in trials
        cards = trials[PLANNED].to_numpy(float).reshape(-1, 4, 2) if planned else decks.recorded_cards(trials)
        points = cards[..., 0] - cards[..., 1]
        lowest, span = (points.min(), np.ptp(points)) if planned else payouts.scale(trials)
        return {"cards": cards, "lowest": np.full(len(trials), lowest), "span": np.full(len(trials), span)}

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return "the share of choices from the two good decks"

    def expected(self, trials: pd.DataFrame) -> np.ndarray:
        return trials[GOOD].to_numpy(float)

    def accurate(self, trials: pd.DataFrame) -> pd.Series:
        chosen = self.expected(trials)[np.arange(len(trials)), trials["choice"].fillna(1).to_numpy(int) - 1]
        return pd.Series(chosen, trials.index).where(trials["choice"].notna())

    def won(self, trials: pd.DataFrame) -> pd.Series:
        return trials["loss"] == 0

    def rare_losses(self, trials: pd.DataFrame) -> pd.Series:
        """Whether the deck is one of the two that lose least often, as B and D do."""
        losing = (trials["loss"] > 0).astype(float).where(trials["scored"])
        rates = losing.groupby([trials["scheme"], trials["choice"]]).mean()
        rare = rates.groupby(level=0).rank(method="first") <= 2
        chosen = rare.reindex(pd.MultiIndex.from_frame(trials[["scheme", "choice"]]))
        return chosen.set_axis(trials.index).astype(float)

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        who = trials["subject"]
        net = (2 * self.accurate(trials) - 1).groupby(who).sum()
        return (
            super()
            .scores(trials)
            .assign(net_score=net, rare_losses=self.rare_losses(trials).groupby(who).mean())
        )

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        sequence = [trials[name] for name in SEQUENCE]
        return super().measures(trials) | {
            "net_score": (2 * self.accurate(trials) - 1).groupby(sequence).sum(),
            "rare_losses": self.rare_losses(trials).groupby(sequence).mean(),
        }

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        block = trials.groupby(SEQUENCE).cumcount() // BLOCK + 1
        return {
            "deck preferences": trials["choice"].value_counts(normalize=True).reindex(DECKS, fill_value=0),
            "good decks by block": self.accurate(trials).groupby(block).mean(),
        }

    def charts(self, trials: pd.DataFrame) -> Iterator[Chart]:
        block = (trials.groupby(SEQUENCE).cumcount() // BLOCK + 1).rename(f"block of {BLOCK} trials")
        deck = trials["choice"].map(dict(zip(DECKS, "ABCD", strict=True))).rename("deck")
        panels = {
            "share of choices": pd.crosstab(block, deck, normalize="index"),
            "mean amount per card": trials["points"].groupby(deck).mean().to_frame(),
        }
        yield Chart("decks", "Which decks were chosen as the task went on, and what they paid.", panels)

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        schemes = trials["scheme"].nunique()
        yield f"The models saw each card's net amount, divided by {self.stated.unit:g}."
        yield (
            f"The recorded cards fell into {schemes} payoff scheme{'s' * (schemes > 1)}. Simulated agents"
            " drew a"
            " person's own cards from each deck, and then those of others in the same scheme."
        )

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        good = dict(zip(GOOD, [False, False, True, True], strict=True))
        cards = decks.classic_cards(settings.trials, rng) * self.stated.unit / 100
        return cards.assign(scheme=1, points=0.0, gain=0.0, loss=0.0, **good)

    def reading(self, settings: Any) -> dict[str, Any]:
        return {"format": "table", "options": list("1234"), "columns": {"gain": "gain", "loss": "loss"}}
