"""Everything noticed while reading, collected so that a user sees it all at once."""

from typing import Literal, NamedTuple

import pandas as pd

from trialwise.errors import InputError

Level = Literal["error", "warning", "note"]


class Finding(NamedTuple):
    level: Level
    kind: str
    message: str
    file: str = ""
    row: int | None = None
    cases: int = 1

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"row {self.row}" if self.row else ""]))
        more = f" ({self.cases} cases)" if self.cases > 1 else ""
        return f"{self.level}: {place}{': ' * bool(place)}{self.message}{more}"


class Findings(list[Finding]):
    def add(
        self, level: Level, kind: str, message: str, file: str = "", row: int | None = None, cases: int = 1
    ) -> None:
        self.append(Finding(level, kind, message, file, row, cases))

    def rows(
        self, level: Level, kind: str, rows: pd.DataFrame, message: str, shown: str | None = None
    ) -> None:
        """One finding per file in `rows`. The first row's `shown` column replaces `{}` in the message."""
        counts, first = rows["file"].value_counts(), rows.drop_duplicates("file")
        for file, row, value in zip(first["file"], first["row"], first[shown or "row"], strict=True):
            self.add(
                level, kind, message.replace("{}", f"'{str(value)[:60]}'"), file, int(row), int(counts[file])
            )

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
        super().__init__("\n".join(map(str, findings.errors)))
        self.findings = findings
