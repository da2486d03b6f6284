"""The card-sorting task."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from trialwise.core.columns import SEQUENCE
from trialwise.core.proposal import Proposal
from trialwise.core.task import Curve, Raw, Task, Term
from trialwise.core.timeline import Category, Choice, Number
from trialwise.readers.findings import Findings
from trialwise.readers.judge import Judge
from trialwise.readers.psytoolkit.export import read_export
from trialwise.readers.settings import Files, Label
from trialwise.readers.sources import Source
from trialwise.settings import Settings
from trialwise.tasks.cards import battery, clinical, decoding, export, features, recognition, switching
from trialwise.tasks.cards.decoding import DIMENSIONS, KEYS, is_perseverative, matches

RULE_LASTS, BEFORE_SWITCH, AFTER_SWITCH = 10, 3, 10
# The clinical scores that are compared between groups, by their names as measures.
COMPARED = {
    "categories": "categories",
    "clinical_perseverative_errors": "perseverative_errors",
    "conceptual_level": "conceptual_level",
    "failures_to_maintain_set": "failures_to_maintain_set",
    "trials_to_first_category": "trials_to_first_category",
}


class CardsDesign(Settings):
    """The `design` of card sorting."""

    switch_after: int | None = Field(default=None, ge=0)
    """How many right answers change the rule, or 0 for a fixed schedule. Found in the data by default."""
    right_answers: Literal["in a row", "in all"] = "in a row"
    """How `switch_after` is counted."""
    key_cards: list[tuple[Label, Label, Label]] = Field(default=features.STANDARD, min_length=4, max_length=4)
    """For `columns.cards`: each key card's colour, shape and number, in the order of the keys."""
    deck: dict[Literal["colour", "shape", "number"], list[Label]] = Field(default_factory=dict)
    """For files without cards: the key that each rule points to, for each card in the order dealt."""

    @model_validator(mode="after")
    def check_cards(self) -> Self:
        lengths = {len(self.deck.get(name, [])) for name in ("colour", "shape", "number")}
        if self.deck and (len(lengths) > 1 or 0 in lengths):
            raise ValueError("`deck` needs lists of one length under `colour`, `shape` and `number`")
        if any(len(set(values)) < 4 for values in zip(*self.key_cards, strict=True)):
            raise ValueError("`key_cards` must differ from each other in colour, shape and number")
        return self


