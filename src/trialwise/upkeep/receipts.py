"""Each result has a receipt, which says how it was made and travels with the results folder.

That of `results/<study>/<path>` is `results/<study>/receipts/<path>.json`. A file without one is not ours.
"""

import hashlib
import json
import platform
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import metadata
from pathlib import Path

RESULTS, FOLDER = Path("results"), "receipts"
STAN_PROGRAM = "work/stan_program"


@dataclass
class Receipt:
    rule: str = ""
    wildcards: dict[str, str] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    log: str | None = None
    key: str | None = None
    """Stands for the settings, code and data behind the result. An unfinished result has none."""
    members: list[str] = field(default_factory=list)
    """If the result is a folder, our files in it."""
    versions: dict[str, str] = field(default_factory=dict)


def place(result: str | Path) -> Path | None:
    """Only what lies in a study's folder has a receipt."""
    match Path(result).parts:
        case (RESULTS.name, study, *inside) if inside:
            return RESULTS / study / FOLDER / f"{Path(*inside)}.json"
    return None


def read(result: str | Path) -> Receipt | None:
    path = place(result)
    if path is None or not path.exists():
        return None
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except ValueError, TypeError:  # cut off by a kill
        return Receipt()


def write(result: str | Path, receipt: Receipt) -> None:
    if path := place(result):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(receipt), indent=1), encoding="utf-8")


def of_folder(folder: Path) -> dict[Path, Receipt]:
    """Every result of ours in a study's folder."""
    paths = sorted((folder / FOLDER).rglob("*.json"))
    results = [folder / path.relative_to(folder / FOLDER).with_suffix("") for path in paths]
    return {result: read(result) or Receipt() for result in results}


def sources(inputs: Iterable[str]) -> list[str]:
    """Those that shape a result. The Stan program also holds other models, so a fit has its own digest."""
    return [path for path in map(str, inputs) if not path.endswith(STAN_PROGRAM)]


def key(settings: str, inputs: Iterable[str]) -> str:
    """It takes in the inputs' keys, so that a change reaches everything downstream."""
    upstream = [receipt.key for receipt in map(read, sources(inputs)) if receipt]
    return hashlib.sha256(repr([settings, upstream]).encode()).hexdigest()[:16]


@cache
def installed() -> dict[str, str]:
    """Where a package is installed twice, the first on the path is the one imported."""
    found: dict[str, str] = {}
    for about in (package.metadata for package in metadata.distributions()):
        if "Name" in about:
            found.setdefault(about["Name"].lower(), about["Version"])
    return found


def versions() -> dict[str, str]:
    """Of this process."""
    found = installed()
    if "cmdstanpy" in sys.modules and (cmdstan := sys.modules["cmdstanpy"].cmdstan_version()):
        found = found | {"cmdstan": ".".join(map(str, cmdstan))}
    return {"python": platform.python_version()} | dict(sorted(found.items()))


def dates(result: Path) -> dict[str, int]:
    return {file.name: file.stat().st_mtime_ns for file in result.glob("[!.]*")}


class Draft:
    """A running job's receipts. They claim its outputs at once, and vouch for them when it has finished."""

    def __init__(self, receipt: Receipt, settings: str, outputs: Iterable[str]) -> None:
        self.receipt, self.key = receipt, key(settings, receipt.inputs)
        self.before = {Path(output): dates(Path(output)) for output in outputs}
        for output in self.before:
            write(output, replace(receipt, members=(read(output) or receipt).members))

    def sign(self) -> None:
        signed = replace(self.receipt, key=self.key, versions=versions())
        for output, before in self.before.items():
            members = sorted(name for name, date in dates(output).items() if date != before.get(name))
            for name in before.keys() & set((read(output) or signed).members) - set(members):
                (output / name).unlink()
            write(output, replace(signed, members=members))
