from trialwise.analysis.candidates import model_shares
from trialwise.core.model import Model
from trialwise.inference.settings import Assumptions
from trialwise.job import Job


def main(job: Job, models: list[Model], assumptions: Assumptions) -> None:
    job.write({"model_shares": model_shares(models, job.trials(), assumptions)})
