"""`engine: em` against nutpie on 2,000 simulated people, and on its own on 20,000."""

import resource
import time

import numpy as np
import pandas as pd
import xarray as xr

from trialwise.analysis.summaries import population
from trialwise.core.catalogue import catalogue
from trialwise.core.registry import Registry
from trialwise.inference.agent import Agent
from trialwise.inference.engine import fit_population
from trialwise.inference.settings import Assumptions, Sampler
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.settings import Simulated

MODEL = catalogue(Registry().task("bandit")())["single_rate"]


def cohort(count: int) -> Agent:
    """People who see the same schedule, which makes a large cohort quick to lay out."""
    rng = np.random.default_rng(count)
    one = simulate_cohort(MODEL, Simulated(format="simulated", missed=0), rng)[0][:100]
    trials = one.iloc[np.tile(np.arange(100), count)].assign(subject=np.arange(count).astype(str).repeat(100))
    theta = np.column_stack([rng.beta(3, 6, count), rng.gamma(8, 0.5, count).clip(max=10)])
    return Agent(MODEL, Agent(MODEL, trials).play(theta, rng))


def timed(agent: Agent, sampler: Sampler | None) -> xr.DataTree:
    began = time.process_time()
    fit = fit_population(agent, None, None, Assumptions(), sampler, np.random.default_rng(1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{fit.attrs['engine']}, {len(agent.lengths)} people: {time.process_time() - began:.0f} CPU seconds,"
        f" converged {fit.attrs['converged']}, {peak:.2f} GB at most so far",
        flush=True,
    )
    return fit


if __name__ == "__main__":
    timed(cohort(20_000), None)
    agent = cohort(2_000)
    em, nuts = (
        population(timed(agent, sampler)["posterior"].to_dataset()).set_index(["parameter", "statistic"])
        for sampler in (None, Sampler())
    )
    errors = {"gap in sds": (em["mean"] - nuts["mean"]) / nuts["sd"], "ratio of sds": em["sd"] / nuts["sd"]}
    print(pd.DataFrame(errors).round(2))
