from trialwise.analysis.selection import select_models
from trialwise.job import Job

job = Job()
job.write(
    select_models(
        job.read("fits"), job.read("subjects"), job.settings.models, job.settings.selection, job.rng
    )
)
