"""Effective samples per CPU second of `single_rate`: both engines against plain Stan and JAX, in one run.

python benchmarks/sampling.py [--export PSYTOOLKIT_ZIP] [--subjects 50] [--seed N]
"""

import argparse
import os
import secrets
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cmdstanpy
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import trialwise
from trialwise.api import stan_program
from trialwise.core.catalogue import catalogue
from trialwise.core.columns import trials_of
from trialwise.inference.agent import Agent
from trialwise.inference.draws import posterior_of
from trialwise.inference.engines import Run, cmdstan, nutpie
from trialwise.inference.fitting import fit
from trialwise.inference.hierarchy import Hierarchy
from trialwise.inference.modes import Twins
from trialwise.inference.settings import Sampler

jax.config.update("jax_enable_x64", True)


def rules_and_rewards(agent: Agent) -> tuple[np.ndarray, np.ndarray]:
    """Each card matches a key on one dimension at most, so the task is a bandit over the three rules."""
    fields = agent.rectangle(agent.fields)
    return (fields[..., 2:] == fields[..., :1]).argmax(axis=-1), fields[..., 1]


def population(posterior: Any) -> np.ndarray:
    return np.concatenate([posterior["mu"].values, posterior["sigma"].values[..., 0]], axis=-1)


def plain_stan(agent: Agent, rng: np.random.Generator) -> Run:
    rule, reward = rules_and_rewards(agent)
    data = {"N": len(rule), "T": rule.shape[1], "length": agent.lengths, "rule": rule + 1, "reward": reward}
    with TemporaryDirectory() as folder:
        program = cmdstan.build(Path(__file__).with_name("plain.stan"), Path(folder, "plain"), options={})
        began = os.times().children_user
        plain = cmdstanpy.CmdStanModel(exe_file=program).sample(
            data, parallel_chains=1, seed=int(rng.integers(2**31)), show_progress=False
        )
        spent, stats = os.times().children_user - began, plain.method_variables()
        points = np.hstack([plain.stan_variable("mu"), plain.stan_variable("sigma")]).reshape(4, -1, 4)
    return Run(points, stats["divergent__"].T, stats["n_leapfrog__"].T, spent)


def jax_scan(agent: Agent, rng: np.random.Generator) -> Run:
    """A scan over trials, vectorised over subjects. It gets our starts and first views for free."""
    hierarchy, (rule, reward) = Hierarchy(agent), rules_and_rewards(agent)
    h, chosen = hierarchy.approximation, jax.nn.one_hot(rule.T, 3, axis=1)
    first_views = {name: getattr(h, name)[: len(rule)] for name in ("precision", "pull", "skew")}
    h = h._replace(**first_views, twins=Twins(*(field[:0] for field in h.twins)))
    hierarchy.set_coordinates(h)
    live = np.arange(rule.shape[1])[:, None] < agent.lengths

    def log_density(point: jax.Array) -> jax.Array:
        mu, sigma, u = point[:2], h.sigma_error * jax.nn.softplus(point[2:4]), point[4:].reshape(2, -1).T
        scale, root = (1 + sigma**2 * h.precision) ** -0.5, jnp.sqrt(1 + u**2)
        z = scale * (u + h.skew * (root - 1.35) + scale * sigma * (h.pull - h.precision * mu))
        eta = mu + sigma * z
        alpha, beta = (agent.model.width * jax.nn.sigmoid(1.5976 * eta + 0.07056 * eta**3)).T

        def trial(q: jax.Array, seen: tuple) -> tuple[jax.Array, jax.Array]:
            return q + alpha * seen[0] * (seen[1] - q), q

        values = jax.lax.scan(trial, jnp.full((3, len(rule)), 1 / 3), (chosen, reward.T.astype(float)))[1]
        likelihood = jnp.sum(live * jnp.sum(chosen * jax.nn.log_softmax(beta * values, axis=1), axis=1))
        prior = -0.5 * (jnp.sum(z**2) + jnp.sum(mu**2) + jnp.sum(sigma**2) / 4)
        jacobian = jax.nn.log_sigmoid(point[2:4]).sum() + jnp.log(scale * (1 + h.skew * u / root)).sum()
        return likelihood + prior + jacobian

    compiled = jax.jit(jax.value_and_grad(log_density))

    def for_nutpie(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = compiled(point)
        return float(value), np.array(gradient)

    run = nutpie.sample(for_nutpie, hierarchy.start, Sampler(), rng, threads=1)
    return run._replace(points=population(posterior_of(hierarchy, run.points, rng)))


def engine(agent: Agent, rng: np.random.Generator, program: Path | None) -> Run:
    """The time includes choosing the coordinates, and the retry if one is needed."""
    Hierarchy(agent)  # compiles
    began = time.process_time()
    hierarchy = Hierarchy(agent)
    prepared = time.process_time() - began
    tree = fit(hierarchy, Sampler(), rng, 1, program)
    stats, spent = tree["sample_stats"], tree.attrs["cpu_seconds"] + prepared
    return Run(population(tree["posterior"]), stats["diverging"].values, stats["n_steps"].values, spent)


def measure(runs: dict[str, Run]) -> pd.DataFrame:
    draws = {name: np.moveaxis(run.points, -1, 0) for name, run in runs.items()}
    means, errors = (
        {name: f(x) for name, x in draws.items()} for f in (lambda x: x.mean((1, 2)), array_stats.mcse)
    )
    table = pd.DataFrame(
        {
            name: {
                "cpu_seconds": run.cpu_seconds,
                "steps": run.steps.mean(),
                "divergences": run.diverging.sum(),
                "lowest_ess": array_stats.ess(draws[name]).min(),
                "largest_z_against_plain": np.max(
                    np.abs(means[name] - means["plain"]) / np.hypot(errors[name], errors["plain"])
                ),
            }
            for name, run in runs.items()
        }
    ).T
    speed = table["lowest_ess"] / table["cpu_seconds"]
    return table.assign(
        ess_per_second=speed, over_plain=speed / speed["plain"], over_jax=speed / speed["jax"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--export", help="the card-sorting thesis's export; without it, data are simulated")
    parser.add_argument("--subjects", type=int, default=50)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    if given.export:
        data = trialwise.load(given.export, "wcst", "psytoolkit", exclusions={"min_accuracy": 0.4})
    else:
        population = {"alpha": {"beta": [4, 2]}, "beta": {"normal": [5, 1.5]}}
        data = trialwise.simulate("wcst", "single_rate", given.subjects, population, given.seed)
    trials = trials_of(data.trials, data.subjects)
    trials = trials[trials["subject"].isin(rng.permutation(trials["subject"].unique())[: given.subjects])]
    agent = Agent(catalogue("wcst")["single_rate"], trials)
    runs = {
        "nutpie": engine(agent, rng, None),
        "jax": jax_scan(agent, rng),
        "stan": engine(agent, rng, stan_program("delta")),
        "plain": plain_stan(agent, rng),
    }
    print(f"{'real' if given.export else 'simulated'} data, {len(agent.lengths)} subjects, seed {given.seed}")
    print(measure(runs).round(2).to_string())


if __name__ == "__main__":
    main()
