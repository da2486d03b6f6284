# The checked config, and the helpers that all rules share.

import re
import sys
from functools import cache
from pathlib import Path

import yaml

from trialwise.config import parse_config
from trialwise.core.catalogue import resolve
from trialwise.core.nesting import contains
from trialwise.core.plugins import source_files
from trialwise.errors import InputError
from trialwise.fingerprints import code_digest, data_digest, settings_digest, stan_digest
from trialwise.launch import preload, run_script
from trialwise.paths import PACKAGE, ROOT
from trialwise.seeds import derive
from trialwise.tables import REPRODUCED, STAGES, tables_of
from trialwise.upkeep.receipts import STAN_PROGRAM
from trialwise.upkeep.removal import config_name

# Not `configfile:`, which would merge the default studies into a user's own.
defaults = {} if "studies" in config else yaml.safe_load((ROOT / "config/config.yaml").read_text())
try:
    CONFIG = parse_config(defaults | config)
except InputError as error:
    sys.exit(str(error))
STUDIES = CONFIG.studies
# A config is known by its files. Studies that come from the command line belong to none.
CONFIG_FILES = [ROOT / "config/config.yaml"] if defaults else workflow.configfiles
CONFIG_NAME = None if "studies" in workflow.config_settings.config else config_name(CONFIG_FILES)
# Filled by upkeep.smk.
OUTDATED = set()
TEMPLATES = sorted(PACKAGE.glob("report/templates/*"))

PREPARED = {name: f"results/{{study}}/work/{name}.parquet" for name in ("trials", "subjects")}
POSTERIOR = "results/{study}/posteriors/{sample}/{model}.nc"
PER_FIT = "results/{study}/work/fits/{sample}/{model}"
SELECTED_CHECK = "results/{study}/work/selected/{name}.parquet"
STEPWISE = "results/{study}/work/stepwise.parquet"
PER_FAMILY = "results/{study}/work/families/{family}.parquet"


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    sample="all|top|random",
    model=r"[\w-]+",
    family=r"[\w-]+",
    chunk=r"\d+-\d+",


def table(name):
    return f"results/{{study}}/tables/{name}.csv"


def tables(stage):
    return {name: table(name) for name in STAGES[stage]}


def of_study(function):
    """Lets a rule's function take the job's study."""
    return lambda wildcards: function(STUDIES[wildcards.study], wildcards)


def settings(script, choose=lambda study, wildcards: {}, models=lambda study, wildcards: [], files=()):
    """A job's settings, its seed, and a digest of the code behind it, with its task and the learners of `models`."""

    def for_job(wildcards):
        study = STUDIES.get(wildcards.get("study"))
        kinds = [model.learner for model in models(study, wildcards)] + ([type(study.task)] if study else [])
        sources = {file for kind in kinds for file in source_files(kind)}
        names = sorted((key, value) for key, value in wildcards.items() if key != "chunk")
        chosen = choose(study, wildcards) | {
            "task": study and study.task,
            "models": models(study, wildcards),
            "seed": derive(CONFIG.seed, script, names),
            "code": code_digest(for_job.script, *sorted(sources), *files),
        }
        return chosen | {"fingerprint": settings_digest(chosen), "script": script}

    for_job.script = ROOT / f"scripts/{script}.py"
    return for_job


def redo_outdated(wildcards):
    """An input function, which is the one place to speak up before Snakemake decides what to run."""
    if workflow.dag is not None:
        workflow.dag.forcefiles.update(OUTDATED)
    return []


def thousands_of_trials(study):
    """From the prepared table, or a guess before it exists."""
    from pyarrow.parquet import read_metadata

    path = Path(PREPARED["trials"].format(study=study))
    return read_metadata(path).num_rows / 1000 if path.exists() else 100


def scaled(base, per_thousand_trials=0, effort=lambda study, wildcards: 1):
    """A resource that grows with the data, and doubles on each retry."""

    def amount(wildcards, attempt):
        study = wildcards.get("study")
        grown = study and per_thousand_trials * thousands_of_trials(study) * effort(STUDIES[study], wildcards)
        return round((base + (grown or 0)) * 2 ** (attempt - 1))

    return amount


def files_of(study, wildcards):
    if study.data.format == "simulated":
        return study.data.files(study.task, f"results/{wildcards.study}/simulated_raw.zip")
    return study.data


def raw_input(study, wildcards):
    """Only what the workflow makes. Users' files are tracked by checksum, which copying does not change."""
    files = files_of(study, wildcards)
    return files.path if study.data.format == "simulated" else ancient(files.path) if files.url else []


@cache
def raw_digest(name):
    data = STUDIES[name].data
    return "simulated" if data.format == "simulated" else data_digest(data)


# A file that exists is never a rule's output, so that Snakemake cannot delete it.
DOWNLOADS = {
    study.data.path: (name, study.data)
    for name, study in STUDIES.items()
    if getattr(study.data, "url", None) and not Path(study.data.path).exists()
}


def separate_models(study, wildcards):
    if not study.separate_models:
        raise InputError(f"The study '{wildcards.study}' has no `maximum_likelihood` section.")
    return study.separate_models


