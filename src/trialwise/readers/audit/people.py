"""Whether each sequence is one person's single run through the task."""

import re

import pandas as pd

from trialwise.readers.audit.doubts import ENOUGH, Audit, as_yaml
from trialwise.readers.profiles import BLOCK, CLOCK, PERSON, counters, sequence_numbers
from trialwise.readers.selection import others_of
from trialwise.readers.values import parse_numbers

OCCASION = re.compile(r"date|day|sess|visit|wave|week|occasion|time.?point|drug|medic|treat", re.IGNORECASE)
SHORTEST_RUN = 5


def changes(column: pd.Series, sequence: pd.Series) -> pd.Series:
    before = column.groupby(sequence).shift()
    return (column != before) & before.notna()


def holds_ids(name: str, column: pd.Series, table: pd.DataFrame, from_files: bool) -> bool:
    """By its name, or by values that each fill one stretch of one file."""
    if PERSON.fullmatch(name):
        return from_files or column.nunique() * 2 <= len(column)
    block = BLOCK.search(name) and not name.lower().endswith("id")  # online, a `run_id` is a person's
    if not from_files or block or CLOCK.search(name) or (column == "").any():
        return False
    stretches = (column != column.shift()) | (table["file"] != table["file"].shift())
    once = stretches.sum() == column.nunique() and column.value_counts().median() >= SHORTEST_RUN
    return bool(once and not column[stretches].str.fullmatch(r"\d*[.,]\d+").any())


def numbered_through(table: pd.DataFrame) -> bool:
    """Whether trial numbers only rise within each file, as they would not with several people."""
    if "trial0" not in table:
        return False
    steps = parse_numbers(table["trial0"], None).groupby(table["file"]).diff().dropna()
    return bool(len(steps) and (steps > 0).all())


def check_ids(table: pd.DataFrame, sequence: pd.Series, from_files: bool, audit: Audit) -> None:
    if audit.data.columns.subject or "{subject}" in (audit.data.from_path or ""):
        return
    from_files = from_files and not numbered_through(table)
    for name, column in others_of(table).items():
        if (from_files or PERSON.fullmatch(name)) and holds_ids(name, column, table, from_files):
            filled = column != ""
            changed = changes(column[filled], sequence[filled]).reindex(table.index, fill_value=False)
            message = (
                f"{name} changes here, so {{}} may be several people. Set `columns.subject` to "
                f'{as_yaml(name)}, or, if each file is one subject, set `from_path: "{{subject}}"`.'
            )
            audit.findings.rows("error", "people pooled", table[changed], message, "subject")
            if changed.any():
                return


def check_counters(table: pd.DataFrame, sequence: pd.Series, audit: Audit) -> None:
    """Without `trial`, rows are taken in order. A new block explains why a counter falls, and little else."""
    others = others_of(table)
    steps = counters(others).groupby(sequence).diff()
    restarts = (steps < 0).any(axis=1) & ~(steps.filter(regex="(?i)trial|thisn") > 0).any(axis=1)
    for name in filter(BLOCK.search, others.columns if restarts.any() else []):
        went_back = parse_numbers(others[name], None).groupby(sequence).diff() < 0
        restarts &= ~changes(others[name], sequence) | went_back
    if not restarts.any():
        return
    telling = [
        name
        for name, column in others.items()
        if (PERSON.fullmatch(name) or OCCASION.search(name))
        and (changed := changes(column, sequence)).any()
        and restarts[changed].all()
    ]
    counter = steps.columns[(steps[restarts] < 0).any()][0]
    if not telling and sequence[restarts].nunique() > max(sequence.nunique() / 2, 1):
        message = f"{counter} restarts for most subjects, which is taken for a pause within the session."
        audit.findings.rows("note", "counter restarts", table[restarts], message)
        return
    message = (
        f"{counter} starts again for {{}}{''.join(f', and {name} changes' for name in telling[:2])}. If this "
        "is another person, give them their own id; if another run, set `columns.session`."
    )
    audit.doubt("counter_restarts", table[restarts], message, "subject")


def check_clock(table: pd.DataFrame, sequence: pd.Series, order: list[str], audit: Audit) -> None:
    """Sorting by onset would shuffle two runs together, since each run's clock starts afresh."""
    time = parse_numbers(table[order[-1]], audit.data.decimal)
    counts = (time.dropna() % 1 == 0).all() and time.nunique() * 2 > time.max() - time.min()
    if counts and table["file"].groupby(sequence).nunique().max() == 1:
        return
    part = table.groupby([sequence, *order[:-1]]).ngroup()
    rows = table[["subject", "file", "row"]].assign(part=part, time=time).drop_duplicates(["part", "time"])
    by_part = rows.groupby("part")
    moved = changes(rows["file"], rows["part"])
    stretch = (moved | (by_part["time"].diff() < 0)).groupby(rows["part"]).cumsum()
    spans = rows.groupby(["part", stretch.rename("stretch")])["time"].agg(["min", "max", "size"])
    files = by_part["file"].nunique().reindex(spans.index, level="part")
    spans = spans[(spans["size"] >= SHORTEST_RUN) | (files > 1)].sort_values(["part", "min"])
    overlapping = spans.index[spans["min"] < spans.groupby("part")["max"].shift()]
    message = (
        "The clock that orders the trials of {} starts again, so two runs would be shuffled together. Tell "
        "them apart with `columns.session` or `from_path`, or list one in `exclude_files`."
    )
    flagged = pd.MultiIndex.from_arrays([rows["part"], stretch]).isin(overlapping)
    audit.doubt("counter_restarts", rows[flagged], message, "subject")


def check_lengths(table: pd.DataFrame, sequence: pd.Series, order: list[str], audit: Audit) -> None:
    """A task has a length only if most people share it. Many end when a criterion is met."""
    lengths = table.groupby(sequence).agg(session=("session", "first"), rows=("row", "size"))
    if len(lengths) >= ENOUGH and lengths["rows"].median() == 1:
        message = "{} has a single trial, as most do. Check `columns.subject` and `columns.session`."
        audit.doubt("unusual_length", table.head(1), message, "subject")
    for _, rows in lengths.groupby("session")["rows"]:
        usual = rows.mode().max()
        if usual >= ENOUGH and (rows == usual).mean() > 0.5:
            long = table[sequence.isin(rows.index[rows >= 2 * usual])]
            long = long.drop_duplicates(["subject", *order]) if order else long
            message = (
                f"{{}} has at least twice the {usual} trials that most have. Give two people different "
                "ids, or tell two runs apart with `columns.session`."
            )
            doubled = long.groupby("subject")["row"].transform("size") >= 2 * usual
            beyond = long.groupby("subject").cumcount() >= usual
            audit.doubt("unusual_length", long[doubled & beyond], message, "subject")


def check_people(table: pd.DataFrame, from_files: bool, audit: Audit) -> None:
    """Stops at the first cause, since people who are pooled fail the later checks too."""
    sequence, known = sequence_numbers(table), len(audit.findings.errors)
    order = [name for name in table.filter(regex=r"^trial\d+$") if (table[name] != "").any()]
    for check in (
        lambda: check_ids(table, sequence, from_files, audit),
        lambda: (
            check_clock(table, sequence, order, audit) if order else check_counters(table, sequence, audit)
        ),
        lambda: check_lengths(table, sequence, order, audit),
    ):
        check()
        if len(audit.findings.errors) > known:
            audit.findings.stop_on_errors()
