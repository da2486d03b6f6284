"""The user's own table of people."""

import pandas as pd

from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.grids import read_grid
from trialwise.readers.headers import key
from trialwise.readers.selection import report_spreadsheet_errors, select
from trialwise.readers.settings import Files, Participants
from trialwise.readers.sources import list_sources
from trialwise.readers.values import covariate


def loosely(ids: pd.Series) -> pd.Series:
    """An id as a spreadsheet might have spoilt it."""
    return ids.str.casefold().str.replace(r"^(sub-)?0*|\.0+$", "", regex=True)


def read_participants(people: Participants, data: Files, ids: pd.Series, findings: Findings) -> pd.DataFrame:
    """The declared columns, indexed by those of `ids` that the file has."""
    source = list_sources(people.path)[0]
    wanted = {"subject": people.id} | {
        "group" if key(name) == "group" else name: name for name in people.columns
    }
    try:
        grid = read_grid(
            source, set(map(key, wanted.values())), data.model_copy(update={"header": []}), findings
        )
        table = select(grid, wanted, source.name)
    except InputError as error:
        findings.add("error", "unreadable file", f"The participants file {error}", source.name, error.row)
        return pd.DataFrame()
    report_spreadsheet_errors(table, findings)
    if data.ids_within_group and "group" in table:
        table["subject"] = table["group"] + "/" + table["subject"]
    table = table.drop_duplicates(list(wanted))
    twice = table["subject"].duplicated()
    findings.rows(
        "error", "id repeated", table[twice], "The id {} has two different rows. Keep one.", "subject"
    )
    known, absent = table["subject"].isin(ids), ids[~ids.isin(table["subject"])]
    respelt = ~known & loosely(table["subject"]).isin(loosely(absent))
    message = (
        "The id {} differs from one in the trials only by zeros, letter case or `sub-`. Spell them alike."
    )
    findings.rows("error", "id spelt differently", table[respelt], message, "subject")
    findings.rows("note", "person without trials", table[~known & ~respelt], "{} has no trials.", "subject")
    if len(absent):
        message = f"No row for {', '.join(absent[:10])}. Such subjects stay, without these covariates."
        if not known.any():
            message = (
                f"No id matches those of the trials, such as '{absent.iloc[0]}'. Check `participants.id`."
            )
        findings.add(
            "warning" if known.any() else "error", "person missing", message, source.name, cases=len(absent)
        )
    table = table[known & ~twice]
    columns = {name: covariate(table, name, data, findings) for name in wanted if name != "subject"}
    return pd.DataFrame(columns).set_axis(table["subject"])
