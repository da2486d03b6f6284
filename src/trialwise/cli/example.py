"""`trialwise example`: simulated raw files to practise on."""

from pathlib import Path

import yaml

from trialwise.config import parse_config
from trialwise.errors import InputError
from trialwise.paths import ROOT
from trialwise.seeds import generator
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.settings import Simulated

CONFIG = ROOT / "config/examples.yaml"


def write_example(folder: Path) -> int:
    """A file for each person in the config's first study. Gives their number."""
    config = parse_config(yaml.safe_load(CONFIG.read_text(encoding="utf-8")))
    study, *_ = config.studies.values()
    if folder.exists():
        raise InputError(f"{folder} exists. Name a new folder.")
    settings = Simulated.model_validate(study.data)
    trials, truth = simulate_cohort(study.simulated_model, settings, generator(config.seed))
    shown = [field.name for field in study.task.timeline if field.name in trials]
    table = truth[["subject", "group"]].merge(trials[["subject", "trial", *shown]])
    folder.mkdir(parents=True)
    for subject, rows in table.groupby("subject"):
        rows.to_csv(folder / f"{subject}.csv", index=False)
    return len(truth)
