from trialwise.analysis.cohorts import demographics, exclusions, task_curves
from trialwise.analysis.learning import learning
from trialwise.core.columns import groups_of
from trialwise.core.task import Task
from trialwise.job import Job


def main(job: Job, task: Task, samples: list[str], block: int, interval: float) -> None:
    trials, subjects = job.trials(), job.read("subjects")
    job.write({"exclusions": exclusions(subjects), "demographics": demographics(subjects, samples)})
    job.write(learning(task, trials, subjects, block, interval))
    job.write(task.tabulate(trials) | {"task_curves": task_curves(task, trials, groups_of(subjects))})
