from trialwise.analysis.cohorts import demographics, exclusions
from trialwise.analysis.learning import learning
from trialwise.job import Job

job = Job()
subjects = job.read("subjects")
job.write({"exclusions": exclusions(subjects), "demographics": demographics(subjects, job.settings.samples)})
job.write(learning(job.settings.task, job.trials(), subjects, job.settings.block))
