"""`engine: em`, from a structure to named draws."""

import time

import numpy as np
import xarray as xr

from trialwise.inference.em.mode import Search
from trialwise.inference.em.posterior import approximate
from trialwise.inference.structure import Structure
from trialwise.inference.trees import tree_of


def fit_em(structure: Structure, rng: np.random.Generator) -> xr.DataTree:
    began, search = time.process_time(), Search(structure).run()
    populations, theta, verdict = approximate(search, rng)
    return tree_of(
        search, populations, theta[None], engine="em", cpu_seconds=time.process_time() - began, **verdict
    )
