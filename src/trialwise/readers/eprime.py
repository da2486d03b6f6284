"""E-Prime's text logs, and the quirks of E-DataAid's exports."""

from collections.abc import Collection

from trialwise.errors import InputError
from trialwise.readers.delimited import decode
from trialwise.readers.findings import Findings
from trialwise.readers.grids import Grid, read_grid
from trialwise.readers.headers import key
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source


def frames(text: str, file: str, findings: Findings) -> list[tuple[int, dict[str, str], dict[str, str]]]:
    """Each frame's line, its own attributes, and those that it inherits.

    A frame is logged when it ends, so the frames around it come later in the file.
    """
    header: dict[str, str] = {}
    whole: list[tuple[int, int, dict[str, str]]] = []
    current, level, start = None, 0, 0
    for number, line in enumerate(text.splitlines(), 1):
        name, _, value = (part.strip() for part in line.partition(":"))
        if name == "*** Header Start ***":
            if header:
                raise InputError("holds a second log. Save each session's log as its own file.", row=number)
            current = header
        elif name == "*** LogFrame Start ***":
            current, start = {}, number
        elif name == "*** LogFrame End ***" and current is not None:
            whole.append((start, level, current))
            current = None
        elif name == "*** Header End ***":
            current = None
        elif current is not None and name:
            current[name] = value
        elif name == "Level" and value.isdigit():
            level = int(value)
    if current is not None:
        findings.add(
            "warning", "log cut off", "The log stops inside this frame, which is left out.", file, start
        )
    found = []
    around: dict[int, dict[str, str]] = {}
    for start, level, own in reversed(whole):
        around = {depth: frame for depth, frame in around.items() if depth < level}
        found.append((start, own, header | {k: v for frame in around.values() for k, v in frame.items()}))
        around[level] = own
    return found[::-1]


def read_eprime(source: Source, expected: Collection[str], data: Files, findings: Findings) -> Grid:
    """A log gives a row for each frame that records the choice."""
    text = decode(source.unpacked(), data.encoding) if source.path.suffix.lower() == ".txt" else ""
    if "*** Header Start ***" not in text[:200]:
        grid = read_grid(source, expected, data, findings)
        if all(row[-1].endswith("@") for row in grid.rows.values()):
            return Grid(grid.header, {n: [*row[:-1], row[-1][:-1]] for n, row in grid.rows.items()})
        return grid
    logged = frames(text, source.name, findings)
    names = {name for _, own, _ in logged for name in own}
    marks = {name for name in names if key(name) == key(data.columns.choice or "choice")}
    trials = [(start, inherited | own) for start, own, inherited in logged if marks & own.keys() or not marks]
    if not trials:
        raise InputError("has no whole frame. List it in `exclude_files`.")
    lists = sorted({frame.get("Running", "") for _, frame in trials})
    if marks and len(lists) > 1 and not data.rows:
        message = (
            f"Trials come from the lists {', '.join(lists)}. If one is practice, select the others with"
            " `rows`."
        )
        findings.add("warning", "several trial lists", message, source.name)
    header = list(dict.fromkeys(name for _, frame in trials for name in frame))
    return Grid(header, {start: [frame.get(name, "") for name in header] for start, frame in trials})
