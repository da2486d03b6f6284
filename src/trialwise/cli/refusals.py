"""What a run would refuse in a config once it had the data. The tests are the run's own."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from trialwise.analysis.association import covariates
from trialwise.analysis.gam import choose_terms
from trialwise.analysis.groups import check_directions
from trialwise.config import Config, Study
from trialwise.core.columns import groups_of, members, trials_of
from trialwise.core.dataset import Dataset, load
from trialwise.core.model import Model
from trialwise.errors import InputError
from trialwise.inference.agent import Agent
from trialwise.inference.design import check_groups, regressors, sequence_rows
from trialwise.readers.settings import Files
from trialwise.seeds import derive, generator
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.population import draw
from trialwise.simulation.raw_files import write_raw
from trialwise.tables import REPRODUCED, tables_of

TRIED = 16
"""Sets of parameters for each person."""

Tests = Iterator[tuple[str, Callable[[], object]]]


def dataset(config: Config, name: str) -> Dataset:
    """With the run's seeds, so that the same people are simulated and sampled."""
    study = config.studies[name]

    def rng(script: str) -> np.random.Generator:
        return generator(derive(config.seed, script, [("study", name)]))

    def read(files: Files) -> Dataset:
        return load(study.task, files, study.exclusions, study.sample_size, rng("prepare"))

    if isinstance(study.data, Files):
        return read(study.data)
    with TemporaryDirectory() as folder:
        raw, stream = Path(folder, "simulated_raw.zip"), rng("simulate")
        write_raw(study.task, *simulate_cohort(study.simulated_model, study.data, stream), raw, stream)
        return read(study.data.files(study.task, str(raw)))


def check_reproduction(study: Study) -> None:
    if missing := [name for name in REPRODUCED if name not in tables_of(study)]:
        raise InputError(f"It needs the tables {', '.join(missing)}, which this study does not make.")


def of_config(study: Study) -> Tests:
    rng = np.random.default_rng(0)
    if study.recovery.replicates:
        for model in [*study.separate_models, *(fit.model for fit in study.fits.values())]:
            yield "recovery.parameters", partial(draw, model, study.recovery.parameters, 1, rng)
    if study.power:
        yield (
            "power.parameters",
            partial(draw, study.models[study.power.model], study.power.parameters, 1, rng),
        )
    if study.report.reproduces:
        yield "report.reproduces", partial(check_reproduction, study)


def try_out(model: Model, trials: pd.DataFrame) -> None:
    """Compiles it, scores everyone across its ranges, and lets it play."""
    agent, rng = Agent(model, trials), np.random.default_rng(0)
    shares = rng.uniform(0.02, 0.98, (TRIED, len(agent.lengths), len(model.ranges)))
    theta = agent.model.low + agent.model.width * shares
    agent.refuse_impossible(agent.log_likelihood(theta), theta)
    agent.play(theta[0], rng)


def of_data(study: Study, found: Dataset) -> Tests:
    trials, subjects, samples = (
        trials_of(found.trials, found.subjects),
        found.subjects,
        study.hierarchical.samples,
    )
    for model in study.own_models:
        yield f"the model {model.name}", partial(try_out, model, trials)
    yield "groups", partial(check_directions, study.groups, groups_of(subjects), trials.get("condition"))
    yield "covariates.rank", partial(covariates, study.task, subjects, study.covariates.rank)

    def check_gam() -> None:
        terms = covariates(study.task, subjects, study.covariates.gam)
        if study.plain_fits:
            choose_terms(terms.reindex(members(subjects, samples[0])["subject"]), named=True)

    if study.covariates.gam is not None:
        yield "covariates.gam", check_gam
    for sample in samples:
        rows = sequence_rows(trials_of(trials, subjects, sample), subjects)
        for name, regression in study.hierarchical.regressions.items():
            where = f"regression '{name}'" + f" in the {sample} sample" * (sample != "all")
            yield where, partial(regressors, rows, regression)
            yield where, partial(check_groups, rows, regression)


def refusals(study: Study, found: Dataset | None) -> list[str]:
    tests, refused = [*of_config(study), *(of_data(study, found) if found else [])], []
    for where, test in tests:
        try:
            test()
        except InputError as error:
            refused.append(f"error: {where}: {error}")
    return list(dict.fromkeys(refused))