class Cards(Task):
    name, title = "wcst", "card-sorting"
    timeline = (Category("keys", 4), Number("matches"), Choice("choice", 4), Number("reward"))
    world = switching.Examiner
    design_section = CardsDesign
    usual_models = ("single_rate", "dual_rate", "rule_bias", "attention", "category", "parallel")
    usual_columns = recognition.USUAL
    formats = ("table", "eprime", "psytoolkit")
    accuracy_column = "wcst_accuracy"
    derived_scores = r"wcst_(?!rt).*|navon_level_.*|(wcst|nback|navon|fitts)_.*_all"
    measure_names = ("perseverative_errors", *COMPARED)
    curves: ClassVar = {
        "accuracy after a rule switch": Curve(
            "trials since the rule changed",
            reading="Trial 0 is the first under a new rule, which nobody can foresee.",
        )
    }
    score_tables = ("clinical_scores",)
    terms: ClassVar = {
        "clinical_scores": Term(
            "clinical scores",
            "The clinical scores follow Heaton et al. (1993) and Flashman et al. (1991) as secondary sources"
            " describe them."
            " They are raw counts, without norms.",
        ),
        **{f"clinical_scores.{name}": term for name, term in clinical.TERMS.items()},
        **{name: clinical.TERMS[score]._replace(plural=True) for name, score in COMPARED.items()},
        "perseverative_errors": Term(
            "old-rule error rate",
            "the share of trials with an error that the previous rule would have rewarded",
        ),
        "win_stay": Term("win-stay", "how often a rule is used again after a right answer"),
        "lose_shift": Term("lose-shift", "how often a rule is dropped after a wrong answer"),
    }
    unscored = "match no rule"

    @property
    def needs(self) -> list[list[str]]:
        return [["choice"], *([] if self.stated.deck else [["keys", "cards"]]), ["outcome", "reward"]]

    def propose(self, judge: Judge) -> Proposal:
        return recognition.propose(judge, self.needs)

    def read(self, sources: list[Source], data: Files, findings: Findings) -> Raw:
        if data.format != "psytoolkit":
            return super().read(sources, data, findings)
        tasks, people, answered = read_export(sources, data, findings)
        scores = {
            name: score(tasks[name]) for name, score in battery.SCORES.items() if len(tasks.get(name, []))
        }
        done = {name: scored.index for name, scored in scores.items()}
        if data.survey:
            done["survey"] = answered
        return Raw(
            decoding.from_psytoolkit(tasks["wcst"]), pd.concat([*scores.values(), people], axis=1), done
        )

    def decode(self, table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
        stated = self.stated
        if stated.deck:
            table = features.from_deck(table, [stated.deck[name] for name in DIMENSIONS])
        elif "keys0" not in table:
            table = features.from_cards(table, stated.key_cards, data, findings)
        trials = decoding.decode(table, data, findings)
        features.check_rewarded(table, trials, data, findings)
        found = (stated.switch_after, stated.right_answers)
        if stated.switch_after is None:
            found = switching.criterion(trials.join(table[SEQUENCE]))
        return trials.assign(switch_after=found[0], right_answers=found[1]) if found[0] else trials

    def shown(self, trials: pd.DataFrame) -> pd.DataFrame:
        return trials[[*KEYS, "choice", "reward", "rule"]]

    def design(self, trials: pd.DataFrame) -> dict[str, Any]:
        first = trials.iloc[0]
        return {
            "switch_after": int(first.get("switch_after", 0)),
            "in_a_row": first.get("right_answers") == "in a row",
        }

    def field(self, trials: pd.DataFrame, field: Number) -> np.ndarray:
        """`keys` has the key that each rule points to, and `matches` is rules x keys."""
        if field.name not in ("keys", "matches"):
            return super().field(trials, field)
        keys = trials[KEYS].to_numpy(int) - 1
        return keys if field.name == "keys" else (keys[..., None] == np.arange(4)).astype(np.int8) * 1.0

    def hidden(self, trials: pd.DataFrame) -> dict[str, np.ndarray]:
        correct = {"correct": trials["correct"].to_numpy(float, na_value=0) - 1}
        return correct | (switching.order_of_rules(trials) if "switch_after" in trials else {})

    def played(self, trials: pd.DataFrame, outcomes: dict[str, np.ndarray]) -> pd.DataFrame:
        played = super().played(trials, outcomes)
        if "rule" not in outcomes:
            return played
        rule = played["rule"].astype(int)
        return decoding.with_rules(played.assign(correct=decoding.key_of(played, rule).astype("Int64")), rule)

    def accuracy_meaning(self, trials: pd.DataFrame) -> str:
        return "the share of trials rewarded"

    def expected(self, trials: pd.DataFrame) -> np.ndarray:
        return 1.0 * (trials[["correct"]].to_numpy(float, na_value=0) == np.arange(1, 5))

    def chance(self, trials: pd.DataFrame) -> float:
        return 1 / 4

    def scores(self, trials: pd.DataFrame) -> pd.DataFrame:
        return decoding.scores(trials)

    def measures(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        scores = clinical.clinical_scores(trials)
        share = is_perseverative(trials).groupby([trials[name] for name in SEQUENCE]).mean()
        return {"perseverative_errors": share} | {name: scores[score] for name, score in COMPARED.items()}

    def tabulate(self, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {"clinical_scores": clinical.clinical_scores(trials).reset_index()}

    def stayed(self, trials: pd.DataFrame) -> pd.Series:
        """With the rule, since the keys change with each card."""
        used, last = matches(trials, "choice"), trials.groupby(SEQUENCE).cumcount(ascending=False) == 0
        return pd.Series(1.0 * (used & np.roll(used, -1, axis=0)).any(axis=1), trials.index).mask(last)

    def signatures(self, trials: pd.DataFrame) -> dict[str, float | pd.Series]:
        accurate, sequence = self.accurate(trials), [trials[name] for name in SEQUENCE]
        since, switch = (
            accurate.groupby(trials["since_switch"]).mean(),
            trials["since_switch"].eq(0).fillna(False),
        )
        before = {-k: accurate.groupby(sequence).shift(k)[switch].mean() for k in range(BEFORE_SWITCH, 0, -1)}
        since = pd.concat([pd.Series(before).dropna(), since.rename(int)])
        return {
            "perseverative errors": is_perseverative(trials).mean(),
            "accuracy after a rule switch": since[since.index < AFTER_SWITCH],
        }

    def stimuli(self, trials: pd.DataFrame) -> pd.DataFrame:
        return trials[KEYS]

    def steady(self, trials: pd.DataFrame) -> bool:
        return bool(trials["since_switch"].isna().all())

    def remarks(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """Colour, Shape or Number."""
        used = trials["rule_used"].map({name: name[0].upper() for name in DIMENSIONS} | {"none": "-"})
        return {
            "rule in force": trials["rule"].str[0].str.upper(),
            "rule used": used.fillna("?").where(trials["choice"].notna()),
        }

    def methods(self, trials: pd.DataFrame) -> Iterator[str]:
        yield (
            "The rule used was decoded from the card and the key, and choices that matched no rule were"
            " treated as misses."
        )
        if "switch_after" in trials:
            count, kind = trials[["switch_after", "right_answers"]].iloc[0]
            yield (
                f"The rule changed after {count} right answers {kind}, and simulated agents earned their"
                " own changes."
            )
        else:
            yield "Simulated agents met the rule changes on the trials where the people did."
        if not clinical.criterion(trials)[0]:
            yield (
                "Since the rule changed on a fixed schedule, categories, trials to the first category and"
                " failures"
                " to maintain set do not apply."
            )

    def schedule(self, settings: Any, rng: np.random.Generator) -> pd.DataFrame:
        """The 24 cards that match each key on at most one dimension."""
        count = settings.trials
        keys = rng.choice(list(permutations(range(1, 5), 3)), count)
        rule = (rng.integers(3) + rng.integers(1, 3, count).cumsum()[np.arange(count) // RULE_LASTS]) % 3
        trials = pd.DataFrame(keys, columns=KEYS).assign(correct=keys[np.arange(count), rule])
        if not self.stated.switch_after:
            return trials
        earned = self.stated.model_dump(include={"switch_after", "right_answers"})
        return trials.assign(rule=np.take(DIMENSIONS, rule), **earned)

    def raw_files(
        self, trials: pd.DataFrame, truth: pd.DataFrame, rng: np.random.Generator
    ) -> dict[str, bytes]:
        if self.stated.switch_after:  # a missed trial falls under the rule that the agent had earned
            rule = trials["rule"].where(trials["scored"]).groupby(trials["subject"]).bfill()
            rule = rule.fillna(trials["rule"]).map(DIMENSIONS.index).astype(int)
            trials = decoding.with_rules(
                trials.assign(correct=decoding.key_of(trials, rule).astype("Int64")), rule
            )
        return {name: text.encode() for name, text in export.psytoolkit_export(trials, truth, rng).items()}

    def reading(self, settings: Any) -> dict[str, Any]:
        return {"format": "psytoolkit", "survey": [*export.SURVEY, "group"]}
