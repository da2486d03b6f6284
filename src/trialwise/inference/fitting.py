"""Samples a hierarchy on either engine, and judges the result."""

import logging
from pathlib import Path

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.settings import Sampler

logger = logging.getLogger(__name__)
MAX_RHAT, MIN_ESS = 1.01, 400


def run_engine(
    hierarchy: Hierarchy, sampler: Sampler, rng: np.random.Generator, threads: int, program: Path | None
) -> Run:
    # Imported here, because each engine takes a second to load.
    if program:
        from trialwise.inference.engines import stan

        return stan.sample(hierarchy, program, sampler, rng, threads)
    from trialwise.inference.engines import nutpie

    return nutpie.sample(hierarchy.log_density(), hierarchy.start, sampler, rng, threads)


def diagnose(hierarchy: Hierarchy, run: Run) -> dict[str, float]:
    population = np.moveaxis(run.points[..., : hierarchy.size - hierarchy.layout.pull.size], -1, 0)
    rhat, ess, divergences = (
        array_stats.rhat(population).max(),
        array_stats.ess(population).min(),
        run.diverging.sum(),
    )
    converged = rhat <= MAX_RHAT and ess >= MIN_ESS and divergences == 0
    return {"converged": int(converged), "divergences": divergences, "max_rhat": rhat, "min_ess_bulk": ess}


def converge(
    hierarchy: Hierarchy,
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int,
    program: Path | None,
    attempts: int = 2,
) -> tuple[Run, dict[str, float]]:
    """The last run, with the time of all attempts, and its diagnostics."""
    spent = 0.0
    for attempt in range(1, attempts + 1):
        run = run_engine(hierarchy, sampler, rng, threads, program)
        spent += run.cpu_seconds
        verdict = diagnose(hierarchy, run)
        logger.info(
            "attempt %d: %s", attempt, ", ".join(f"{name} {value:.4g}" for name, value in verdict.items())
        )
        if verdict["converged"]:
            break
        sampler = sampler.harder(MIN_ESS / verdict["min_ess_bulk"], verdict["divergences"] > 0)
    return run._replace(cpu_seconds=spent), verdict | {"attempts": attempt}


def fit(
    hierarchy: Hierarchy,
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int = 1,
    program: Path | None = None,
    retry: bool = True,
) -> xr.DataTree:
    """Uses Stan if given the learner's compiled `program`, and otherwise nutpie."""
    run, verdict = converge(hierarchy, sampler, rng, threads, program, attempts=1 + retry)
    posterior = hierarchy.posterior(run.points)
    stats = xr.Dataset(
        {"diverging": (("chain", "draw"), run.diverging), "n_steps": (("chain", "draw"), run.steps)}
    )
    tree = xr.DataTree.from_dict({"posterior": posterior, "sample_stats": stats})
    engine = {"engine": "stan" if program else "nutpie", "cpu_seconds": run.cpu_seconds}
    tree.attrs = engine | verdict | {"chains": run.points.shape[0], "draws": run.points.shape[1]}
    return tree
