from trialwise.analysis.checks import agreement, free_play, typical_trace
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
fit = posteriors.load(job.input.posterior)
theta = posteriors.subject_draws(fit, agent)
trace = agent.trace(theta.mean(axis=(0, 1)))
tables = {
    "regressors": trace,
    "example_trace": typical_trace(trace),
    "agreement": agreement(trace),
    "free_play": free_play(agent, theta, job.rng),
}
job.write(
    tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
)
