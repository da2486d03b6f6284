from trialwise.analysis.stepwise import selected_model
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions
from trialwise.inference.structure import Structure
from trialwise.job import Job
from trialwise.simulation.recovery import likeliest_population, recover_separately
from trialwise.simulation.settings import Recovery


def main(job: Job, models: list[Model], assumptions: Assumptions, recovery: Recovery) -> None:
    agent = Agent(selected_model(job.read("steps"), models), job.trials())
    structure = Structure(agent, assumptions=assumptions)
    population = likeliest_population(structure)
    job.replicate(lambda rng: recover_separately(structure, population, recovery, rng))
