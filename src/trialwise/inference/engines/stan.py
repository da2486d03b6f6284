"""NUTS by CmdStan, over a program that was printed from the learner."""

import io
import logging
import os
import re
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cmdstanpy
import numpy as np

from trialwise.compiler.stan import number_of
from trialwise.inference.density import units_of
from trialwise.inference.engines import Run
from trialwise.inference.engines.cmdstan import function_of
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.settings import Sampler
from trialwise.progress import Progress

logger = logging.getLogger(__name__)
# A shorter warm-up would estimate the variances worse than our guess, so it tunes only the step size.
LEARN_METRIC_FROM = 400
PARAMETERS = ("population", "u", "session_u")


class Console(io.StringIO):
    """Passes CmdStan's output to the log, and its count of iterations as progress."""

    def __init__(self, chains: int) -> None:
        super().__init__()
        self.progress, self.chains = Progress("sampling"), chains
        self.shares: dict[str, float] = {}

    def write(self, text: str) -> int:
        if found := re.search(r"(.*)Iteration: *(\d+) / (\d+)", text):
            self.shares[found[1]] = int(found[2]) / int(found[3])
            self.progress.reached(sum(self.shares.values()) / self.chains)
        elif text.strip():
            logger.info("%s", text.strip())
        return len(text)


def stan_data(hierarchy: Hierarchy) -> dict[str, Any]:
    agent, h = hierarchy.scorer, hierarchy.layout
    rows, last = agent.rows_in_turn, agent.lengths.cumsum()
    counted: tuple = h.low, h.members[1:], h.affected, h.sigma_sd, h.origin, last, rows, agent.form.fields
    data = dict(zip("PGERQSTF", map(len, counted), strict=True)) | h._asdict()
    data |= {"subject": h.subject + 1, "affected": h.affected + 1, "chosen": number_of(function_of(agent))}
    for name, size, layer in (("subject", "V", hierarchy.subjects), ("session", "W", hierarchy.sessions)):
        from_one = layer._replace(owner=layer.owner + 1, following=layer.following + 1, group=layer.group + 1)
        data |= {size: len(layer.owner), f"{name}_depth": len(layer.depths)}
        data |= {f"{name}_{field}": array for field, array in from_one._asdict().items()}
    return data | {"first": last - agent.lengths + 1, "last": last, "trials": agent.form.table[rows].T}


def stan_values(hierarchy: Hierarchy, point: np.ndarray) -> dict[str, np.ndarray]:
    population = point[: len(hierarchy.layout.origin)]
    return dict(zip(PARAMETERS, (population, *units_of(point, hierarchy.layout)), strict=True))


def sample(
    hierarchy: Hierarchy, executable: Path, sampler: Sampler, rng: np.random.Generator, threads: int
) -> Run:
    thin = max(sampler.thin, 2**sampler.stretch)
    warmup, draws = sampler.warmup << min(sampler.stretch, 1), sampler.draws * thin
    windows: dict[str, Any] = {}
    if warmup < LEARN_METRIC_FROM:
        windows = {"adapt_init_phase": 0, "adapt_metric_window": 0, "adapt_step_size": warmup}
    began = os.times()
    with TemporaryDirectory() as folder, redirect_stdout(Console(sampler.chains)):
        fit = cmdstanpy.CmdStanModel(exe_file=executable.resolve()).sample(
            stan_data(hierarchy),
            chains=sampler.chains,
            parallel_chains=threads,
            seed=int(rng.integers(1, 2**31)),
            inits=[stan_values(hierarchy, hierarchy.start(rng)) for _ in range(sampler.chains)],
            iter_warmup=warmup,
            iter_sampling=draws,
            adapt_delta=sampler.target_accept,
            **windows,
            output_dir=folder,
            show_progress=False,
            show_console=True,
        )
        ended = os.times()
        values, stats = fit.stan_variables(), fit.method_variables()
    blocks = [values[name] for name in PARAMETERS if name in values]
    points = np.concatenate([block.reshape(sampler.chains, draws, -1) for block in blocks], axis=-1)
    spent = ended.children_user + ended.children_system - began.children_user - began.children_system
    return Run(points, stats["divergent__"].T > 0, stats["n_leapfrog__"].T, stats["energy__"].T, spent)
