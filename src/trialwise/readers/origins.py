"""What the path of a file, or an id, says about subjects, sessions and groups."""

import re
from pathlib import PurePosixPath

import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.sources import plain_path
from trialwise.readers.values import each_distinct

ENTITY = re.compile(r"(?:^|_)(sub|ses|acq|ce|rec|dir|run)-([^_.]+)")


def evident_in(paths: dict[str, PurePosixPath]) -> pd.DataFrame:
    """Each file's subject and session, by its BIDS labels or else its name."""
    labelled = pd.DataFrame(
        [dict(ENTITY.findall(path.name)) for path in paths.values()], list(paths), dtype="str"
    )
    names = pd.Series([path.stem for path in paths.values()], list(paths))
    if len(names) > 1 and names.nunique() == 1:
        names[:] = [path.parent.name for path in paths.values()]
    subject = ("sub-" + labelled.pop("sub")).fillna(names) if "sub" in labelled else names
    telling = [
        name
        for name in ("ses", "acq", "ce", "rec", "dir", "run")
        if name in labelled
        and (name in ("ses", "run") or labelled[name].groupby(subject).nunique(dropna=False).max() > 1)
    ]
    session = [
        "_".join(f"{name}-{label}" for name, label in row.items() if pd.notna(label)) or None
        for row in labelled[telling].to_dict("index").values()
    ]
    return pd.DataFrame({"subject": subject, "session": pd.Series(session, list(paths), "str")})


def declared_in(paths: dict[str, PurePosixPath], template: str, findings: Findings) -> pd.DataFrame:
    """The template is matched against the end of each path, with or without the file's extension."""
    pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+?)", re.escape(template)).replace(r"\*", "[^/]*")
    found = {}
    for file, path in paths.items():
        spellings = (f"{path.with_suffix('')}", f"{path}", file)
        if match := next(filter(None, (re.search(f"(?:^|/){pattern}$", name) for name in spellings)), None):
            found[file] = match.groupdict()
        else:
            message = f"The path does not fit `from_path`, which is {template}. Change one of them."
            findings.add("error", "unreadable path", message, file)
    findings.stop_on_errors()
    return pd.DataFrame.from_dict(found, "index")


def paths_of(table: pd.DataFrame) -> dict[str, PurePosixPath]:
    return {file: plain_path(file) for file in table["file"].unique()}


def add_declared(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    if data.from_path:
        declared = declared_in(paths_of(table), data.from_path, findings)
        table = table.assign(**{role: by_file(table, declared[role]) for role in declared})
    return table


def by_file(table: pd.DataFrame, values: pd.Series) -> pd.Series:
    return each_distinct(table["file"], lambda files: files.map(values).astype("str"))


def add_origins(table: pd.DataFrame, data: Files, findings: Findings) -> pd.DataFrame:
    """Fills in the subject and session for files that have no such column."""
    table, evident = add_declared(table, data, findings), evident_in(paths_of(table))
    for role in evident:
        named = by_file(table, evident[role])
        table[role] = table[role].fillna(named) if role in table else named
    fallback = table["condition"].replace("", "1") if "condition" in table else "1"
    table["session"] = table["session"].fillna(fallback)
    if data.group_from_prefix:
        table["group"] = each_distinct(
            table["subject"], lambda ids: ids.str.extract(r"^(?:sub-)?([^\W\d_]+)")[0].astype("str")
        )
        message = "The id {} does not start with letters, so `group_from_prefix` finds no group. Correct it."
        findings.rows("error", "missing group", table[table["group"].isna()], message, "subject")
    return table
