from trialwise.analysis.cohorts import demographics, exclusions, task_curves
from trialwise.analysis.learning import learning
from trialwise.core.columns import groups_of
from trialwise.job import Job

job = Job()
task, trials, subjects = job.settings.task, job.trials(), job.read("subjects")
job.write({"exclusions": exclusions(subjects), "demographics": demographics(subjects, job.settings.samples)})
job.write(learning(task, trials, subjects, job.settings.block, job.settings.interval))
job.write(task.tabulate(trials) | {"task_curves": task_curves(task, trials, groups_of(subjects))})
