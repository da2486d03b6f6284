"""Fits some of a study's models at fresh seeds, with the default sampler, and says whether each converged.

python benchmarks/convergence.py config/wolpe2022.yaml category parallel [--seeds 10]
"""

import argparse
import logging
import secrets
from pathlib import Path

import yaml

from trialwise.config import parse_config
from trialwise.core import dataset
from trialwise.core.columns import trials_of
from trialwise.inference.agent import Agent
from trialwise.inference.fitting import fit
from trialwise.inference.structure import Structure
from trialwise.seeds import generator

SHOWN = ("converged", "attempts", "max_rhat", "min_ess_bulk", "divergences", "cpu_seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", help="its first study gives the data and the samples")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("trialwise.inference.fitting").setLevel(logging.INFO)
    study, *_ = parse_config(yaml.safe_load(Path(given.config).read_text())).studies.values()
    print("seed", "sample", "model", *SHOWN)
    for seed in (secrets.randbelow(10**6) for _ in range(given.seeds)):
        # The seed also decides who is in the random sample.
        data = dataset.load(study.task, study.data, study.exclusions, study.sample_size, generator(seed))
        for sample in study.hierarchical.samples:
            for name in given.models:
                agent = Agent(study.fits[name].model, trials_of(data.trials, data.subjects, sample))
                found = fit(Structure(agent), study.hierarchical.sampler, generator(seed, sample, name)).attrs
                print(seed, sample, name, *(f"{found[key]:.4g}" for key in SHOWN), flush=True)


if __name__ == "__main__":
    main()
