from trialwise.analysis.association import covariates
from trialwise.analysis.ranking import rank_covariates
from trialwise.job import Job

job = Job()
task, subjects = job.settings.task, job.read("subjects")
accuracy = covariates(task, subjects, [task.accuracy_column]).iloc[:, 0]
job.write(
    {"covariate_ranking": rank_covariates(covariates(task, subjects, job.settings.names), accuracy, job.rng)}
)
