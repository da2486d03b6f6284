from trialwise.analysis.checks import checks
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
fit = posteriors.load(job.input.posterior)
theta = posteriors.subject_draws(fit, agent)
trace = agent.trace(theta.mean(axis=(0, 1)))
tables = {"regressors": trace} | checks(agent, trace, theta, job.rng, job.settings.interval)
job.write(
    tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
)
