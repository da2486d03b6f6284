from pathlib import Path

from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions
from trialwise.job import Job
from trialwise.simulation.calibration import calibrate
from trialwise.simulation.settings import Calibration


def main(job: Job, models: list[Model], calibration: Calibration, em: bool, assumptions: Assumptions) -> None:
    trials = job.trials()
    agent = Agent(
        models[0], trials[trials["subject"].isin(trials["subject"].unique()[: calibration.subjects])]
    )
    program = Path(job.input.program) if job.input.program else None
    sampler = None if em else calibration.sampler
    job.replicate(lambda rng: calibrate(agent, assumptions, sampler, rng, program))
