"""The library for notebooks. Keyword arguments are the config's keys, and are checked the same way."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import pandas as pd
import platformdirs
import xarray as xr

from trialwise.analysis import bms, elpd, summaries
from trialwise.config import Study, parse_config
from trialwise.fingerprints import stan_digest
from trialwise.inference import fitting
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.separate import fit_models
from trialwise.models.agent import Agent
from trialwise.models.nesting import duplicates
from trialwise.paths import ROOT
from trialwise.readers.settings import Files
from trialwise.seeds import generator
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw
from trialwise.simulation.settings import Simulated
from trialwise.tasks import dataset
from trialwise.tasks.columns import task_of, trials_of
from trialwise.tasks.dataset import Dataset


@dataclass(frozen=True, repr=False)
class Posterior:
    """A hierarchical fit."""

    name: str
    agent: Agent
    tree: xr.DataTree
    """For ArviZ."""

    @property
    def converged(self) -> bool:
        return bool(self.tree.attrs["converged"])

    @property
    def population(self) -> pd.DataFrame:
        return summaries.population(self.tree["posterior"].to_dataset()).assign(converged=self.converged)

    @property
    def subjects(self) -> pd.DataFrame:
        return summaries.subject_parameters(self.tree["posterior"].to_dataset()).assign(
            converged=self.converged
        )

    def __repr__(self) -> str:
        return f"<Posterior of {self.name}, {'converged' if self.converged else 'NOT converged'}>"


def checked(task: str, data: dict[str, Any] | None = None, **sections: Any) -> Study:
    study = {"task": task, "data": data or {"format": "simulated"}, **sections}
    return parse_config({"studies": {"study": study}}).studies["study"]


def load(
    path: str | Path,
    task: str,
    format: str = "table",
    exclusions: Mapping = {},
    design: Mapping = {},
    **data: Any,
) -> Dataset:
    """Read raw files into `trials`, `subjects` and `findings`."""
    study = checked(task, {"format": format, "path": str(path), **data}, exclusions=exclusions, design=design)
    return dataset.load(task, Files.model_validate(study.data), study.design, study.exclusions)


def simulate(
    task: str,
    model: str,
    subjects: int = 30,
    parameters: Mapping = {},
    seed: int = 1,
    ranges: Mapping = {},
    **data: Any,
) -> Dataset:
    """A simulated cohort. Its `subjects` table has each parameter as `true_<name>`."""
    groups = {"simulated": {"subjects": subjects, "parameters": parameters}}
    study, rng = (
        checked(task, {"format": "simulated", "model": model, "groups": groups} | data, ranges=ranges),
        generator(seed),
    )
    settings = Simulated.model_validate(study.data)
    trials, truth = simulate_cohort(task, study.simulated_model, settings, rng)
    with TemporaryDirectory() as folder:
        raw = Path(folder, "simulated.zip")
        write_raw(trials, truth, raw, rng)
        found = dataset.load(task, settings.files(task, str(raw)))
    known = truth.set_index("subject").drop(columns="group").add_prefix("true_")
    return found._replace(subjects=found.subjects.join(known, on="subject"))


def stan_program(learner: str) -> Path:
    from trialwise.inference.engines.cmdstan import build

    program = (
        platformdirs.user_cache_path("trialwise", ensure_exists=True) / f"{learner}-{stan_digest(learner)}"
    )
    return program if program.exists() else build(ROOT / f"stan/{learner}.stan", program)


def fit(
    data: Dataset,
    model: str | list[str],
    method: Literal["hierarchical", "maximum_likelihood"] = "hierarchical",
    engine: Literal["nutpie", "stan"] = "nutpie",
    seed: int = 1,
    regression: Mapping = {},
    priors: Mapping = {},
    sampler: Mapping = {},
    **sections: Any,
) -> Posterior | pd.DataFrame:
    """A `Posterior` of one model, or by maximum likelihood the `ml_fits` table of any models and families."""
    task, trials, rng = task_of(data.trials), trials_of(data.trials, data.subjects), generator(seed)
    if method == "maximum_likelihood":
        study = checked(
            task, maximum_likelihood={"models": [model] if isinstance(model, str) else model}, **sections
        )
        fits = fit_models(study.separate_models, trials, rng)
        return fits.assign(same_as=fits["model"].map(duplicates(study.separate_models)))
    settings = {"regressions": {"fit": {"model": model, **regression}}, "priors": priors, "sampler": sampler}
    study = checked(task, engine=engine, **{method: settings}, **sections)
    agent, asked = Agent(study.fits["fit"].model, trials), study.hierarchical.regressions["fit"]
    hierarchy = Hierarchy(agent, data.subjects, asked, study.hierarchical.priors)
    program = stan_program(agent.model.learner) if engine == "stan" else None
    tree = fitting.fit(hierarchy, study.hierarchical.sampler, rng, os.cpu_count() or 1, program)
    return Posterior(" + ".join([agent.model.name, *asked.covariates]), agent, tree)


def compare(
    fits: list[Posterior] | pd.DataFrame, criterion: str = "log_evidence", seed: int = 1
) -> pd.DataFrame:
    """Posteriors by LOO and WAIC, or a table of maximum-likelihood fits by random-effects selection."""
    if isinstance(fits, pd.DataFrame):
        distinct = fits[fits["same_as"].isna()]
        evidence = distinct.groupby(["subject", "model"], sort=False)[criterion].sum().unstack()
        return bms.select(evidence, generator(seed)).table
    tables = [
        elpd.elpd_by_subject(one.agent, one.tree["posterior"]["theta"].values).assign(
            sample="all", model=one.name, converged=one.converged
        )
        for one in fits
    ]
    return elpd.compare(pd.concat(tables)).drop(columns="sample")
