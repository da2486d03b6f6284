import json
import os
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import yaml

from trialwise.core.catalogue import catalogue
from trialwise.core.learner import Family, Parameter, declared
from trialwise.core.registry import Registry
from trialwise.inference.em.mode import Search
from trialwise.inference.hierarchy import Hierarchy, mode_of
from trialwise.inference.parts import Parts
from trialwise.inference.structure import Structure
from trialwise.paths import ROOT
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.settings import Simulated
from trialwise.storage import read_table
from trialwise.tasks.weather.learners.cue import Cue

EVERY_PART = Family(parameters=[name for name, p in declared(Cue, Parameter).items() if not p.sets])


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def task_of(name, **design):
    return Registry().task(name)(design)


def models_of(task, families={}, fit=""):
    return catalogue(task_of(task), families=families, fit=fit)


def own_model(learner):
    models = catalogue(task_of(learner.task), Registry([learner]))
    return next(model for model in models.values() if model.learner is learner)


def cohort(task, model, rng, subjects=6, parameters={}, **settings):
    """Simulated trials and truth, without the detour through raw files."""
    model = models_of(task)[model] if isinstance(model, str) else model
    groups = {"simulated": {"subjects": subjects, "parameters": parameters}}
    return simulate_cohort(model, Simulated(**{"format": "simulated", "groups": groups} | settings), rng)


class Project:
    """A user's folder, in which the workflow runs."""

    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.output = folder, root, ""
        self.path = []

    def configure(self, config):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def start(self, *arguments, cores=2, **options):
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "--configfile",
            "config.yaml",
            "--cores",
            str(cores),
            "-s",
            self.root / "Snakefile",
        ]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [self.root / "src", *self.path]))}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*command, *arguments], cwd=self.folder, env=environment, **pipes, **options)

    def run(self, *arguments, fails=False, cores=2):
        """The number of jobs of each rule."""
        process = self.start(*arguments, cores=cores)
        self.output = process.communicate()[0]
        assert bool(process.returncode) == fails, self.output[-5000:]
        return dict(Counter(re.findall(r"^(?:local)?rule (\w+):$", self.output, re.MULTILINE)))

    def table(self, study, name):
        return read_table(self.folder / f"results/{study}/tables/{name}.csv")


def hierarchy_of(agent, *arguments, **options):
    return Hierarchy(mode_of(Search(Structure(agent, *arguments, **options)).run()))


def with_parts(hierarchy, counts, rng):
    """Gives each sequence so many parts, whose curves are its own, tilted and skewed at random."""
    whole = Parts.of(hierarchy.search.curves)
    counts = np.resize(counts, len(whole.owner))
    parts = Parts.joined([whole.taking(whole.owner.repeat(counts))])
    tilt, centres = rng.normal(0, 0.7, parts.skew.shape), hierarchy.search.best.centres[parts.owner]
    curves = parts.curves._replace(
        height=parts.curves.height - np.vecdot(tilt, centres), pull=parts.curves.pull + tilt
    )
    return Hierarchy(hierarchy.guess, parts=Parts(parts.owner, curves, rng.uniform(-0.3, 0.3, tilt.shape)))


def in_double_precision(hierarchy):
    hierarchy.likelihood = hierarchy.likelihood[1:] * 2
    return hierarchy
