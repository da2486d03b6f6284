"""Samples a hierarchy on either engine, and judges the result."""

import logging
from pathlib import Path

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from trialwise.inference.draws import draw, population_of
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.ridge import Ridge, find_ridge
from trialwise.inference.settings import Sampler
from trialwise.inference.trees import DRAW, tree_of

logger = logging.getLogger(__name__)
MAX_RHAT, MIN_ESS = 1.01, 400


def run_engine(
    target: Hierarchy | Ridge, sampler: Sampler, rng: np.random.Generator, threads: int, program: Path | None
) -> Run:
    # Imported here, because each engine takes a second to load.
    if program and isinstance(target, Hierarchy):
        from trialwise.inference.engines import stan

        return stan.sample(target, program, sampler, rng, threads).thinned(sampler.draws)
    from trialwise.inference.engines import nutpie

    run = nutpie.sample(target.log_density(), target.start, sampler, rng, threads)
    return (
        target.straightened(run, sampler.draws) if isinstance(target, Ridge) else run.thinned(sampler.draws)
    )


def diagnose(population: np.ndarray, divergences: int) -> dict[str, float]:
    """`population` is quantities x chains x draws."""
    rhat, ess = array_stats.rhat(population).max(), array_stats.ess(population).min()
    converged = rhat <= MAX_RHAT and ess >= MIN_ESS and divergences == 0
    return {"converged": int(converged), "divergences": divergences, "max_rhat": rhat, "min_ess_bulk": ess}


def named(hierarchy: Hierarchy, run: Run, rng: np.random.Generator, **attrs: object) -> xr.DataTree:
    points = np.ascontiguousarray(run.points).reshape(-1, hierarchy.size)
    populations, theta = zip(*(draw(hierarchy, point, rng) for point in points), strict=True)
    tree = tree_of(
        hierarchy.search, populations, np.reshape(theta, (*run.steps.shape, *theta[0].shape)), **attrs
    )
    stats = {"diverging": run.diverging, "n_steps": run.steps, "energy": run.energy}
    coordinates = {name: tree["posterior"][name].values for name in DRAW}
    tree["sample_stats"] = xr.Dataset({name: (DRAW, values) for name, values in stats.items()}, coordinates)
    return tree


def fit(
    hierarchy: Hierarchy,
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int = 1,
    program: Path | None = None,
) -> xr.DataTree:
    """Uses Stan if given a built `program`, and otherwise nutpie."""
    spent, ridge = 0.0, None
    for attempt in range(1, 1 + sampler.attempts):
        run = run_engine(ridge or hierarchy, sampler, rng, threads, program)
        verdict = diagnose(population_of(hierarchy, run.points), run.diverging.sum())
        verdict, spent = verdict | {"chains": sampler.chains, "draws": sampler.draws}, spent + run.cpu_seconds
        logger.info(
            "attempt %d: %s", attempt, ", ".join(f"{name} {value:.4g}" for name, value in verdict.items())
        )
        if verdict["converged"] or attempt == sampler.attempts:
            break
        if attempt == 1 and not program and (ridge := find_ridge(hierarchy)):
            logger.info("following a ridge along %s", hierarchy.agent.model.parameters[ridge.axis])
        hierarchy = hierarchy if ridge else hierarchy.refined(run.points)
        sampler = sampler.harder(MIN_ESS / verdict["min_ess_bulk"], verdict["divergences"] > 0, attempt)
    engine = "stan" if program else "nutpie"
    return named(hierarchy, run, rng, engine=engine, attempts=attempt, cpu_seconds=spent, **verdict)
