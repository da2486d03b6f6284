from pathlib import Path

from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.fitting import fit
from trialwise.inference.hierarchy import Hierarchy
from trialwise.job import Job, logger

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
hierarchy = Hierarchy(agent, job.read("subjects"), job.settings.regression, job.settings.priors)
result = fit(
    hierarchy,
    job.settings.sampler,
    job.rng,
    job.threads,
    Path(job.input.program) if job.input.program else None,
)
if not result.attrs["converged"]:
    logger.warning("did not converge, and is marked so in the tables and the report")
posteriors.save(result, job.output.posterior)
