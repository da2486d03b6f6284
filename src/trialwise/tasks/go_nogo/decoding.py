"""Which response is no-go, and what each stimulus stands for."""

import re

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE, runs_of
from trialwise.core.decoding import levels_of, require, restarts
from trialwise.core.feedback import amounts, with_reward
from trialwise.core.responses import answers, distinct, numbered
from trialwise.core.timeline import Category, Choice
from trialwise.errors import InputError
from trialwise.readers.answers import response_times
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import labels

NO_GO = r"0(\.0)?|false|f|no|n|no[ _-]?go|withh[eo]ld|stop|wait"
AGREED = 0.85
"""A stimulus means the same to everyone if this share of sequences says so. Else it is counterbalanced."""


def responses(given: pd.Series, data: Files, findings: Findings) -> list[str]:
    """No-go, then go."""
    if data.options:
        return levels_of(Choice("choice", 2), given, data.options)
    usual = given.value_counts(normalize=True).head(2)
    # Beside one key and no response, a rare second key is a slip, which is reported with its rows.
    found = distinct(usual.index.to_series() if "" in usual and usual.sum() > 0.9 else given)
    held = [label for label in found if re.fullmatch(NO_GO, label)]
    if not found:
        raise InputError("Nobody ever responded, since `columns.choice` is empty. Name the right column.")
    if len(found) == 1:
        return [found[0], "go"] if held else ["no response", found[0]]
    found = levels_of(Choice("choice", 2), given)
    if len(set(held) & set(found)) == 1:
        return sorted(found, key=lambda label: label not in held)
    message = f"It is not evident which of {' and '.join(found)} is no-go. List that one first in `options`."
    findings.add("warning" if found == ["1", "2"] else "error", "unclear responses", message)
    return found


def check_withheld(table: pd.DataFrame, withheld: pd.Series, findings: Findings) -> None:
    """A choice between two keys belongs to another task."""
    times = response_times(table)
    quick = withheld & (times < times[~withheld].median())
    if quick.sum() > withheld.sum() / 4:
        message = (
            "The choice {} is read as no-go, but is often quicker than go. Check `task` and "
            "`columns.choice`, or confirm the responses with `options`, no-go first."
        )
        findings.rows("error", "unclear responses", table[quick], message, "choice")


def verdict(evidence: pd.Series, trials: pd.DataFrame) -> pd.Series:
    """The sign of each stimulus's evidence: pooled where people agree, and else within each sequence."""
    own = np.sign(evidence.groupby([*runs_of(trials), trials["context"]]).transform("sum"))
    pooled = np.sign(evidence.groupby(trials["context"]).transform("sum"))
    agreed = (own == pooled)[own != 0].groupby(trials["context"]).mean().min() >= AGREED
    return pooled if agreed else own.where(own != 0, pooled)


def valence(trials: pd.DataFrame) -> pd.Series:
    """`win` or `avoid`, or `either` in a task whose stimuli all bring both gains and losses."""
    points = trials["points"].groupby([*runs_of(trials), trials["context"]])
    if ((points.min() < 0) & (points.max() > 0)).mean() > 0.25:
        return pd.Series("either", trials.index)
    return verdict(np.sign(trials["points"]), trials).map({1: "win", 0: "win", -1: "avoid"})


def is_better(trials: pd.DataFrame) -> pd.Series:
    """Whether the outcome is the better one that such a stimulus can bring."""
    points = trials["points"].groupby(trials["valence"])
    return trials["points"] > (points.transform("min") + points.transform("max")) / 2


def decode(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    table = with_reward(table)
    given, shown = answers(table, data), labels(table["context"])
    options, contexts = responses(given, data, findings), levels_of(Category("context", "contexts"), shown)
    given = given.replace("", options[0])
    if not data.options:
        check_withheld(table, given == options[0], findings)
    require(table, shown == "", "stimulus", findings)
    trials = amounts(table, pd.Series(True, table.index), data, findings).assign(
        choice=numbered(table, given, options, "choice", findings),
        choice_label=given,
        context=numbered(table, shown, contexts, "stimulus", findings),
        contexts=len(contexts),
        scored=True,
    )
    findings.stop_on_errors()
    if trials["points"].nunique() < 2:
        raise InputError("Every outcome is the same, so nothing can be learnt. Check `columns.reward`.")
    known = trials.join(table[SEQUENCE]).assign(**{"restart": restarts(table)} if "restart" in table else {})
    trials["valence"] = known["valence"] = valence(known)
    if "best" in table:
        best = answers(table.assign(choice=table["best"]), data).replace("", options[0])
        words = {
            label: options[not re.fullmatch(NO_GO, label)]
            for label in distinct(best)
            if re.fullmatch(f"go|{NO_GO}", label) and label not in options
        }
        trials["best"] = numbered(table, best.replace(words), options, "right response", findings)
    else:
        trials["best"] = 1 + (verdict(2.0 * ((known["choice"] == 2) == is_better(known)) - 1, known) >= 0)
        trials["inferred"] = True
    return trials.assign(largest=trials["points"].abs().max())
