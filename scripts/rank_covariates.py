from trialwise.analysis.association import covariates
from trialwise.analysis.ranking import rank_covariates
from trialwise.job import Job
from trialwise.core.columns import accuracy_column

job = Job()
subjects = job.read("subjects")
accuracy = covariates(subjects, [accuracy_column(subjects)]).iloc[:, 0]
job.write({"covariate_ranking": rank_covariates(covariates(subjects, job.settings.names), accuracy, job.rng)})
