"""Cues, answers and outcomes, and which answer was the better one."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from trialwise.core.responses import TRUTH, answers, choices_and_feedback, distinct, report_contradictions
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files, Label
from trialwise.readers.values import label_list, labels
from trialwise.settings import Probability, Settings

CUES = [f"cues{i}" for i in range(4)]
SPELLING = {pattern: f"{pattern:04b}"[::-1] for pattern in range(1, 16)}
NUMBER = {spelling: pattern for pattern, spelling in SPELLING.items()}
Pattern = Annotated[str, Field(pattern="^[01]{4}$")]


class WeatherDesign(Settings):
    """The `design` of weather prediction. What is left out is estimated from the pooled data."""

    probabilities: dict[Pattern, Probability] = Field(default_factory=dict)
    """The chance of `outcome` after each pattern, such as `{"0001": 0.11}`."""
    outcome: Label | None = None
    """The option that `probabilities` refer to."""
    undecided: tuple[Probability, Probability] = (0.4, 0.6)
    """A pattern whose estimated probability lies in this range has no optimal answer."""

    @model_validator(mode="after")
    def check_outcome(self) -> Self:
        if self.probabilities and self.outcome is None:
            raise ValueError("`probabilities` needs the `outcome` that they are of")
        return self


def patterns(table: pd.DataFrame, data: Files, findings: Findings) -> pd.Series:
    if "pattern" in table:
        given = labels(table["pattern"])
        named = dict(zip(label_list(list(data.patterns)), data.patterns.values(), strict=True))
        # Spreadsheets drop the leading zeros of 0011.
        spelt = given.map(named) if named else given.str.replace(r"[\s,;_\[\]]", "", regex=True).str.zfill(4)
        remedy = "Write it as four digits such as 1010, or translate your labels with `patterns`."
    else:
        digits = {word: str(truth) for word, truth in TRUTH.items()} | {"": "0"}
        first, *others = (labels(table[cue]).replace(digits) for cue in CUES)
        given = spelt = first.str.cat(others)
        remedy = "Each cue must be 1 or 0, and at least one must be shown."
    pattern = spelt.map(NUMBER).astype("Int64")
    findings.rows(
        "error",
        "unknown pattern",
        table.assign(given=given)[pattern.isna()],
        f"The cues {{}} are no pattern. {remedy}",
        "given",
    )
    return pattern


def find_options(table: pd.DataFrame, data: Files) -> list[str]:
    if data.options:
        found = label_list(data.options)
    else:
        given = labels(table["outcome"]) if "outcome" in table else answers(table, data)
        # Any rarer labels are then reported with their rows.
        found = distinct(given[given != ""].value_counts().index[:2].to_series())
    if len(found) != 2:
        raise InputError(
            f"Weather prediction has two answers, not {found}. Check `columns`, or set `options`."
        )
    return found


def describe_patterns(trials: pd.DataFrame, options: list[str], design: WeatherDesign) -> pd.DataFrame:
    """Each trial's chance of the second outcome, its optimal answer, and its input strength."""
    chance = (trials["correct"] == 2).astype(float).groupby(trials["pattern"]).transform("mean")
    low, high = design.undecided
    if design.probabilities:
        outcome = label_list([design.outcome or ""])[0]
        chance = trials["pattern"].map(SPELLING).map(design.probabilities).astype(float)
        if outcome not in options or chance[trials["pattern"].notna()].isna().any():
            raise InputError(
                f"`design` needs an `outcome` out of {options}, and a probability for every pattern shown."
            )
        chance, low, high = chance if outcome == options[1] else 1 - chance, 0.5, 0.5
    optimal = pd.Series(np.select([chance < low, chance > high], [1, 2], np.nan), trials.index, "Int64")
    return pd.DataFrame(
        {"chance_of_second": chance, "optimal": optimal, "strength": 2 * (chance - 0.5).abs()}
    )


def decode(table: pd.DataFrame, data: Files, design: WeatherDesign, findings: Findings) -> pd.DataFrame:
    options = find_options(table, data)
    trials = choices_and_feedback(table, options, data, findings).assign(
        pattern=patterns(table, data, findings)
    )
    if "correct" not in trials:
        trials["correct"] = trials["choice"].where(trials["reward"].eq(1).fillna(False), 3 - trials["choice"])
    report_contradictions(trials.join(table[["file", "row"]]), findings)
    return trials.assign(scored=trials["choice"].notna()).join(describe_patterns(trials, options, design))
