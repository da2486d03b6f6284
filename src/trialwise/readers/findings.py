"""Everything noticed while reading, collected so that a user sees it all at once."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

import pandas as pd

from trialwise.errors import InputError

Level = Literal["error", "warning", "note"]
PLACES_SHOWN = 8


class Finding(NamedTuple):
    level: Level
    kind: str
    message: str
    file: str = ""
    row: int | None = None
    cases: int = 1

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.file, f"row {self.row}" if self.row else ""]))

    def __str__(self) -> str:
        more = f" ({self.cases} cases)" if self.cases > 1 else ""
        return f"{self.level}: {self.place}{': ' * bool(self.place)}{self.message}{more}"


def quoted(value: object) -> str:
    """A cell, with line breaks and invisible characters made visible."""
    return "'" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value)[:60]) + "'"


def likewise(further: list[Finding]) -> str:
    if not further:
        return ""
    places = "; ".join(dict.fromkeys(finding.place for finding in further[:PLACES_SHOWN]))
    return f" Likewise in {len(further)} more: {places}{'; ...' * (len(further) > PLACES_SHOWN)}"


class Findings(list[Finding]):
    def add(
        self, level: Level, kind: str, message: str, file: str = "", row: int | None = None, cases: int = 1
    ) -> None:
        self.append(Finding(level, kind, message, file, row, cases))

    def rows(
        self, level: Level, kind: str, rows: pd.DataFrame, message: str, shown: str | None = None
    ) -> None:
        """One finding per file in `rows`. The first row's `shown` column replaces `{}` in the message."""
        if rows.empty:
            return
        counts, first = rows["file"].value_counts(), rows.drop_duplicates("file")
        for file, row, value in zip(first["file"], first["row"], first[shown or "row"], strict=True):
            self.add(level, kind, message.replace("{}", quoted(value), 1), file, int(row), int(counts[file]))

    def by_cause(self) -> list[str]:
        """A line for each cause, errors first. Findings that differ only in a quoted value share a cause."""
        causes = defaultdict(list)
        for finding in sorted(self, key=lambda finding: finding.level != "error"):
            causes[finding.level, re.sub(r"(?<!\w)'.*?'(?!\w)", "", finding.message)].append(finding)
        return [f"{first}{likewise(rest)}" for first, *rest in causes.values()]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self if finding.level == "error"]

    def stop_on_errors(self) -> None:
        if self.errors:
            raise Problems(self)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self, columns=Finding._fields).astype({"row": "Int64"})


class Problems(InputError):
    def __init__(self, findings: Findings) -> None:
        super().__init__("\n".join(Findings(findings.errors).by_cause()))
        self.findings = findings
