from trialwise.inference.separate import fit_models
from trialwise.job import Job
from trialwise.storage import read_tables

job = Job()
earlier = read_tables(job.input.nested) if job.input.nested else None
nested = [(model, earlier) for model in job.settings.nested]
job.write({"fits": fit_models(job.settings.models, job.trials(), job.rng, nested)})
