"""Cards, keys and rules. Rules are always decoded from the cards, never taken from a label."""

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.responses import choices_and_feedback, distinct, numbered, report_contradictions
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.psytoolkit.layouts import COLOURS, SHAPES
from trialwise.readers.settings import Files
from trialwise.readers.values import each_distinct, label_list, labels

DIMENSIONS = ["colour", "shape", "number"]
KEYS = [f"key_{dimension}" for dimension in DIMENSIONS]


def from_psytoolkit(rows: pd.DataFrame) -> pd.DataFrame:
    """The task's rows, as a card-sorting table of text."""

    def key_for(names: list[str]) -> pd.Series:
        keys = {name: str(key) for key, name in enumerate(names, 1)}
        return each_distinct(
            rows["card"], lambda cards: cards.str.extract(f"({'|'.join(names)})")[0].map(keys)
        )

    def text(values: pd.Series) -> pd.Series:
        return values.astype(int).astype("str")

    return rows[["subject", "file", "row", "checksum", "label"]].assign(
        session="1",
        keys0=key_for(COLOURS),
        keys1=key_for(SHAPES),
        keys2=key_for(list("1234")),
        choice=text(rows["key"]).where(rows["status"] != 3, ""),  # a timeout repeats the previous key
        outcome=text(rows["correct"]),
        reward=text(rows["status"] == 1),
        rt=rows["rt"].astype("str"),
    )


def matches(trials: pd.DataFrame, column: str) -> np.ndarray:
    """Trials x dimensions: whether sorting by that dimension leads to the key in `column`."""
    return trials[KEYS].to_numpy(float, na_value=np.nan) == trials[[column]].to_numpy(float, na_value=np.nan)


def key_of(trials: pd.DataFrame, rule: pd.Series) -> pd.Series:
    keys = trials[KEYS].to_numpy(float, na_value=np.nan)[np.arange(len(trials)), rule.fillna(0).astype(int)]
    return pd.Series(keys, trials.index).where(rule.notna())


def rules_in_force(trials: pd.DataFrame) -> pd.Series:
    """The rewarded dimension. Where a trial does not show it, the last rule holds unless it is ruled out."""
    rewarded = matches(trials, "correct")
    evident = pd.Series(rewarded.argmax(axis=1), trials.index).where(rewarded.sum(axis=1) == 1)
    by_sequence = evident.groupby([trials[name] for name in SEQUENCE])
    earlier, later = by_sequence.ffill(), by_sequence.bfill()
    expected, correct = key_of(trials, earlier), trials["correct"].astype(float)
    ruled_out = (expected != correct).where(correct.notna(), expected == trials["choice"].astype(float))
    ruled_out = (
        (ruled_out.astype(bool) & evident.isna())
        .groupby([trials[name] for name in SEQUENCE] + [evident.notna().cumsum()])
        .cummax()
    )
    return earlier.mask(ruled_out | earlier.isna(), later).fillna(earlier)


def with_rules(trials: pd.DataFrame, rule: pd.Series) -> pd.DataFrame:
    """Adds the rule in force, trials since it changed, and the key that the rule before it points to."""
    sequence = [trials[name] for name in SEQUENCE]
    before = rule.groupby(sequence).shift()
    switched = (rule != before) & before.notna() & rule.notna()
    block = switched.groupby(sequence).cumsum()
    return trials.assign(
        correct=trials["correct"].fillna(key_of(trials, rule)),
        rule=rule.map(dict(enumerate(DIMENSIONS))).astype("str"),
        since_switch=block.groupby([*sequence, block]).cumcount().where(block > 0).astype("Int64"),
        old_rule_key=key_of(trials, before.where(switched).groupby(sequence).ffill()).astype("Int64"),
    )


def decode(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    given = [labels(table[f"keys{k}"]) for k in range(3)]
    options = list("1234") if data.format == "psytoolkit" else label_list(data.options or distinct(*given))
    if len(options) != 4:
        raise InputError(
            f"Card sorting has four keys, but `keys` hold {options[:8]}. Code them alike, or set `options`."
        )
    trials = choices_and_feedback(table, options, data, findings).join(table[[*SEQUENCE, "file", "row"]])
    for name, keys in zip(KEYS, given, strict=True):
        trials[name] = numbered(table, keys, options, "key", findings)
        findings.rows(
            "error", "missing card", table[keys == ""], "The card's keys are incomplete. Fill them in."
        )
    if "correct" in trials:
        report_contradictions(trials, findings)
    else:
        trials["correct"] = trials["choice"].where(trials["reward"].eq(1).fillna(False))
    used = matches(trials, "choice") @ [1, 2, 4]
    names = ["+".join(d for k, d in enumerate(DIMENSIONS) if bits >> k & 1) or "none" for bits in range(8)]
    trials["rule_used"] = pd.Series(np.take(names, used), trials.index, "str").where(trials["choice"].notna())
    trials = with_rules(trials.assign(scored=used > 0), rules_in_force(trials))
    if "label" in table:
        label = table["label"].replace("color", "colour")
        message = (
            "The file's rule label differs from the rule that the cards show to be rewarded. The cards are"
            " used."
        )
        findings.rows(
            "warning",
            "rule label contradicts the cards",
            table[(label != trials["rule"]) & trials["rule"].notna()],
            message,
        )
    return trials.drop(columns=[*SEQUENCE, "file", "row"])


def is_perseverative(trials: pd.DataFrame) -> pd.Series:
    """An error that the previous rule would have rewarded."""
    return (
        ((trials["choice"] == trials["old_rule_key"]) & (trials["reward"] == 0)).fillna(False).astype(float)
    )


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    answered = trials["choice"].notna()
    per_trial = {
        "wcst_accuracy": trials["reward"].fillna(0),
        "wcst_perseverative_errors": is_perseverative(trials),
        "wcst_no_rule": answered & ~trials["scored"],
        "wcst_timeouts": ~answered,
    }
    if "rt" in trials:
        per_trial |= {"wcst_rt": trials["rt"].where(answered), "wcst_rt_all": trials["rt"]}
    return pd.DataFrame(per_trial).astype(float).groupby(trials["subject"]).mean()
