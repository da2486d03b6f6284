from trialwise.analysis.association import covariates
from trialwise.analysis.ranking import rank_covariates
from trialwise.core.task import Task
from trialwise.job import Job


def main(job: Job, task: Task, names: list[str] | None) -> None:
    subjects = job.read("subjects")
    accuracy = covariates(task, subjects, [task.accuracy_column]).iloc[:, 0]
    job.write({"covariate_ranking": rank_covariates(covariates(task, subjects, names), accuracy, job.rng)})
