"""Fits a hierarchical model on the engine that was asked for."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.inference.agent import Agent
from trialwise.inference.em.fitting import fit_em
from trialwise.inference.settings import Assumptions, Regression, Sampler
from trialwise.inference.structure import Structure


def fit_population(
    agent: Agent,
    subjects: pd.DataFrame | None,
    regression: Regression | None,
    assumptions: Assumptions,
    sampler: Sampler | None,
    rng: np.random.Generator,
    threads: int = 1,
    program: Path | None = None,
) -> xr.DataTree:
    """By `em` if there is no `sampler`, by Stan if there is a built `program`, and otherwise by nutpie."""
    structure = Structure(agent, subjects, regression, assumptions)
    if sampler is None:
        return fit_em(structure, rng)
    # Imported here, because numba takes a second to load.
    from trialwise.inference.fitting import fit

    return fit(structure, sampler, rng, threads, program)
