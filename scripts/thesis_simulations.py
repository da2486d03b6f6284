from trialwise.core.model import Model
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job
from trialwise.simulation.settings import Simulated
from trialwise.theses.simulations import known_agents, pooling


def main(job: Job, models: list[Model], data: Simulated) -> None:
    agent, fit = Agent(models[0], job.trials()), posteriors.load(job.input.posterior)
    theta, (mu, sigma) = posteriors.subject_draws(fit, agent), posteriors.population_draws(fit)
    job.write(known_agents(agent.model, data, job.rng))
    job.write(pooling(agent, job.read("truth"), theta, mu, sigma, data, job.rng))
