"""Reads the files of one task."""

import hashlib
import re

import pandas as pd

from trialwise.readers.findings import Findings
from trialwise.readers.psytoolkit.layouts import LAYOUTS, TEXT_CELLS
from trialwise.readers.sources import Source


def read_task(task: str, files: dict[str, Source], findings: Findings) -> pd.DataFrame:
    """All subjects' rows. Every cell is checked, so another task's file of the same width is refused."""
    layout = LAYOUTS[task]
    kept = [name for name in layout.cells if not name.startswith("_")]
    cells = [f"({pattern})" if name in kept else f"(?:{pattern})" for name, pattern in layout.cells.items()]
    line_pattern = re.compile(r"\s*" + r"\s+".join(cells) + r"\s*")
    rows: list[tuple] = []
    for subject, source in files.items():
        content, start = source.read(), len(rows)
        origin = subject, source.name, hashlib.sha256(content).hexdigest()
        for number, line in enumerate(content.decode("utf-8-sig", "replace").lower().splitlines(), 1):
            if match := line_pattern.fullmatch(line):
                rows.append((*origin, number, *match.groups()))
            elif line.strip():
                message = (
                    f"This is not a row of PsyToolkit's {layout.title} task ({len(cells)} cells: "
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
