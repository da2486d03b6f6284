from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job
from trialwise.simulation.recovery import recover_hierarchical

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.settings.sample))
mu, sigma = posteriors.population_draws(posteriors.load(job.input.posterior))
job.replicate(
    lambda rng: recover_hierarchical(agent, mu, sigma, job.settings.priors, job.settings.recovery, rng)
)
