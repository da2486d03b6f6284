"""What is needed to redo an analysis."""

import platform
from importlib import metadata
from typing import Any

from trialwise.fingerprints import input_checksums
from trialwise.readers.settings import Files


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    found |= dict(sorted((package.name.lower(), package.version) for package in metadata.distributions()))
    import cmdstanpy

    if cmdstan := cmdstanpy.cmdstan_version():
        found["cmdstan"] = ".".join(map(str, cmdstan))
    return found


def provenance(config: dict[str, Any], data: Files, code: str) -> dict[str, Any]:
    return {"config": config, "sha256": input_checksums(data), "code": code, "versions": versions()}
