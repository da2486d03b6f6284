"""What a column's name and values suggest that it is."""

import re

import pandas as pd

from trialwise.readers.values import parse_numbers

PERSON = re.compile(
    r"(sub|subj|subject|participant|pp|ppt|ppn|pid|person|patient|worker|prolific|user|vp|vpn|sona|mturk|"
    r"respondent|proband|rat|animal)([\W_]*(private|public))?[\W_]*(p?id|nr|no|num|number|code|name)?",
    re.IGNORECASE,
)
BLOCK = re.compile(
    r"block|blk|(?<![a-z])(run|rep|set|part|game|level)(?![a-z])|round|repn|phase|list|cycle|stage|categor|"
    r"rule|condition|problem|procedure|running|half",
    re.IGNORECASE,
)
COUNTER = re.compile(
    r"trial(?![\W_]*(type|code|name|s?\.(?!this)))|\.thisn$|^(t|n|count(er)?)$", re.IGNORECASE
)
CLOCK = re.compile(
    r"time|onset|offset|start|stop|date|duration|elapsed|latency|seed|(?<![a-z])rt(?![a-z])", re.IGNORECASE
)
PRACTICE = re.compile(
    r"(?<![a-z])prac(?!tical)|practi[cs]e|tutorial|warm.?up|familiari|(?<![a-z])demo(?![a-z])|(ü|ue)bung|oefen",
    re.IGNORECASE,
)
ANSWER_KEY = re.compile(
    r"cresp|(corr(ect)?|expected|right|optimal|best|target)[\W_]*(ans|resp|key|choice|button|card|action)|"
    r"corr(ect)?[\W_]*(side|option|arm|deck)",
    re.IGNORECASE,
)


def sequence_numbers(table: pd.DataFrame) -> pd.Series:
    """One number for each subject and session. Ids may restart in each group."""
    return table.groupby(table.columns.intersection(["group", "subject", "session"]).tolist()).ngroup()


def counters(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that count trials, as numbers."""
    found = {}
    for name in filter(COUNTER.search, table):
        values = parse_numbers(table[name], None)
        steps = values.dropna().diff().dropna()
        if not CLOCK.search(name) and (steps % 1 == 0).all() and (steps > 0).sum() > 3 * (steps < 0).sum():
            found[name] = values
    return pd.DataFrame(found, table.index, dtype=float)


def rises(values: pd.Series, subjects: pd.Series) -> bool:
    """Whether these numbers all but never fall within a subject, like a clock or a running total."""
    if values.nunique() < 5:
        return False
    steps = values.dropna().groupby(subjects).diff()
    return bool((steps > 0).sum() > max(20 * (steps < 0).sum(), 5))
