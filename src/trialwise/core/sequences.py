"""Makes sure that each sequence is one person's trials, once each and in order."""

import pandas as pd
from natsort import natsorted

from trialwise import limits
from trialwise.core.columns import SEQUENCE
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import categories, each_distinct, groups, labels, numbers, parse_numbers


def natural_rank(values: pd.Series) -> pd.Series:
    order = pd.Index(natsorted(sorted(values.unique())))
    return each_distinct(values, lambda found: pd.Series(order.get_indexer(found)))


def differs_within(table: pd.DataFrame, by: list[str], column: str) -> pd.Series:
    return table[column].notna() & (table[column] != table.groupby(by)[column].transform("first"))


def identify(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    table = table.assign(
        **{name: categories(table[name], data.literal) for name in ("session", "condition") if name in table}
    )
    # A spreadsheet or pandas may have written session 1 as 1.0.
    table["session"] = each_distinct(
        table["session"], lambda x: x.str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    )
    if "group" in table:
        table["group"] = groups(table, data, findings)
    table["subject"] = each_distinct(table["subject"], lambda ids: ids.str.normalize("NFC"))
    nameless = (table["subject"] == "") | table["session"].isna()
    findings.rows(
        "error", "missing id", table[nameless], "The subject or session is empty. Fill it in on every row."
    )
    table = table[~nameless]
    if data.ids_within_group:
        if "group" not in table or table["group"].isna().any():
            raise InputError("`ids_within_group` needs a `group` column that is filled in on every row.")
        table["subject"] = table["group"] + "/" + table["subject"]
    if "group" in table:
        clash = differs_within(table, ["subject"], "group")
        message = "The id {} is in two groups. If ids restart in each group, set `ids_within_group: true`."
        findings.rows("error", "id repeated", table[clash], message, "subject")
        table = table[~clash]
    if "condition" in table:
        message = (
            "The condition of {} changes within a session. Map `session` to a column that tells them apart."
        )
        findings.rows(
            "error",
            "condition changes",
            table[differs_within(table, SEQUENCE, "condition")],
            message,
            "subject",
        )
    ids = table.drop_duplicates("subject")
    message = "The id {} differs from another only in letter case. Spell it one way, or rename one person."
    findings.rows(
        "error", "id spelt differently", ids[ids["subject"].str.casefold().duplicated()], message, "subject"
    )
    return table


def order_by_row(table: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    origin = table[[*SEQUENCE, "file"]]
    starts = table[(origin != origin.shift()).any(axis=1)]
    message = (
        "The id {} starts again here. If this is another person, give them their own id; "
        "if not, map `session` or `trial`. `from_path` can take ids from the names of files."
    )
    findings.rows("error", "id repeated", starts[starts.duplicated(SEQUENCE)], message, "subject")
    return table.assign(trial=table.groupby(SEQUENCE).cumcount() + 1)


def order_by_number(
    table: pd.DataFrame, counters: list[str], data: Files, findings: Findings
) -> pd.DataFrame:
    for counter in counters:
        findings.rows(
            "error",
            "missing trial",
            table[labels(table[counter]) == ""],
            "The trial number is empty. Fill it in.",
        )
        if counter != counters[-1] and parse_numbers(table[counter], data.decimal).isna().all():
            # Blocks that have names come in the order in which they first appear.
            position = pd.Series(range(len(table)), table.index)
            table[counter] = position.groupby([table[x] for x in [*SEQUENCE, counter]]).transform("min")
        else:
            table[counter] = numbers(table, counter, "The trial", data, findings)
    table = table.dropna(subset=counters)
    copies = table.duplicated(table.columns.difference(["file", "row", "checksum"]).tolist())
    findings.rows(
        "warning", "repeated row", table[copies], "An exact copy of an earlier trial. It is counted once."
    )
    table = table[~copies]
    message = (
        "{} already has a different trial with this number. Give two people different ids, map `session` if "
        "there are several, or use `trial: [block, trial]` if numbers restart."
    )
    findings.rows(
        "error", "repeated trial", table[table.duplicated([*SEQUENCE, *counters])], message, "subject"
    )
    table = table.sort_values(counters, kind="stable")
    if len(counters) > 1 or (table[counters[0]] % 1 != 0).any():
        return table.assign(trial=table.groupby(SEQUENCE).cumcount() + 1)
    gaps = table[table.groupby(SEQUENCE)[counters[0]].diff() > 1]
    findings.rows(
        "warning", "gap in trials", gaps, "Trial numbers jump here. Models treat the gap like misses."
    )
    return table.assign(trial=table[counters[0]].astype(int))


def arrange(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    table = identify(table, data, findings)
    counters = [name for name in table if name.rstrip("0123456789") == "trial" and (table[name] != "").any()]
    table = order_by_number(table, counters, data, findings) if counters else order_by_row(table, findings)
    if table.empty:
        findings.stop_on_errors()
    lengths = table.groupby(SEQUENCE).size()
    if (
        table["subject"].nunique() > limits.SUBJECTS
        or lengths.max() > limits.TRIALS_PER_SEQUENCE
        or len(lengths) * lengths.max() > limits.TRIALS
    ):
        raise InputError(
            f"There are {len(lengths)} sequences of up to {lengths.max()} trials. The limits are"
            f" {limits.SUBJECTS} subjects, {limits.TRIALS_PER_SEQUENCE} trials a sequence and {limits.TRIALS}"
            " in all. Check `columns.subject`, or split the study."
        )
    length = table.groupby(SEQUENCE)["row"].transform("size")
    message = "{} has far fewer trials than most. They stay; check that this is not a mistyped id."
    findings.rows("warning", "short sequence", table[length < lengths.median() / 5], message, "subject")
    return table.sort_values(SEQUENCE, key=natural_rank, kind="stable", ignore_index=True)


def check_responses(table: pd.DataFrame, trials: pd.DataFrame, data: Files, findings: Findings) -> None:
    """Copied files and subjects who never vary."""
    choices = trials["choice"].groupby(table["subject"])
    firsts = table.drop_duplicates("subject")
    constant = firsts[firsts["subject"].map((choices.nunique() == 1) & (choices.count() > 1))]
    message = "{} always chose the same option. They stay, though their parameters say little."
    findings.rows("warning", "one option only", constant, message, "subject")
    files = table[trials["choice"].notna()].drop_duplicates("file")
    original = files.groupby("checksum")["file"].transform("first")
    copies = files.assign(original=original)[(files["file"] != original) & (not data.allow_identical_files)]
    message = (
        "Byte for byte the same as {}. List one in `exclude_files`, or set `allow_identical_files: true`."
    )
    findings.rows("error", "identical files", copies, message, "original")
