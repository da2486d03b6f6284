from trialwise.analysis.settings import Groups
from trialwise.core.model import Model
from trialwise.inference.settings import Assumptions
from trialwise.job import Job
from trialwise.simulation.power import experiment
from trialwise.simulation.settings import Power


def main(job: Job, models: list[Model], power: Power, assumptions: Assumptions, groups: Groups) -> None:
    trials = job.trials()
    job.replicate(lambda rng: experiment(models[0], trials, power, rng, assumptions, groups))
