"""Reads the files of one task."""

import hashlib
import re
from functools import cache

import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.psytoolkit.layouts import LAYOUTS, TEXT_CELLS
from trialwise.readers.sources import Source


@cache
def line_pattern(task: str) -> re.Pattern:
    cells = LAYOUTS[task].cells.items()
    groups = [f"(?:{pattern})" if name.startswith("_") else f"({pattern})" for name, pattern in cells]
    return re.compile(r"\s*" + r"\s+".join(groups) + r"\s*")


def lines_of(content: bytes) -> list[str]:
    return content.decode("utf-8-sig", "replace").lower().splitlines()


def read_task(task: str, files: dict[str, Source], findings: Findings) -> pd.DataFrame:
    """All subjects' rows. Every cell is checked, so another task's file of the same width is refused."""
    layout, pattern = LAYOUTS[task], line_pattern(task)
    kept = [name for name in layout.cells if not name.startswith("_")]
    rows: list[tuple] = []
    for subject, source in files.items():
        content, start = source.read(), len(rows)
        origin = subject, source.name, hashlib.sha256(content).hexdigest()
        for number, line in enumerate(lines_of(content), 1):
            if match := pattern.fullmatch(line):
                rows.append((*origin, number, *match.groups()))
            elif line.strip():
                message = (
                    f"This is not a row of PsyToolkit's {layout.title} task ({len(layout.cells)} cells: "
                    f"{', '.join(name.strip('_') for name in layout.cells)}). Restore the original file, "
                    "name the right files under `tasks`, or list this one in `exclude_files`."
                )
                findings.add("error", "unreadable file", message, source.name, number)
                del rows[start:]
                break
        else:
            if len(rows) == start:
                findings.add(
                    "warning", "empty file", "The file is empty, so the task counts as not done.", source.name
                )
    table = pd.DataFrame(rows, columns=["subject", "file", "checksum", "row", *kept])
    return table.astype({name: "str" if name in TEXT_CELLS else float for name in kept} | {"subject": "str"})
