"""NUTS by nutpie, over the compiled Python learner."""

import logging
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import nutpie
from nutpie.compiled_pyfunc import from_pyfunc

from trialwise.errors import InputError
from trialwise.inference.engines import Run
from trialwise.inference.settings import Sampler

logger = logging.getLogger(__name__)


def report_progress(chains: list) -> None:
    done, total = sum(chain.finished_draws for chain in chains), sum(chain.total_draws for chain in chains)
    if 0 < done < total:
        logger.info("%d of %d iterations", done, total, extra={"progress": True})


def trajectories(stretch: int) -> dict[str, Any]:
    """A stretched path has a set length: 16 steps doubled `stretch` times, or more if they are small.

    Going on after the U-turn instead, as nutpie's `extra_doublings` does, is not reversible and biases draws.
    """
    if not stretch:
        return {}
    length = {
        "mindepth": 4 + stretch,
        "maxdepth": 5 + stretch,
        "target_integration_time": np.pi * 2 ** (stretch - 1),
    }
    return length | {"check_turning": False}


def sample(
    log_density: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: Callable[[np.random.Generator], np.ndarray],
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int,
) -> Run:
    size = len(log_density(start(rng))[1])  # also compiles, before the clock starts
    iterations = sampler.draws * sampler.thin
    raised: list[Exception] = []

    def guarded(point: np.ndarray) -> tuple[float, np.ndarray]:
        try:
            return log_density(point)
        except InputError as error:
            raised.append(error)  # nutpie would pass on only its own account of it
            raise

    model = from_pyfunc(
        size,
        make_logp_fn=lambda: guarded,
        make_expand_fn=lambda *seeds: lambda point: {"point": point.copy()},
        expanded_dtypes=[np.dtype(float)],
        expanded_shapes=[(size,)],
        expanded_names=["point"],
        make_initial_point_fn=lambda seed: start(np.random.default_rng(seed)),
    )
    began = time.process_time()
    try:
        trace = nutpie.sample(
            model,
            draws=iterations,
            tune=sampler.warmup,
            chains=sampler.chains,
            cores=threads,
            seed=int(rng.integers(1, 2**31)),
            target_accept=sampler.target_accept,
            **trajectories(sampler.stretch),
            save_warmup=False,
            progress_bar=False,
            progress_callback=report_progress,
            progress_rate=15_000,
        )
    finally:
        if raised:
            raise raised[0]
    spent, stats = time.process_time() - began, trace["sample_stats"]
    if trace["posterior"].sizes["draw"] < iterations or trace["posterior"]["point"].isnull().any():
        raise KeyboardInterrupt  # nutpie swallows an interrupt and returns the draws that it has
    diverging, steps, energy = (stats[name].values for name in ("diverging", "n_steps", "energy"))
    return Run(trace["posterior"]["point"].values, diverging, steps, spent, energy)
