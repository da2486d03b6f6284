"""Weather prediction: one to three of four cues, then one of two outcomes."""

import numpy as np
import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list, labels
from trialwise.tasks.columns import SEQUENCE
from trialwise.tasks.responses import TRUTH, answers, choices_and_feedback, distinct, report_contradictions
from trialwise.tasks.settings import Design

CUES = [f"cues{i}" for i in range(4)]
SPELLING = {pattern: f"{pattern:04b}"[::-1] for pattern in range(1, 16)}
NUMBER = {spelling: pattern for pattern, spelling in SPELLING.items()}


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


def describe_patterns(trials: pd.DataFrame, options: list[str], design: Design) -> pd.DataFrame:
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


def decode(table: pd.DataFrame, data: Files, design: Design, findings: Findings) -> pd.DataFrame:
    options = find_options(table, data)
    trials = choices_and_feedback(table, options, data, findings).assign(
        pattern=patterns(table, data, findings)
    )
    if "correct" not in trials:
        trials["correct"] = trials["choice"].where(trials["reward"].eq(1).fillna(False), 3 - trials["choice"])
    report_contradictions(trials.join(table[["file", "row"]]), findings)
    return trials.assign(scored=trials["choice"].notna()).join(describe_patterns(trials, options, design))


def is_optimal(trials: pd.DataFrame) -> pd.Series:
    """Missing where the response was missed, or where the pattern has no optimal answer."""
    return (trials["choice"].astype("Int64") == trials["optimal"]).astype(float)


def switch_rate(trials: pd.DataFrame, by: list[str]) -> pd.Series:
    """Bridges misses, and is smoothed by one switch and one stay."""
    answered = trials[trials["scored"]]
    switched = answered["choice"].astype("Int64").groupby([answered[name] for name in SEQUENCE]).diff() != 0
    grouped = switched.astype(float).groupby([answered[name] for name in by])
    return (grouped.sum() + 1) / (grouped.count() + 2)


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    misleading = (trials["correct"] != trials["optimal"]).astype(float)
    return pd.DataFrame(
        {
            "accuracy": is_optimal(trials).groupby(trials["subject"]).mean(),
            "switch_rate": switch_rate(trials, ["subject"]),
            "misleading_trials": misleading.groupby(trials["subject"]).mean(),
        }
    )
