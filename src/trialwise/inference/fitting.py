"""Samples a hierarchy on either engine, and judges the result."""

import logging
import time
from pathlib import Path

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from trialwise.inference.em.mode import Search
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import FINER, Hierarchy, mode_of
from trialwise.inference.ridge import Ridge, find_ridge
from trialwise.inference.settings import Sampler
from trialwise.inference.structure import Structure
from trialwise.inference.trees import DRAW, tree_of

logger = logging.getLogger(__name__)
MAX_RHAT, MIN_ESS = 1.01, 400
FIRST_TIE, LATER_TIE = 2.3, 1.4
"""How tightly the means must be tied for the first attempt, and for a later one, to follow a ridge."""


def run_engine(
    hierarchy: Hierarchy, sampler: Sampler, rng: np.random.Generator, threads: int, program: Path | None
) -> Run:
    # Imported here, because each engine takes a second to load.
    if program:
        from trialwise.inference.engines import stan

        return hierarchy.kept(stan.sample(hierarchy, program, sampler, rng, threads), sampler.draws)
    from trialwise.inference.engines import nutpie

    run = nutpie.sample(hierarchy.log_density(), hierarchy.start, sampler, rng, threads)
    return hierarchy.kept(run, sampler.draws)


def diagnose(population: np.ndarray, divergences: int) -> dict[str, float]:
    """`population` is quantities x chains x draws."""
    rhat, ess = array_stats.rhat(population).max(), array_stats.ess(population).min()
    converged = rhat <= MAX_RHAT and ess >= MIN_ESS and divergences == 0
    return {"converged": int(converged), "divergences": divergences, "max_rhat": rhat, "min_ess_bulk": ess}


def fit(
    structure: Structure,
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int = 1,
    program: Path | None = None,
) -> xr.DataTree:
    """Uses Stan if given a built `program`, and otherwise nutpie, which can also follow a ridge."""
    spent, mode = -time.process_time(), mode_of(search := Search(structure).run())
    hierarchy = (not program and find_ridge(mode, FIRST_TIE)) or Hierarchy(mode)
    for attempt in range(1, 1 + sampler.attempts):
        logger.info("%s", hierarchy)
        run = run_engine(hierarchy, sampler, rng, threads, program)
        populations, theta = hierarchy.draws(run.points, rng)
        points = np.array([search.coordinates.point_of(population) for population in populations])
        verdict = diagnose(points.T.reshape(-1, *run.steps.shape), run.diverging.sum())
        verdict, spent = (
            verdict | {"chains": sampler.chains, "draws": sampler.draws},
            spent + run.other_seconds,
        )
        logger.info(
            "attempt %d: %s", attempt, ", ".join(f"{name} {value:.4g}" for name, value in verdict.items())
        )
        if verdict["converged"] or attempt == sampler.attempts:
            break
        straight = attempt == 1 and not program and not isinstance(hierarchy, Ridge)
        ridge = straight and find_ridge(mode, LATER_TIE, hierarchy.tolerance / FINER)
        hierarchy = ridge or hierarchy.refined(points)
        sampler = sampler.harder(MIN_ESS / verdict["min_ess_bulk"], verdict["divergences"] > 0, attempt)
    engine, spent = "stan" if program else "nutpie", spent + time.process_time()
    tree = tree_of(search, populations, theta, engine=engine, attempts=attempt, cpu_seconds=spent, **verdict)
    stats = {"diverging": run.diverging, "n_steps": run.steps, "energy": run.energy}
    coordinates = {name: tree["posterior"][name].values for name in DRAW}
    tree["sample_stats"] = xr.Dataset({name: (DRAW, values) for name, values in stats.items()}, coordinates)
    return tree
