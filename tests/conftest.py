import os
from pathlib import Path

# Before NumPy loads: two test processes share two cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import pytest
from helpers import Project
from hypothesis import settings

import trialwise
from trialwise.paths import ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def shared():
    """Other people's data and reference numbers, which are not part of the project."""
    if "TRIALWISE_REFERENCE" not in os.environ:
        pytest.skip("TRIALWISE_REFERENCE is not set")
    return Path(os.environ["TRIALWISE_REFERENCE"]).resolve(strict=True)


def public(request, downloaded, among_references):
    """A file that the shipped configs download from its owner."""
    if "TRIALWISE_REFERENCE" not in os.environ and (ROOT / downloaded).exists():
        return ROOT / downloaded
    return request.getfixturevalue("shared") / among_references


@pytest.fixture(scope="session")
def wolpe(request):
    return trialwise.load(
        public(request, "downloads/wolpe2022.zip", "data/wolpe2022/psytoolkit_export.zip"),
        "wcst",
        "psytoolkit",
        survey=["age", "gender", "handedness", "education", "income", "computer_hours"],
        exclusions={"min_accuracy": 0.4, "require": ["nback", "corsi", "fitts", "navon", "survey"]},
    )


@pytest.fixture(scope="session")
def parkinson(request):
    columns = {"choice": "r", "outcome": "y", "condition": "med"}
    return trialwise.load(
        public(request, "downloads/WPT.rda", "data/speekenbrink2010/WPT.rda"), "wpt", columns=columns
    )


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
