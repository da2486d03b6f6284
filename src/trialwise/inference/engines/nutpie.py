"""NUTS by nutpie, over the compiled Python learner."""

from collections.abc import Callable
from typing import Any

import numpy as np
import nutpie
from nutpie.compile_pymc import CompiledPyMCModel

from trialwise.compiler.native import Density, copier
from trialwise.inference.engines import Run
from trialwise.inference.settings import Sampler
from trialwise.progress import Progress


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


def in_machine_code(log_density: Density, size: int, start: Callable[[int], np.ndarray]) -> Any:
    """The form in which nutpie takes PyMC's compiled models. Its chains then never wait for Python."""
    return CompiledPyMCModel(
        compiled_logp_func=log_density.entry,
        compiled_expand_func=copier(),
        user_data=log_density.stored,
        initial_point_func=start,
        _n_dim=size,
        n_expanded=size,
        shape_info=(["point"], [slice(size)], [(size,)]),
        _shapes={"point": (size,)},
        _coords={},
        dims={},
        shared_data={},
        shared_var_keys={},
        logp_func=None,
        expand_func=None,
    )


def sample(
    log_density: Density,
    start: Callable[[np.random.Generator], np.ndarray],
    sampler: Sampler,
    rng: np.random.Generator,
    threads: int,
) -> Run:
    model = in_machine_code(log_density, len(start(rng)), lambda seed: start(np.random.default_rng(seed)))
    progress = Progress("sampling")

    def report(chains: list) -> None:
        progress.reached(sum(chain.finished_draws / chain.total_draws for chain in chains) / len(chains))

    try:
        trace = nutpie.sample(
            model,
            draws=sampler.iterations,
            tune=sampler.warmup,
            chains=sampler.chains,
            cores=threads,
            seed=int(rng.integers(1, 2**31)),
            target_accept=sampler.target_accept,
            **trajectories(sampler.stretch),
            save_warmup=False,
            progress_bar=False,
            progress_callback=report,
            progress_rate=15_000,
        )
    finally:
        log_density.check()
    stats = trace["sample_stats"]
    if trace["posterior"].sizes["draw"] < sampler.iterations or trace["posterior"]["point"].isnull().any():
        raise KeyboardInterrupt  # nutpie swallows an interrupt and returns the draws that it has
    diverging, steps, energy = (stats[name].values for name in ("diverging", "n_steps", "energy"))
    return Run(trace["posterior"]["point"].values, diverging, steps, energy)
