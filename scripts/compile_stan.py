from pathlib import Path

from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.engines.cmdstan import build, source_of
from trialwise.job import Job


def main(job: Job, models: list[Model]) -> None:
    trials = job.trials()
    build(source_of(Agent(model, trials) for model in models), Path(job.output.executable))
