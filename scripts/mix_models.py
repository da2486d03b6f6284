from trialwise.analysis.candidates import model_shares
from trialwise.job import Job

job = Job()
job.write({"model_shares": model_shares(job.settings.models, job.trials(), job.settings.assumptions)})
