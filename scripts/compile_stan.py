from pathlib import Path

from trialwise.inference.agent import Agent
from trialwise.inference.engines.cmdstan import build, source_of
from trialwise.job import Job

job = Job()
trials = job.trials()
build(source_of(Agent(model, trials) for model in job.settings.models), Path(job.output.executable))
