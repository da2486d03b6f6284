from trialwise.core.model import Model
from trialwise.inference.settings import Assumptions
from trialwise.job import Job
from trialwise.simulation.model_recovery import recover_models


def main(job: Job, models: list[Model], assumptions: Assumptions, source: str) -> None:
    trials = job.trials()
    job.replicate(lambda rng: recover_models(models, trials, assumptions, source == "fitted", rng))
