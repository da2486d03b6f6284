"""The library for notebooks. Keyword arguments are the config's keys, and are checked the same way."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.analysis import bms, candidates, elpd, summaries
from trialwise.config import Study, parse_config
from trialwise.core import dataset
from trialwise.core.columns import trials_of
from trialwise.core.dataset import Dataset
from trialwise.core.learner import Learner, families_of
from trialwise.core.model import Model
from trialwise.core.nesting import duplicates
from trialwise.core.task import Task
from trialwise.errors import InputError
from trialwise.inference.agent import Agent
from trialwise.inference.engine import fit_population
from trialwise.inference.separate import fit_models
from trialwise.inference.settings import Engine
from trialwise.readers.settings import Files
from trialwise.seeds import generator
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw
from trialwise.simulation.settings import Simulated


@dataclass(frozen=True, repr=False)
class Posterior:
    """A hierarchical fit. Look at `converged` first.

    `population` and `subjects` are tables of estimates, and `tree` holds the draws in the form that ArviZ
    takes.
    """

    name: str
    agent: Agent
    tree: xr.DataTree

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


type Named = str | type[Learner]


def checked(task: str | type[Task] | Task, models: Sequence[Named] = (), **sections: Any) -> Study:
    """The classes among `task` and `models` act as plugins."""
    if isinstance(task, Task):
        sections, task = {"design": task.stated.model_dump()} | sections, type(task)
    own: list[Any] = [given for given in [task, *models] if not isinstance(given, str)]
    own += [learner.task for learner in own if isinstance(getattr(learner, "task", None), type)]
    own += sections.pop("plugins", [])
    study = {"task": getattr(task, "name", task), "data": {"format": "simulated"}, **sections}
    return parse_config({"studies": {"study": study}}, own).studies["study"]


def names_of(model: Named) -> list[str]:
    if not (isinstance(model, str) or (isinstance(model, type) and issubclass(model, Learner))):
        raise InputError(f"A model is a name or a subclass of trialwise.Learner, and {model!r} is neither.")
    return [model] if isinstance(model, str) else list(families_of(model))


def name_of_one(model: Named) -> str:
    if len(names := names_of(model)) > 1:
        raise InputError(
            f"That learner has several models ({', '.join(names)}). Name one, and pass the class as"
            " `plugins=[...]`."
        )
    return names[0]


def load(
    path: str | Path,
    task: str | type[Task],
    format: str = "table",
    exclusions: Mapping = {},
    design: Mapping = {},
    plugins: Sequence = (),
    **data: Any,
) -> Dataset:
    """Reads a study's raw files. `path` is a file, a folder, a zip or a pattern.

    Further arguments are the keys of the config's `data`, such as `columns`. The result has the tables
    `trials` and `subjects`, and `findings`, which lists anything irregular.
    """
    files = {"format": format, "path": str(path), **data}
    study = checked(task, data=files, exclusions=exclusions, design=design, plugins=plugins)
    return dataset.load(study.task, Files.model_validate(study.data), study.exclusions)


def simulate(
    task: str | type[Task],
    model: Named,
    subjects: int = 30,
    parameters: Mapping = {},
    seed: int = 1,
    ranges: Mapping = {},
    design: Mapping = {},
    plugins: Sequence = (),
    **data: Any,
) -> Dataset:
    """Lets simulated people play a task, and gives the same as `load`.

    `parameters` gives each parameter a value, or a distribution such as `{"normal": [5, 1]}`. Further
    arguments are the keys of a simulated `data`, such as `trials`. The `subjects` table has the truth as
    `true_<name>`.
    """
    groups = {"simulated": {"subjects": subjects, "parameters": parameters}}
    stated, rng = (
        {"format": "simulated", "model": name_of_one(model), "groups": groups} | data,
        generator(seed),
    )
    study = checked(task, [model], data=stated, ranges=ranges, design=design, plugins=plugins)
    settings = Simulated.model_validate(study.data)
    trials, truth = simulate_cohort(study.simulated_model, settings, rng)
    with TemporaryDirectory() as folder:
        raw = Path(folder, "simulated.zip")
        write_raw(study.task, trials, truth, raw, rng)
        found = dataset.load(study.task, settings.files(study.task, str(raw)))
    known = truth.set_index("subject").drop(columns="group").add_prefix("true_")
    return replace(found, subjects=found.subjects.join(known, on="subject"))


def values_for(model: Model, sequences: pd.DataFrame, parameters: Mapping | pd.DataFrame) -> np.ndarray:
    table = isinstance(parameters, pd.DataFrame)
    wrong = [name for name in model.parameters if name not in parameters]
    if wrong := wrong + [name for name in ([] if table else parameters) if name not in model.ranges]:
        raise InputError(
            f"{model.name} needs a value for each of {', '.join(model.parameters)}. Check '{wrong[0]}'."
        )
    if isinstance(parameters, pd.DataFrame):
        keys = [
            "subject",
            *["session"] * bool("session" in parameters and parameters["session"].fillna("").ne("").any()),
        ]
        if "subject" not in parameters or parameters.duplicated(keys).any():
            raise InputError(
                "The table of parameters needs a `subject` column, and one row for each subject or session."
            )
        values = sequences.merge(parameters.astype(dict.fromkeys(keys, str)), on=keys, how="left")
    else:
        values = sequences.assign(**parameters)
    theta = values[model.parameters].to_numpy(float)
    if not (given := np.isfinite(theta).all(axis=1)).all():
        raise InputError(
            f"The parameters lack a finite value for the subject '{sequences['subject'][given.argmin()]}'."
        )
    return theta


def log_likelihood(
    data: Dataset, model: Named, parameters: Mapping | pd.DataFrame, **sections: Any
) -> pd.DataFrame:
    """Gives the log-likelihood of each person's choices in each session, at the values that you state.

    `parameters` is a dict for everyone, or a table with a `subject` column. The values may be out of range.
    """
    study, name = checked(data.task, [model], **sections), name_of_one(model)
    if name not in study.models:
        raise InputError(
            f"The task {data.task.name} has no model '{name}'. It has: {', '.join(study.models)}."
        )
    agent = Agent(study.models[name], trials_of(data.trials, data.subjects))
    theta = values_for(agent.model, agent.sequences, parameters)
    return agent.sequences.assign(log_lik=agent.log_likelihood(theta, strict=True))


def fit(
    data: Dataset,
    model: Named | list[Named],
    method: Literal["hierarchical", "maximum_likelihood"] = "hierarchical",
    engine: Engine = "nutpie",
    seed: int = 1,
    regression: Mapping = {},
    priors: Mapping = {},
    sampler: Mapping = {},
    correlated: bool = False,
    sessions_vary: bool = True,
    **sections: Any,
) -> Posterior | pd.DataFrame:
    """Fits one model to everyone together, and gives a `Posterior`.

    With `method="maximum_likelihood"`, it fits each person alone to one model or a list of them, and gives
    the `ml_fits` table. Further arguments are the study's `families`, `ranges` and `plugins`.
    """
    trials, rng = trials_of(data.trials, data.subjects), generator(seed)
    if method == "maximum_likelihood":
        models = model if isinstance(model, list) else [model]
        names = [name for given in models for name in names_of(given)]
        study = checked(data.task, models, maximum_likelihood={"models": names}, **sections)
        fits = fit_models(study.separate_models, trials, rng)
        return fits.assign(same_as=fits["model"].map(duplicates(study.separate_models)))
    if isinstance(model, list):
        raise InputError("A hierarchical fit takes one model. Fit each in turn, and `compare` them.")
    regressions = {"fit": {"model": name_of_one(model), **regression}}
    settings: dict[str, Any] = {"regressions": regressions, "priors": priors, "sampler": sampler}
    settings |= {"correlated": correlated, "sessions_vary": sessions_vary}
    study = checked(data.task, [model], engine=engine, **{method: settings}, **sections)
    agent, asked = Agent(study.fits["fit"].model, trials), study.hierarchical.regressions["fit"]
    assumptions, effort = (
        study.hierarchical.assumptions,
        None if engine == "em" else study.hierarchical.sampler,
    )
    with TemporaryDirectory() as folder:
        program = stan_program(agent, Path(folder, "model")) if engine == "stan" else None
        tree = fit_population(
            agent, data.subjects, asked, assumptions, effort, rng, os.cpu_count() or 1, program
        )
    return Posterior(" + ".join([agent.model.name, *asked.covariates]), agent, tree)


def stan_program(agent: Agent, executable: Path) -> Path:
    from trialwise.inference.engines import cmdstan

    return cmdstan.build(cmdstan.source_of([agent]), executable)


def compare(
    fits: list[Posterior] | pd.DataFrame, criterion: str = "log_evidence", seed: int = 1
) -> pd.DataFrame:
    """Ranks a list of posteriors by how well each predicts a new person.

    Given an `ml_fits` table instead, it estimates what share of people follow each model, from `criterion`.
    """
    if isinstance(fits, pd.DataFrame):
        distinct = fits[fits["same_as"].isna()]
        evidence = distinct.groupby(["subject", "model"], sort=False)[criterion].sum().unstack()
        return bms.select(evidence, generator(seed)).table
    tables = [
        elpd.scores_by_subject(one.agent, one.tree).assign(
            sample="all", model=one.name, converged=one.converged
        )
        for one in fits
    ]
    return elpd.compare(pd.concat(tables)).drop(columns="sample")


def mixture(data: Dataset, models: list[Named], **sections: Any) -> pd.DataFrame:
    """Each subject's probability of following each model, and each model's share of the population."""
    names = [name for given in models for name in names_of(given)]
    study = checked(data.task, models, selection={"mixture": names}, **sections)
    trials = trials_of(data.trials, data.subjects)
    return candidates.model_shares(study.mixed_models, trials, study.hierarchical.assumptions)
