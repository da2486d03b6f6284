from trialwise.analysis.stepwise import selected_model
from trialwise.inference.agent import Agent
from trialwise.inference.structure import Structure
from trialwise.job import Job
from trialwise.simulation.recovery import likeliest_population, recover_separately

job = Job()
agent = Agent(selected_model(job.read("steps"), job.settings.models), job.trials())
structure = Structure(agent, assumptions=job.settings.assumptions)
population = likeliest_population(structure)
job.replicate(lambda rng: recover_separately(structure, population, job.settings.recovery, rng))
