"""Trial tables and E-Prime files, one or many, as a single table of text with a column per role."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import pandas as pd
import pyarrow as pa

from trialwise import limits
from trialwise.errors import InputError
from trialwise.readers.answers import single_presses
from trialwise.readers.audit.doubts import Audit
from trialwise.readers.audit.people import check_people
from trialwise.readers.audit.responses import check_responses
from trialwise.readers.audit.rows import check_rows, drop_rows_outside_the_loop
from trialwise.readers.eprime import read_eprime
from trialwise.readers.findings import Findings
from trialwise.readers.folders import not_read, trial_files
from trialwise.readers.grids import SUFFIXES, Grid, drop_summary, read_grid
from trialwise.readers.headers import NUMBER
from trialwise.readers.origins import add_origins, by_file
from trialwise.readers.records import NoRecords
from trialwise.readers.roles import Wanted, assign_roles, expected_names, named_columns, names_for
from trialwise.readers.selection import report_spreadsheet_errors, stack, take
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source
from trialwise.readers.values import label_list, labels, parse_numbers
from trialwise.readers.wide import is_wide, lengthen

type Roles = Callable[[tuple[str, ...]], dict[str, str]]
"""From a header to the column for each role."""


class NoHeader(InputError):
    def __init__(self, width: int) -> None:
        super().__init__(
            f"starts with numbers where a header should be. Name its {width} columns in order, as in "
            "`header: [trial, choice, reward]`."
        )
        self.width = width


@contextmanager
def reporting(file: str, findings: Findings) -> Iterator[None]:
    """Notes why a file cannot be read, and goes on to the next."""
    try:
        yield
    except InputError as error:
        findings.add("error", "unreadable file", f"The file {error}", file, error.row)


def open_grid(source: Source, data: Files, findings: Findings) -> Grid:
    read = read_eprime if data.format == "eprime" else read_grid
    grid = read(source, expected_names(data.columns), data, findings)
    numeric = sum(bool(NUMBER.fullmatch(name)) for name in grid.header)
    if not data.header and numeric >= len(grid.header) / 2 and not is_wide(grid.header, set()):
        raise NoHeader(len(grid.header))
    drop_summary(grid, source.name, findings)
    return grid


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Python would search millions of new rows for cycles, again and again, and take twice as long."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@without_garbage_collection()
def read_columns(files: list[Source], data: Files, roles: Roles, findings: Findings) -> pd.DataFrame:
    """Every row and column of these files. Columns without a role are named as `selection.OTHER` says."""
    per_trial, roles = names_for("choice", data.columns) | names_for("trial", data.columns), cache(roles)
    named = {*data.rows, *named_columns(data.columns)}
    filters = {f"filter{i}": name for i, name in enumerate(data.rows)}

    def columns_of(grid: Grid, file: str) -> pa.Table:
        wanted = roles(tuple(grid.header)) | filters
        return take(grid, wanted, file, guessed=set(wanted.values()) - named, others=True)

    parts, wide, size = [], {}, 0
    for source in files:
        with reporting(source.name, findings):
            try:
                grid = open_grid(source, data, findings)
            except NoRecords:
                if len(files) == 1:
                    raise
                not_read([source], "JSON without a list of trials", findings)
                continue
            if is_wide(grid.header, per_trial):
                wide[source.name] = grid
            else:
                parts.append(columns_of(grid, source.name))
            size += source.size if source.name == str(source.path) else len(source.unpacked())
        if size > limits.BYTES:
            raise InputError(
                f"The files hold more than {limits.BYTES // 2**20} MB, unpacked. Split the study."
            )
    if wide:
        grid, places = lengthen(wide, names_for("subject", data.columns), findings)
        with reporting(", ".join(wide), findings):
            part = columns_of(grid, "").drop_columns(list(places))
            parts.append(
                part.append_column("file", [places["file"].tolist()]).append_column(
                    "row", [places["row"].to_numpy()]
                )
            )
    if not parts:
        findings.stop_on_errors()
        raise InputError(
            f"No table at '{data.path}'. Files should end in one of {', '.join(sorted(SUFFIXES))}."
        )
    return stack(parts)


def among(values: pd.Series, wanted: list[str]) -> pd.Series:
    """Labels and numbers match however they are spelt, and an empty label matches whatever is missing."""
    listed = pd.Series(label_list(wanted), dtype="str")
    given = labels(values, set(listed))
    return given.isin(listed) | parse_numbers(given, None).isin(parse_numbers(listed, None).dropna())


def keep_rows(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    files = table["file"].unique()
    for i, (name, wanted) in enumerate(data.rows.items()):
        values = table.pop(f"filter{i}")
        kept = among(values, wanted)
        findings.rows(
            "note",
            "rows not selected",
            table[~kept],
            f"Left out, since `rows` does not list this value of {name}.",
        )
        if "subject" in table:
            gone = table[~kept & ~table["subject"].isin([*table["subject"][kept].unique(), ""])]
            for row in gone.drop_duplicates("subject")[["subject", "file", "row"]].itertuples(index=False):
                message = f"`rows` leaves no trial of '{row.subject}', given the column {name}."
                findings.add("warning", "subject not selected", message, row.file, row.row)
        if not kept.any():
            held = ", ".join(values.unique()[:10])
            raise InputError(
                f"No row has the values that `rows` lists for {name}, which holds {held}. Correct them."
            )
        table = table[kept]
    for file in sorted({*files} - {*table["file"].unique()}):
        message = (
            "The file has no row with the values in `rows`. Correct them, or list it in `exclude_files`."
        )
        findings.add("error", "unreadable file", message, file)
    return table


def audited(table: pd.DataFrame, from_files: bool, audit: Audit) -> pd.DataFrame:
    known = len(audit.findings.errors)
    table = drop_rows_outside_the_loop(table, audit)
    check_rows(table, audit)
    if len(audit.findings.errors) > known:
        audit.findings.stop_on_errors()
    check_people(table, from_files, audit)
    check_responses(table, audit)
    return table.filter(regex="^[^:]")


def read_trials(sources: list[Source], data: Files, wanted: Wanted, findings: Findings) -> pd.DataFrame:
    # E-Prime's own Trial restarts in each block, and its Group is a counterbalancing number.
    optional = ["subject", "session"] + ["group", "trial", "rt"] * (data.format != "eprime")
    files = trial_files(sources, data, findings)
    table = read_columns(
        files, data, lambda header: assign_roles(list(header), data.columns, wanted, optional), findings
    )
    from_files = "subject" not in table
    table = add_origins(keep_rows(table, data, findings), data, findings).fillna("")
    report_spreadsheet_errors(table, findings)
    table = audited(single_presses(table, data, findings), from_files, Audit(data, findings))
    checksums = pd.Series({source.name: hashlib.sha256(source.read()).hexdigest() for source in files})
    return table.assign(checksum=by_file(table, checksums))
