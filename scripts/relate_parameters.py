from trialwise.analysis.relations import relate
from trialwise.job import Job

job = Job()
parameters = job.read("parameters")
plain = parameters[parameters["model"].isin(job.settings.plain)]
job.write(
    relate(
        job.settings.task, plain, job.read("subjects"), job.settings.sample, job.settings.covariates, job.rng
    )
)
