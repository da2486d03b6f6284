from trialwise.analysis.checks import checks
from trialwise.core.model import Model
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job


def main(job: Job, models: list[Model], interval: float) -> None:
    agent = Agent(models[0], job.trials(job.wildcards.sample))
    fit = posteriors.load(job.input.posterior)
    theta = posteriors.subject_draws(fit, agent)
    trace = agent.trace(theta.mean(axis=(0, 1)))
    tables = {"regressors": trace} | checks(agent, trace, theta, job.rng, interval)
    job.write(
        tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
    )
