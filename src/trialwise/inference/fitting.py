"""Samples a hierarchy on either engine until it converges, or its attempts are spent."""

import logging
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from trialwise.inference.em.mode import Search
from trialwise.inference.engines import Run
from trialwise.inference.hierarchy import Hierarchy, mode_of
from trialwise.inference.ridge import find_ridge
from trialwise.inference.settings import Sampler
from trialwise.inference.structure import Structure
from trialwise.inference.trees import DRAW, tree_of

logger = logging.getLogger(__name__)
MAX_RHAT, MIN_ESS = 1.01, 400
PILOT, MOST_PILOTS = Sampler(chains=2, warmup=100, draws=60), 2
LEAST_PARTS, GREATEST_SHIFT = 2, 1.5
"""The parts for each sequence that call for a pilot, and the sds by which it may differ from the guess."""


class Sampling:
    """Runs Stan if given a built `program`, and otherwise nutpie."""

    def __init__(self, rng: np.random.Generator, threads: int = 1, program: Path | None = None) -> None:
        self.rng, self.threads, self.program, self.stan_seconds = rng, threads, program, 0.0

    def __call__(self, hierarchy: Hierarchy, sampler: Sampler) -> Run:
        logger.info("sampling %s, for %d iterations", hierarchy, sampler.iterations)
        # Imported here, because each engine takes a second to load.
        if self.program:
            from trialwise.inference.engines import stan

            run = stan.sample(hierarchy, self.program, sampler, self.rng, self.threads)
        else:
            from trialwise.inference.engines import nutpie

            run = nutpie.sample(hierarchy.log_density(), hierarchy.start, sampler, self.rng, self.threads)
        self.stan_seconds += run.other_seconds
        return hierarchy.interpreted(run, sampler.draws, self.rng)


def piloted(hierarchy: Hierarchy, sample: Sampling) -> Hierarchy:
    """Where many posteriors are far from normal, `em` can misplace the population. A short run shows that."""
    needed = len(hierarchy.parts.owner) > LEAST_PARTS * len(hierarchy.structure.subject)
    for _ in range(MOST_PILOTS * needed):
        seen = hierarchy.guess.moved_to(sample(hierarchy, PILOT).points)
        if np.max(np.abs(seen.point - hierarchy.guess.point) / seen.errors()) < GREATEST_SHIFT:
            break
        hierarchy = Hierarchy(seen, hierarchy.tolerance)
    return hierarchy


def diagnose(run: Run, size: int) -> dict[str, float]:
    """Judges the population, which is the first `size` coordinates."""
    population, divergences = np.moveaxis(run.points[..., :size], -1, 0), run.diverging.sum()
    rhat, ess = array_stats.rhat(population).max(), array_stats.ess(population).min()
    converged = rhat <= MAX_RHAT and ess >= MIN_ESS and divergences == 0
    verdict = {"converged": int(converged), "divergences": divergences, "max_rhat": rhat, "min_ess_bulk": ess}
    return verdict | dict(zip(("chains", "draws"), run.steps.shape, strict=True))


class Judged(NamedTuple):
    run: Run
    iterations: int
    verdict: dict[str, float]

    def merit(self) -> tuple[float, float]:
        return self.verdict["converged"], self.verdict["min_ess_bulk"]


def converge(hierarchy: Hierarchy, sampler: Sampler, sample: Sampling) -> tuple[Run, dict[str, float]]:
    """An attempt's draws join the earlier ones, unless they are better on their own."""
    size, earlier, iterations = len(hierarchy.guess.point), None, 0
    for attempt in range(1, 1 + sampler.attempts):
        choices = [Judged(run := sample(hierarchy, sampler), sampler.iterations, diagnose(run, size))]
        if earlier:
            both = earlier.followed_by(run, iterations / (iterations + sampler.iterations))
            choices.append(Judged(both, iterations + sampler.iterations, diagnose(both, size)))
        run, iterations, verdict = max(choices, key=Judged.merit)
        logger.info(
            "attempt %d: %s", attempt, ", ".join(f"{name} {value:.4g}" for name, value in verdict.items())
        )
        if verdict["converged"] or attempt == sampler.attempts:
            break
        shortfall, diverged = MIN_ESS / verdict["min_ess_bulk"], verdict["divergences"] > 0
        earlier, sampler = None if diverged else run, sampler.harder(shortfall, diverged, iterations)
        if shortfall > 2 or (diverged and attempt > 1):
            hierarchy = hierarchy.refined(run.points)
    return run, verdict | {"attempts": attempt}


def named(search: Search, run: Run, **attrs: object) -> xr.DataTree:
    points, theta = np.split(run.points, [search.coordinates.size], axis=-1)
    populations = [search.coordinates.population(point) for point in np.concatenate(points)]
    tree = tree_of(search, populations, theta.reshape(*run.steps.shape, *search.curves.pull.shape), **attrs)
    stats = {"diverging": run.diverging, "n_steps": run.steps, "energy": run.energy}
    coordinates = {name: tree["posterior"][name].values for name in DRAW}
    tree["sample_stats"] = xr.Dataset({name: (DRAW, values) for name, values in stats.items()}, coordinates)
    return tree


def fit(
    structure: Structure,
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int = 1,
    program: Path | None = None,
) -> xr.DataTree:
    """Uses Stan if given a built `program`, and otherwise nutpie, which can also follow a ridge."""
    began, sample = time.process_time(), Sampling(rng, threads, program)
    mode = mode_of(Search(structure).run())
    hierarchy = (not program and find_ridge(mode)) or piloted(Hierarchy(mode), sample)
    run, verdict = converge(hierarchy, sampler, sample)
    spent = time.process_time() - began + sample.stan_seconds
    return named(
        mode.search.sharpened(), run, engine="stan" if program else "nutpie", cpu_seconds=spent, **verdict
    )
