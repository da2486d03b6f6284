"""A doubt stops the run, until the config removes its cause or confirms the data."""

import json
from typing import NamedTuple

import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.settings import Doubt, Files

ENOUGH = 10
"""Fewer trials than this show nothing about a study."""


class Audit(NamedTuple):
    data: Files
    findings: Findings

    def doubt(self, kind: Doubt, rows: pd.DataFrame, message: str, shown: str | None = None) -> None:
        name = kind.replace("_", " ")
        if kind in self.data.confirmed:
            self.findings.rows("note", name, rows, f"{message} Confirmed in the config.", shown)
        else:
            remedy = f"If the data are right as they are, set `confirmed: [{kind}]`."
            self.findings.rows("error", name, rows, f"{message} {remedy}", shown)


def as_yaml(value: object) -> str:
    """On one line, whatever characters the user's text holds."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)
