"""`trialwise check`: what a run would find in the data, without fitting anything."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from trialwise.cli.refusals import refusals
from trialwise.config import Study, parse_config
from trialwise.core.dataset import load
from trialwise.errors import InputError
from trialwise.readers.findings import Findings, Problems
from trialwise.readers.settings import Files

SHOWN = 5


def listed(findings: Findings) -> Iterator[str]:
    """Every error, and the first few of each kind of warning and note."""
    seen: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda finding: finding.level != "error"):
        seen[finding.kind] += finding.level != "error"
        if seen[finding.kind] <= SHOWN:
            yield str(finding)
    yield from (f"... and {count - SHOWN} more of: {kind}" for kind, count in seen.items() if count > SHOWN)


def summary(subjects: pd.DataFrame) -> Iterator[str]:
    trials, misses, scored = subjects[["trials", "misses", "scored_trials"]].sum()
    yield f"{len(subjects)} subjects, {trials} trials, {misses} misses, {scored} scored trials"
    excluded = subjects[~subjects["included"]]
    yield f"{len(subjects) - len(excluded)} subjects would be included, and {len(excluded)} excluded"
    for reason, ids in excluded.groupby("exclusion_reason")["subject"]:
        yield f"  {reason} ({len(ids)}): {', '.join(ids[:20])}{', ...' * (len(ids) > 20)}"


def check_study(study: Study) -> tuple[list[str], bool]:
    if not isinstance(study.data, Files):
        return ["simulated, so there are no files to read"], True
    if study.data.url and not Path(study.data.path).exists():
        return [f"not checked: {study.data.path} will be downloaded by the first run"], True
    try:
        found = load(study.task, study.data, study.exclusions)
    except Problems as problems:
        return list(listed(problems.findings)), False
    return [*summary(found.subjects), *listed(found.findings)], not found.findings.errors


def check_config(path: Path) -> bool:
    try:
        config = parse_config(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the config {path}: {error}") from error
    passed = True
    for name, study in config.studies.items():
        lines, sound = check_study(study)
        refused = refusals(config, name)
        print(name, *lines, *refused, sep="\n  ")
        passed &= sound and not refused
    if any(
        config.engine_of(name, fit) == "stan" for name, study in config.studies.items() for fit in study.fits
    ):
        from trialwise.inference.engines import cmdstan

        if not cmdstan.available():
            print(f"error: {cmdstan.MISSING}")
            passed = False
    print("Ready to run." if passed else "Fix the errors above before running.")
    return passed
