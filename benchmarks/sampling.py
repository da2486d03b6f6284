"""Effective samples per CPU second: both engines against a plain Stan program, in one run.

python benchmarks/sampling.py MODEL [--config CONFIG] [--subjects 30] [--seed N]
"""

import argparse
import os
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

import cmdstanpy
import numpy as np
import pandas as pd
import yaml
from arviz_stats.base import array_stats

import trialwise
from trialwise.api import stan_program
from trialwise.config import parse_config
from trialwise.core import dataset
from trialwise.core.catalogue import catalogue
from trialwise.core.columns import trials_of
from trialwise.inference.agent import Agent
from trialwise.inference.engines import cmdstan
from trialwise.inference.fitting import fit
from trialwise.inference.settings import Sampler
from trialwise.inference.structure import Structure

# The task, the number of trials, and each parameter's mean and standard deviation.
SIMULATED = {
    "single_rate": ("wcst", 100, {"alpha": (0.65, 0.2), "beta": (5, 1.5)}),
    "pvl_delta": (
        "igt",
        100,
        {"shape": (0.5, 0.2), "loss_aversion": (1.5, 0.8), "consistency": (1.2, 0.3), "alpha": (0.25, 0.15)},
    ),
    "pavlovian": (
        "go_nogo",
        240,
        {
            "alpha": (0.2, 0.1),
            "sensitivity": (6, 2),
            "lapse": (0.08, 0.05),
            "go_bias": (0.6, 0.6),
            "pavlovian": (0.3, 0.3),
        },
    ),
    "hybrid": (
        "two_step",
        200,
        {
            "alpha": (0.5, 0.2),
            "trace": (0.6, 0.2),
            "beta_mb": (3, 2),
            "beta_mf": (2, 1),
            "beta_second": (4, 1.5),
            "stay": (0.8, 0.5),
        },
    ),
}
PLAIN = Path(__file__).with_name("plain")
type Result = tuple[np.ndarray, float, int]
"""Chains x draws x the population's means and spreads, then the CPU seconds and the divergences."""


def plain_data(agent: Agent) -> dict:
    fields, design = dict(agent.inputs.values), agent.inputs.design
    if "keys" in fields:  # each card matches a key on one dimension at most, so the choice is of a rule
        fields["choice"] = (fields["keys"] == fields["choice"][:, None]).argmax(axis=1)
    if "leads_to" in fields:
        fields["choice"] = fields["choice"] ^ fields["leads_to"]
    unit = getattr(design, "unit", getattr(design, "largest", None))
    names = ("choice", "context", "state", "second_choice")
    return {name: 1 + fields.get(name, fields["choice"])[agent.rows] for name in names} | {
        "outcome": (fields["points"] / unit if unit else fields["reward"])[agent.rows],
        **dict(zip("NTP", [*agent.rows.shape, len(agent.model.ranges)], strict=True)),
        "length": agent.lengths,
        "low": agent.model.low,
        "width": agent.model.width,
    }


def plain_stan(agent: Agent, rng: np.random.Generator) -> Result:
    """With CmdStan's defaults, but two chains. More would add as much to the time as to the ESS."""
    source = "".join((PLAIN / f"{name}.stan").read_text() for name in ("population", agent.model.name))
    with TemporaryDirectory() as folder:
        program = cmdstanpy.CmdStanModel(exe_file=cmdstan.build(source, Path(folder, "plain"), options={}))
        began, seed = os.times().children_user, int(rng.integers(2**31))
        found = program.sample(plain_data(agent), chains=2, parallel_chains=1, seed=seed, show_progress=False)
        spent = os.times().children_user - began
        points = np.hstack([found.stan_variable("mu"), found.stan_variable("sigma")])
        return points.reshape(2, 1000, -1), spent, found.method_variables()["divergent__"].sum()


def engine(agent: Agent, rng: np.random.Generator, name: str) -> Result:
    """The time includes choosing the coordinates, and any further attempt."""
    fit(Structure(agent), Sampler(chains=2, warmup=100, draws=20).once, rng)  # compiles
    with TemporaryDirectory() as folder:
        program = stan_program(agent, Path(folder, "model")) if name == "stan" else None
        tree = fit(Structure(agent), Sampler(), rng, 1, program)
    points = np.concatenate([tree["posterior"]["mu"], tree["posterior"]["sigma"][..., 0]], axis=-1)
    return points, tree.attrs["cpu_seconds"], tree.attrs["divergences"]


def measure(results: dict[str, Result]) -> pd.DataFrame:
    draws = {name: np.moveaxis(points, -1, 0) for name, (points, _, _) in results.items()}
    table = pd.DataFrame([x[1:] for x in results.values()], list(results), ["cpu_seconds", "divergences"])
    for name, own in draws.items():
        gap = own.mean((1, 2)) - draws["plain"].mean((1, 2))
        error = np.hypot(array_stats.mcse(own), array_stats.mcse(draws["plain"]))
        table.loc[name, ["lowest_ess", "largest_z"]] = array_stats.ess(own).min(), np.abs(gap / error).max()
    speed = table["lowest_ess"] / table["cpu_seconds"]
    return table.assign(ess_per_second=speed, over_plain=speed / speed["plain"])


def agent_for(model: str, config: str | None, subjects: int, seed: int) -> Agent:
    if config:
        study, *_ = parse_config(yaml.safe_load(Path(config).read_text())).studies.values()
        data = dataset.load(study.task, study.data, study.exclusions)
    else:
        task, length, moments = SIMULATED[model]
        population = {name: {"normal": pair} for name, pair in moments.items()}
        data = trialwise.simulate(task, model, subjects, population, seed, trials=length)
    trials = trials_of(data.trials, data.subjects)
    chosen = np.random.default_rng(seed).permutation(trials["subject"].unique())[:subjects]
    return Agent(catalogue(data.task)[model], trials[trials["subject"].isin(chosen)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=SIMULATED)
    parser.add_argument("--config", help="its first study gives the data, which are otherwise simulated")
    parser.add_argument("--engines", nargs="+", default=["nutpie", "stan"])
    parser.add_argument("--subjects", type=int, default=30)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    given = parser.parse_args()
    agent, rng = (
        agent_for(given.model, given.config, given.subjects, given.seed),
        np.random.default_rng(given.seed),
    )
    results = {name: engine(agent, rng, name) for name in given.engines}
    table = measure(results | {"plain": plain_stan(agent, rng)})
    kind = "real" if given.config else "simulated"
    print(f"{given.model}, {kind} data, {given.subjects} subjects, seed {given.seed}")
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
