from pathlib import Path

from trialwise.inference.agent import Agent
from trialwise.job import Job
from trialwise.simulation.calibration import calibrate

job = Job()
trials, settings = job.trials(), job.settings.calibration
agent = Agent(
    job.settings.models[0], trials[trials["subject"].isin(trials["subject"].unique()[: settings.subjects])]
)
program = Path(job.input.program) if job.input.program else None
sampler = None if job.settings.em else settings.sampler
job.replicate(lambda rng: calibrate(agent, job.settings.assumptions, sampler, rng, program))
