"""`trialwise check`: what a run would find in the data, without fitting anything."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from trialwise.cli.refusals import dataset, refusals
from trialwise.config import Config, parse_config
from trialwise.core.dataset import Dataset
from trialwise.errors import InputError
from trialwise.readers.findings import Problems
from trialwise.readers.settings import Files

TRIALS_SHOWN = 5


def summary(subjects: pd.DataFrame) -> Iterator[str]:
    trials, misses, scored = subjects[["trials", "misses", "scored_trials"]].sum()
    yield f"{len(subjects)} subjects, {trials} trials, {misses} misses, {scored} scored trials"
    excluded = subjects[~subjects["included"]]
    yield f"{len(subjects) - len(excluded)} subjects would be included, and {len(excluded)} excluded"
    for reason, ids in excluded.groupby("exclusion_reason")["subject"]:
        yield f"  {reason} ({len(ids)}): {', '.join(ids[:20])}{', ...' * (len(ids) > 20)}"


def understood(found: Dataset) -> Iterator[str]:
    """Enough to compare with a raw file by eye."""
    trials = found.trials
    if "choice_label" in trials:
        counts = trials.groupby(["choice", "choice_label"]).size()
        options = (f"{choice} is '{label}' ({n} trials)" for (choice, label), n in counts.items())
        yield f"options: {', '.join(options)}"
    rows = trials.iloc[sorted({*range(min(TRIALS_SHOWN, len(trials))), trials["scored"].argmin()})]
    parts = [
        rows.filter(["subject", "session", "condition", "trial", "restart"]),
        found.task.shown(rows),
        rows.filter(["rt", "scored"]),
    ]
    cells = pd.concat(parts, axis=1).astype(object)
    cells = cells.map(lambda x: "-" if pd.isna(x) else f"{x:.6g}" if isinstance(x, float) else str(x))
    yield "the first trials as they were understood, and the first that is not scored, if any:"
    yield from (f"  {line}" for line in cells.to_string(index=False).splitlines())


def check_study(config: Config, name: str) -> tuple[list[str], bool]:
    data, found, sound = config.studies[name].data, None, True
    if isinstance(data, Files) and data.url and not Path(data.path).exists():
        lines = [f"not checked: {data.path} will be downloaded by the first run"]
    elif isinstance(data, Files):
        try:
            found = dataset(config, name)
            lines = [*summary(found.subjects), *understood(found), *found.findings.by_cause()]
        except Problems as problems:
            lines, sound = problems.findings.by_cause(), False
    else:
        try:
            found, lines = dataset(config, name), ["simulated, so there are no files to read"]
        except InputError as error:
            lines, sound = [f"error: simulated data: {error}"], False
    refused = refusals(config.studies[name], found)
    return lines + refused, sound and not refused


def check_config(path: Path) -> bool:
    try:
        config = parse_config(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the config {path}: {error}") from error
    passed = True
    for name in config.studies:
        lines, sound = check_study(config, name)
        print(name, *lines, sep="\n  ")
        passed &= sound
    if any(
        config.engine_of(name, fit) == "stan" for name, study in config.studies.items() for fit in study.fits
    ):
        from trialwise.inference.engines import cmdstan

        if not cmdstan.available():
            print(f"error: {cmdstan.MISSING}")
            passed = False
    print("Ready to run." if passed else "Fix the errors above before running.")
    return passed