def family_models(study, wildcards):
    return [model for model in separate_models(study, wildcards) if model.family == wildcards.family]


def nested_models(study, wildcards):
    own = family_models(study, wildcards)
    return [small for small in study.separate_models if any(contains(large, small) for large in own)]


def family_fits(models):
    return of_study(
        lambda study, wildcards: [
            PER_FAMILY.format(study=wildcards.study, family=family)
            for family in dict.fromkeys(model.family for model in models(study, wildcards))
        ]
    )


def candidates(study, wildcards):
    return study.candidates


def separately_ranged(study):
    """The candidates, with the ranges that they have under maximum likelihood."""
    return [study.models[model.name] for model in study.candidates]


def assumed(study):
    return {"assumptions": study.hierarchical.assumptions}


def checked_fits(name):
    """The hierarchical fits' checks, or in a study without any the selected model's."""
    return lambda wildcards: (
        every_fit(name)(wildcards)
        if STUDIES[wildcards.study].fits
        else [SELECTED_CHECK.format(study=wildcards.study, name=name)]
    )


def fitted_model(study, wildcards):
    if wildcards.model not in study.fits:
        raise InputError(f"The study '{wildcards.study}' has no hierarchical model '{wildcards.model}'.")
    return [study.fits[wildcards.model].model]


def uses_stan(wildcards, fit):
    return CONFIG.engine_of(wildcards.study, fit) == "stan"


def uses_em(wildcards):
    return CONFIG.engine_of(wildcards.study, wildcards.model) == "em"


def stan_models(study, wildcards):
    return [fit.model for name, fit in study.fits.items() if uses_stan(wildcards, name)]


def stan_program(study, wildcards):
    """One program holds all of a study's models. A change to another model is no reason to fit again."""
    fitted_model(study, wildcards)
    return (
        ancient(f"results/{wildcards.study}/{STAN_PROGRAM}") if uses_stan(wildcards, wildcards.model) else []
    )


def fit_threads(study, wildcards):
    """Chains run side by side where there are cores to spare. Results do not depend on it."""
    if uses_em(wildcards):
        return 1
    fits = sum(len(other.fits) * len(other.hierarchical.samples) for other in STUDIES.values())
    cores = workflow.resource_settings.cores
    chains = study.hierarchical.sampler.chains
    # Inside a cluster job the executor is the local one again, and only the mode tells.
    on_cluster = workflow.non_local_exec or workflow.remote_exec
    return chains if on_cluster or not cores else max(1, min(chains, 2 * cores // fits))


def sampling_effort(study, wildcards):
    sampler = study.hierarchical.sampler
    return (
        len(fitted_model(study, wildcards)[0].ranges) * sampler.chains * sampler.draws * sampler.thin / 4000
    )


def every_fit(name):
    def paths(study, wildcards):
        if not study.fits:
            raise InputError(f"The study '{wildcards.study}' has no `hierarchical` models.")
        samples = study.hierarchical.samples
        return expand(f"{PER_FIT}/{name}.parquet", study=wildcards.study, sample=samples, model=study.fits)

    return of_study(paths)


def per_fit(*names):
    return {name: f"{PER_FIT}/{name}.parquet" for name in names}


def first_sample(study, wildcards):
    return POSTERIOR.format(
        study=wildcards.study, sample=study.hierarchical.samples[0], model=wildcards.model
    )


def chunk_files(kind):
    """The jobs of a simulation study. Recovery and calibration have a set for each model."""

    def paths(study, wildcards):
        section = getattr(study, kind)
        if section is None:
            raise InputError(f"The study '{wildcards.study}' has no `{kind}` section.")
        recovered = [f"hierarchical/{name}" for name in study.distinct_fits] + ["selected"] * bool(
            study.separate_models
        )
        folders = {"recovery": recovered, "calibration": study.distinct_fits}.get(kind, ["all"])
        starts = range(1, section.replicates + 1, section.chunk)
        chunks = [f"{first}-{min(first + section.chunk - 1, section.replicates)}" for first in starts]
        return expand(
            f"results/{wildcards.study}/work/{kind}/{{folder}}/{{chunk}}.parquet",
            folder=folders,
            chunk=chunks,
        )

    return of_study(paths)


def chunk_size(study, wildcards):
    first, last = map(int, wildcards.chunk.split("-"))
    return last - first + 1


def unchunked(section):
    """The settings that shape a replicate, so that changing their number keeps the finished ones."""
    return section.model_copy(update={"replicates": 0, "chunk": 0})


def report_inputs(study, wildcards):
    return {name: table(name).format(study=wildcards.study) for name in tables_of(study)}


def page_inputs(study, wildcards):
    """The tables, with the trials in their exact types, and each fit's predictions for the look-up of one person."""
    folder = f"results/{wildcards.study}/regressors/{study.hierarchical.samples[0]}"
    predictions = {f"regressors_{name}": f"{folder}/{name}.csv" for name in study.fits}
    return (
        report_inputs(study, wildcards)
        | {"trials": PREPARED["trials"].format(study=wildcards.study)}
        | predictions
    )
