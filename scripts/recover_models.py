from trialwise.job import Job
from trialwise.simulation.model_recovery import recover_models

job = Job()
trials, fits = job.trials(), job.read("fits") if job.settings.source == "fitted" else None
job.replicate(lambda rng: recover_models(job.settings.models, trials, fits, rng))
