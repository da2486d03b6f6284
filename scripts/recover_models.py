from trialwise.job import Job
from trialwise.simulation.model_recovery import recover_models

job = Job()
given, trials = job.settings, job.trials()
job.replicate(
    lambda rng: recover_models(given.models, trials, given.assumptions, given.source == "fitted", rng)
)
