from pathlib import Path

from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.engine import fit_population
from trialwise.job import Job, logger

job = Job()
given, program = job.settings, Path(job.input.program) if job.input.program else None
agent, subjects = Agent(given.models[0], job.trials(job.wildcards.sample)), job.read("subjects")
result = fit_population(
    agent, subjects, given.regression, given.assumptions, given.sampler, job.rng, job.threads, program
)
if not result.attrs["converged"]:
    remedy = "Raise `sampler.attempts`" if given.sampler else "Fit it with `engine: nutpie`"
    logger.warning("did not converge, and is marked so in the tables and the report. %s.", remedy)
posteriors.save(result, job.output.posterior)
