"""Simulates a known population with each model, fits it, and says how far the answer is from the truth.

python benchmarks/recovery.py [--tasks bandit igt] [--subjects 100] [--seed N]
"""

import argparse
import secrets

import numpy as np
import pandas as pd
from scipy.special import ndtri

from trialwise.core.catalogue import catalogue
from trialwise.core.model import Model
from trialwise.core.registry import Registry
from trialwise.inference.agent import Agent
from trialwise.inference.em.fitting import fit_em
from trialwise.inference.fitting import fit
from trialwise.inference.settings import Sampler
from trialwise.inference.structure import Population, Structure
from trialwise.seeds import generator
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.settings import Simulated

TRIALS = 160


def population_for(model: Model, rng: np.random.Generator) -> Population:
    """Learners who are neither guessers nor certain. A parameter that may be negative lies near zero."""
    size, signed = len(model.ranges), model.low < 0
    share = np.where(signed, 0.55, np.where(model.width > 1, 3 / model.width.clip(10), 0.35))
    mu, sigma = (
        ndtri(share) + np.where(signed, 0.05, 0.2) * rng.normal(size=size),
        np.where(signed, 0.12, 0.35),
    )
    return Population(mu, sigma[:, None], np.empty(0), np.zeros(size), np.eye(size))


def recovered(model: Model, subjects: int, rng: np.random.Generator) -> pd.DataFrame:
    """By `em`, or by nutpie where that does not converge."""
    design = Simulated(format="simulated", trials=TRIALS, groups={"simulated": {"subjects": subjects}})
    world = Structure(Agent(model, simulate_cohort(model, design, rng)[0]))
    truth = population_for(world.agent.model, rng)
    structure = Structure(Agent(model, world.agent.play(world.new_people(truth, rng), rng)))
    if not (tree := fit_em(structure, rng)).attrs["converged"]:
        tree = fit(structure, Sampler(), rng)
    draws = np.concatenate(np.dstack([tree["posterior"]["mu"], tree["posterior"]["sigma"][..., 0]]))
    true, (low, high) = np.append(truth.mu, truth.sigma), np.quantile(draws, [0.025, 0.975], axis=0)
    errors = {"z": (draws.mean(axis=0) - true) / draws.std(axis=0), "covered": (low < true) & (true < high)}
    return pd.DataFrame(errors).assign(**{key: tree.attrs[key] for key in ("engine", "converged")})


def main() -> None:
    parser, registry, tables = argparse.ArgumentParser(description=__doc__), Registry(), []
    parser.add_argument("--tasks", nargs="+", default=list(registry.tasks))
    parser.add_argument("--subjects", type=int, default=100)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    given = parser.parse_args()
    print(f"simulated studies of {given.subjects} people, seed {given.seed}")
    for task in given.tasks:
        models = [
            m for m in catalogue(registry.task(task)({})).values() if m.ranges and m.variant in (None, "t2")
        ]
        for model in models:
            tables.append(table := recovered(model, given.subjects, generator(given.seed, task, model.name)))
            engine, converged = table.loc[0, ["engine", "converged"]]
            print(
                task, model.name, engine, f"{converged=:d} largest z={table['z'].abs().max():.1f}", flush=True
            )
    every = pd.concat(tables)
    print(f"95% intervals hold {every['covered'].sum()} of {len(every)} true means and sigmas")


if __name__ == "__main__":
    main()
