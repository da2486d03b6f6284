from trialwise.analysis.relations import relate
from trialwise.analysis.settings import Covariates
from trialwise.core.task import Task
from trialwise.job import Job


def main(job: Job, task: Task, plain: list[str], sample: str, covariates: Covariates) -> None:
    parameters = job.read("parameters")
    own = parameters[parameters["model"].isin(plain)]
    job.write(relate(task, own, job.read("subjects"), sample, covariates, job.rng))
