"""What is needed to redo an analysis."""

from collections.abc import Iterable
from typing import Any

from trialwise.fingerprints import input_checksums
from trialwise.readers.settings import Files
from trialwise.readers.sources import checksums
from trialwise.upkeep import receipts


def environments(results: Iterable[str]) -> list[dict[str, Any]]:
    """Each set of versions that made some of `results`, or of the results behind them."""
    made_with: dict[str, dict[str, str]] = {}
    waiting = list(results)
    while waiting:
        if (result := str(waiting.pop())) not in made_with and (receipt := receipts.read(result)):
            made_with[result] = receipt.versions
            waiting += receipt.inputs
    grouped: dict[tuple, list[str]] = {}
    for result, versions in sorted(made_with.items()):
        grouped.setdefault(tuple(versions.items()), []).append(result)
    return [{"results": paths, "versions": dict(versions)} for versions, paths in grouped.items()]


def provenance(config: dict[str, Any], data: Files, code: str, results: Iterable[str]) -> dict[str, Any]:
    used = environments(results)
    sets = [environment["versions"] for environment in used]
    versions = {
        name: " and ".join(sorted({own[name] for own in sets if name in own}))
        for name in sorted({name for own in sets for name in own})
    }
    return {
        "config": config,
        "sha256": input_checksums(data),
        "code": code,
        "plugins": {path: checksums(path).popitem()[1] for path in config["plugins"]},
        "versions": versions,
        "environments": used,
    }
