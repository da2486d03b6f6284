from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job
from trialwise.theses.simulations import known_agents, pooling

job = Job()
agent, fit = Agent(job.settings.models[0], job.trials()), posteriors.load(job.input.posterior)
theta, (mu, sigma) = posteriors.subject_draws(fit, agent), posteriors.population_draws(fit)
job.write(known_agents(agent.model, job.settings.data, job.rng))
job.write(pooling(agent, job.read("truth"), theta, mu, sigma, job.settings.data, job.rng))
